//! Settling what the owner owes, and the messages that are due with none to answer.

mod follow_ups;
mod settling;

pub use follow_ups::{begin_due_follow_ups, cancel_follow_up, set_follow_up, take_plan};
pub use settling::{answer, dismiss, remind_of_old_questions, take_owners_message, take_owners_reply};
