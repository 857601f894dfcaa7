//! The rules under faults. docs/reliability.md has the fault model and the figures.

mod attachments;
mod cast;
mod checker;
mod crashes;
mod desk;
mod errands;
#[cfg(target_os = "linux")]
mod kills;
mod media;
mod menus;
pub mod messages;
mod messenger;
mod mischief;
mod orders;
mod owed;
mod owner;
mod remote;
mod routes;
mod run;
mod scrolling;
mod seeds;
mod storage;
mod talk;
mod tally;
mod telegram;
mod transcripts;
#[cfg(target_os = "linux")]
mod whatsapp;

/// A number from the environment, for a longer run than the usual one.
fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().unwrap_or_else(|_| panic!("{name} is not a number")))
}
