//! Telling the owner: an alert is stored first, and then pushed until it has gone.

mod answers;
mod by_window;
mod cards;
mod digests;
mod events;
mod pushing;
mod raising;
mod telling;
mod unstored;

pub use by_window::WindowPushes;
pub use cards::tag_of;
pub use pushing::Pushes;
pub use raising::{About, raise, raise_leftover};
pub use unstored::{Unstored, unstored_push};
