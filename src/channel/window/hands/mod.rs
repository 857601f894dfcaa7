//! The one holder of the screen, the keyboard, the mouse and the clipboard.

mod field;
mod looking;
mod sharing;
mod sight;
mod survey;

pub use sharing::Hands;
pub use sight::{MOST_NOTCHES, SendAction, Sight};
pub use survey::Belongings;
