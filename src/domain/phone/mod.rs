//! The commands that the owner types in their own chat. Anything else there is a note of their own.

mod answer;
mod code;
mod command;
mod parse;
mod people;
mod predicate;
mod remember;
mod teaching;
#[cfg(test)]
mod tests;

pub use answer::{Brief, Pending, PhoneAnswer, Teaching};
pub use code::make_code;
pub use command::{Decision, PhoneCommand, Usage};
pub use parse::{Known, parse};
