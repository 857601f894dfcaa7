//! The shell around the engine: it listens, watches, runs effects and supervises, and decides nothing.
//!
//! The engine runs on the calling thread and each channel on a worker thread, since both block. All
//! else is a task on the one runtime.

mod activity;
mod config_watch;
mod shell;
mod socket;
mod startup;
mod tidying;
mod worker;

pub use socket::{Hello, MAX_REQUEST, REPLY_DEADLINE, Request, socket_path};
pub use startup::{Daemon, wait_for_config};
