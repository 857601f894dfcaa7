//! All integration tests, in one binary because linking is slow.

#![allow(clippy::unwrap_used)]

mod agents;
mod bad_input;
mod bridge;
mod home;
mod imessage;
mod labelled;
mod layers;
mod memory;
mod modes;
mod navigation;
mod reading;
mod relationships;
mod sending;
mod story;
mod triggers;
mod turns;
#[cfg(target_os = "linux")]
mod x11;
