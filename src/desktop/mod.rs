//! Screen, keyboard and clipboard. The back ends only do as they are told; every decision is made
//! above them, where it can be tested.

#[cfg(target_os = "linux")]
mod input;
mod interface;
#[cfg(any(target_os = "macos", test))]
mod mac_rules;
#[cfg(target_os = "macos")]
#[allow(unsafe_code)]
mod macos;
#[allow(unsafe_code)]
pub mod memory;
mod pointer;
#[allow(unsafe_code)]
pub mod writes;
#[cfg(target_os = "linux")]
mod x11;

use std::process::ExitCode;

pub use interface::{Client, Desktop, Fault, Focus, Key, Presence, Result, Session, Window, WindowId};

/// This system's desktop. It connects on first use, so that a failure shows as the channel's health.
pub fn native(client: Client) -> Box<dyn Desktop> {
    #[cfg(target_os = "macos")]
    return Box::new(macos::Mac::new(client));
    #[cfg(target_os = "linux")]
    return Box::new(x11::X11::new(client));
}

/// If the daemon started this process to ask it something, prints the answer. Call it on the main thread.
pub fn answer_probe() -> Option<ExitCode> {
    #[cfg(target_os = "macos")]
    return macos::answer_probe();
    #[cfg(target_os = "linux")]
    return None;
}

/// From now on, the programs that the owner configures start without the permissions granted to us.
pub fn keep_permissions_from_children() {
    #[cfg(target_os = "macos")]
    crate::system::process::disclaim_with(macos::disclaim::apply);
}
