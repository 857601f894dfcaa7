//! The `transcript` look: a list of chats, and beside it messages that each stand under an avatar, a name and a time.
//!
//! Everything is found from the pixels, and measured in the width of an avatar.

mod boxes;
mod heading;
mod input;
mod layout;
mod list;
mod pane;
mod reader;
mod sheet;
mod style;

pub use reader::Reader;
pub use style::{Paint, Preview, Style};
