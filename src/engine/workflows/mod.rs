//! Tasks: what a chat's messages and the owner's verdicts do to them, and running them once.

mod answering;
mod authority;
mod deciding;
mod decisions;
mod enquiries;
mod exchange;
mod hand_overs;
mod holds;
mod lookups;
mod requests;
mod rulings;
mod runs;
mod second_thoughts;
mod tasks;
mod telling;
mod values;
mod verdicts;

pub use decisions::{Bearing, bearing, bears_on_a_task, decision_in, has_a_task_under_way, intent_of};
pub use hand_overs::take_report;
pub use holds::weigh;
pub use requests::{take_answer, take_cancellations, take_request};
pub use rulings::take_ruling;
pub use runs::Runs;
pub use telling::address_for;
pub use verdicts::decide_task;
