//! Moving turns: gathering the facts for each rule of `domain::turn`, and handing out drafts and sends.

mod advancing;
mod agenda;
mod alarm;
mod answers;
mod schedule;
mod sending;

pub use answers::take_answer;
pub use schedule::Turns;
pub use sending::{take_finding, take_interruption, take_leftover, take_paste, take_prepared, take_refusal};
