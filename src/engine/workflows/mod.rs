//! Tasks: what a group's messages and the owner's verdicts do to them, and running them once.

mod decisions;
mod requests;
mod runs;
mod tasks;

pub use decisions::{bears_on_a_task, count_decisions, count_near_misses, decision_in, intent_of};
pub use requests::{take_cancellations, take_request};
pub use runs::Runs;
pub use tasks::{address_for, decide_task};
