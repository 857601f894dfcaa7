//! The engine owns the store and decides everything, on one thread. It commits first, and then asks
//! for an effect; each effect comes back as one event.
//!
//! Its rooms, each of which uses only those before it: `scope`, `media_files`, `protocol`, `port`, `alerts`, `owed`,
//! `journal`, `questions`, `memory`, `channels`, `digest`, `clock_watch`, `knowledge_watch`, `phone_first`, `restored`,
//! `workflows`, `masking`, `inbox`, `openings`, `turns`, `commands`, `reports`, `outage`, `trial`. `core` runs them.

mod alerts;
mod channels;
mod clock_watch;
mod commands;
mod core;
mod digest;
mod inbox;
mod journal;
mod knowledge_watch;
mod masking;
mod media_files;
mod memory;
mod openings;
mod outage;
mod owed;
mod phone_first;
mod port;
mod protocol;
mod questions;
mod reports;
mod restored;
mod scope;
mod trial;
mod turns;
mod workflows;

pub use self::core::{Engine, STOP_DEADLINE};
pub use alerts::unstored_push;
pub use commands::{HeldPauses, obey};
pub use memory::{SIGNATURE_NAMESPACE, adopt_config, follow_handles, ids_agree, review, review_after};
#[cfg(feature = "internal")]
pub use memory::{context, context_for, context_to_load, review_draft};
pub use outage::SharedFault;
pub use port::{Call, Candidate, CaughtUp, Drafted, Effect, Event, Opening, Outside, Perceived, Pushed, Reply, Told};
pub use protocol::{Command, Correction, Response, Verdict};
pub use scope::Scope;
pub use trial::{Step, Trial};
