//! A turn is one sender's burst of messages and its one reply. Every transition is decided here.
//!
//! A rule changes the turn in memory and writes what happened in its journal. The engine then commits
//! the turn and its journal together.

mod drafting;
mod duty;
mod model;
mod next;
mod release;
mod sending;
mod stage;
#[cfg(test)]
mod tests;
mod verdicts;

pub use model::{Errand, Happening, Progress, Refusal, Turn, Waiting};
pub use next::{Facts, Next};
pub use release::Release;
pub use stage::{Draft, Products, Stage, Writer};
pub use verdicts::{NEW_MESSAGE, Resolution};
