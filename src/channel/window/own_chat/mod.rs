//! The owner's chat with themselves, which takes their alerts and gives their commands.
//!
//! `following` decides when to read it, `recognising` makes sure that it is theirs, and `pushing` sends an alert.
//! It is never stored as a chat: of its bubbles only `prints` are kept.

mod following;
mod prints;
mod pushing;
mod recognising;

pub use following::{Follower, Place};
pub use pushing::push;
pub use recognising::{Known, find_in_list, is_named_so, recognise};
