//! What is known of each person: what an agent and the gates are told of it, and what a reply adds.

mod adopting;
mod catching_up;
mod context;
mod identities;
mod knowing;
mod recalling;
mod relationships;
mod review;
mod signers;
mod tasks;
mod taught;
mod write_back;

pub use adopting::{adopt_config, put_away_unlisted};
pub use catching_up::{CatchUps, plan_catch_up};
pub use context::{GROUP_LINES, context, context_for, context_to_load, prepare_redaction, redacted_for};
pub use identities::{follow_handles, ids_agree, join, redraft_for};
pub use knowing::{awaits_calendars, note_sources, remember, take_back_note};
pub use relationships::decide_proposal;
pub use review::{review, review_after, review_draft, review_owners};
pub use signers::NAMESPACE as SIGNATURE_NAMESPACE;
pub use write_back::{keep_facts, keep_summary, write_back};
