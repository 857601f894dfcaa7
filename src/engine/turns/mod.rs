//! Moving turns: gathering the facts for each rule of `domain::turn`, and handing out drafts and sends.

mod advancing;
mod agenda;
mod alarm;
mod answers;
mod schedule;
mod sending;

pub use advancing::{Surroundings, Want, advance};
pub use answers::{take_answer, take_drafted};
pub use schedule::{Turns, candidates};
pub use sending::{take_finding, take_interruption, take_leftover, take_paste, take_prepared, take_refusal};
