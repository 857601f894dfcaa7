//! understudy lets an AI agent answer its owner's chats on WeChat, iMessage and other messengers, openly
//! signed as an agent. Its interface is the command line; see the README.

mod agent;
mod alert;
mod channel;
mod cli;
mod config;
mod control;
mod daemon;
mod desktop;
mod domain;
mod engine;
mod executor;
mod knowledge;
mod media;
mod outside;
mod service;
// `demo` needs only a part of what the simulated client can do.
#[cfg_attr(not(feature = "internal"), allow(dead_code))]
mod sim;
mod store;
mod system;
mod views;
mod vision;
mod wording;

pub use cli::main;

/// For this package's own tests, benchmarks and examples. It is no interface, and changes freely.
#[cfg(feature = "internal")]
#[doc(hidden)]
pub mod internal {
    macro_rules! expose {
        ($($module:ident),+) => { $(pub mod $module { pub use crate::$module::*; })+ };
    }

    expose!(
        agent, alert, channel, config, daemon, desktop, domain, engine, executor, knowledge, media, outside, sim,
        store, system, views, vision, wording
    );
}
