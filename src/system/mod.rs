//! The outside world in small pieces: clock, subprocesses, HTTP, paths and pictures.

pub mod access;
pub mod awake;
pub mod clock;
pub mod foreign_db;
pub mod frame;
pub mod geometry;
pub mod http;
pub mod named_row;
pub mod paths;
pub mod process;
pub mod runtime;
pub mod secret;
pub mod text;
