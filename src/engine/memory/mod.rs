//! What is known of each person: what an agent and the gates are told of it, and what a reply adds.

mod context;
mod relationships;
mod review;
mod signers;
mod write_back;

pub use context::{GROUP_LINES, context, context_for, redacted_for};
pub use relationships::{adopt_config, decide_proposal};
pub use review::{review, review_draft, review_owners};
pub use signers::NAMESPACE as SIGNATURE_NAMESPACE;
pub use write_back::write_back;
