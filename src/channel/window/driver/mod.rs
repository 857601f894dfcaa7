//! The one holder of the screen, the keyboard, the mouse and the clipboard.

mod clipboard;
mod field;
mod fresh;
mod loan;
mod looking;
mod sharing;
mod survey;

pub use field::Deletion;
pub use fresh::{FreshReading, MOST_NOTCHES, SendAction};
pub use sharing::{Driver, Keys};
pub use survey::Belongings;
