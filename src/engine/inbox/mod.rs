//! Storing what a channel read. The caller commits it as one, so that messages, anchor and cursor
//! always move together.

mod media;
mod messages;
mod updates;

pub use media::take_opened;
pub use updates::{revise, take_update};
