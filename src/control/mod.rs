//! Reaching the daemon from outside: over its socket, and through MCP.

mod client;
pub mod mcp;
pub mod mcp_owner;

pub use client::{ask_daemon, greet, inquire, is_running, request, store_to_read};
