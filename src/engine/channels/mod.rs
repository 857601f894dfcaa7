//! What the engine knows of each channel: its job, its health and how fresh its last reading is.

mod health;
mod inquiries;
mod left;
mod set;
mod slot;

pub use health::{changed_status, save_status};
pub use inquiries::Inquiries;
pub use set::Channels;
pub use slot::{POLL, Slot};
