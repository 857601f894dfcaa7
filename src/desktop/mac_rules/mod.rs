//! What the macOS back end decides. Nothing here calls the system, so it is tested everywhere.

pub mod clipboard;
pub mod keys;
pub mod permissions;
pub mod recent;
pub mod routes;
pub mod stack;
pub mod wheel;
