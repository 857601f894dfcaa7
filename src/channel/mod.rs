//! Channels carry messages in and out. They store nothing: what they must remember comes back to
//! them in a [`View`].

pub mod apps;
pub mod bridge;
mod files;
pub mod imessage;
mod interface;
mod jobs;
mod listing;
pub mod telegram;
pub mod wechat;
pub mod window;

pub use crate::domain::exchange::*;
pub use interface::{Bell, Channel};
use interface::{HALTED, parse_cursor, to_cursor};
pub use jobs::{diagnose, work};
