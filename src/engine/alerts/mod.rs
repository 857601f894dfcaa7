//! Telling the owner: an alert is stored first, and then pushed until it has gone.

mod digests;
mod pushing;
mod raising;
mod unstored;

pub use pushing::Pushes;
pub use raising::{About, raise};
pub use unstored::{Unstored, unstored_push};
