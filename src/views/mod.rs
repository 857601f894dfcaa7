//! Read-only, typed queries that every front end shares: the command line, the phone and MCP.

pub mod alerts;
pub mod digest;
pub mod drafts;
pub mod history;
pub mod ledger;
pub mod people;
pub mod proposals;
pub mod questions;
pub mod replies;
pub mod search;
pub mod statement;
pub mod status;
pub mod tasks;
pub mod teaching;
pub mod turns;
