//! The engine owns the store and decides everything, on one thread. It commits first, and then asks
//! for an effect; each effect comes back as one event.
//!
//! Its rooms, each of which uses only those before it: `scope`, `port`, `alerts`, `journal`, `memory`,
//! `channels`, `workflows`, `masking`, `inbox`, `turns`, `commands`, `reports`. `core` runs them.

mod alerts;
mod channels;
mod commands;
mod core;
mod inbox;
mod journal;
mod masking;
mod memory;
mod port;
mod protocol;
mod reports;
mod scope;
mod turns;
mod workflows;

pub use self::core::{Engine, STOP_DEADLINE};
pub use commands::obey;
pub use memory::{SIGNATURE_NAMESPACE, adopt_config, review};
pub use port::{Call, Candidate, Drafted, Effect, Event, Outside, Pushed, Reply};
pub use protocol::{Command, Correction, Response, Verdict};
pub use scope::Scope;
