//! The engine itself: what it holds, how it takes an event, and its loop.

mod events;
mod running;
mod state;

pub use running::STOP_DEADLINE;
pub use state::Engine;
