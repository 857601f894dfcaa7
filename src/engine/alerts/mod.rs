//! Telling the owner: an alert is stored first, and then pushed until it has gone.

mod pushing;
mod raising;

pub use pushing::Pushes;
pub use raising::{About, raise};
