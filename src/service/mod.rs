//! Running the daemon as a job of the user's own: a launchd agent, or a systemd unit.

mod bundle;
mod files;
mod job;
pub mod launchd;
pub mod systemd;
mod tools;

pub use job::{Job, PATH};
