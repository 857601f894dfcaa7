//! Read-only, typed queries that every front end shares: the command line, the phone and MCP.

pub mod status;
pub mod tasks;
pub mod turns;
