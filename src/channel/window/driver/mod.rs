//! The one holder of the screen, the keyboard, the mouse and the clipboard.

mod clipboard;
mod cutting;
mod desk;
mod dialogs;
mod field;
mod fresh;
mod loan;
mod looking;
mod menu_state;
mod menus;
mod pop_ups;
mod sharing;
mod survey;
mod turns;

#[cfg(feature = "internal")]
pub use desk::Desk;
pub use field::Deletion;
pub use fresh::{FreshReading, MOST_NOTCHES, SendAction};
pub use sharing::{Driver, Keys};
pub use survey::Belongings;
