//! Channels carry messages in and out. They store nothing: what they must remember comes back to
//! them in a [`View`].

pub mod bridge;
pub mod imessage;
mod interface;
mod jobs;
mod listing;
pub mod wechat;
pub mod window;

pub use crate::domain::exchange::*;
pub use interface::Channel;
use interface::{parse_cursor, to_cursor};
pub use jobs::{diagnose, work};
