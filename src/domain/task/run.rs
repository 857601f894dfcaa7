//! What an executor is given, and what came of it.

use serde::{Deserialize, Serialize};

use super::Fields;
use crate::domain::ids::TaskId;
use crate::domain::words::word_enum;

#[derive(Debug, Serialize)]
pub struct Order {
    pub protocol: u32,
    pub task: TaskId,
    pub workflow: String,
    pub idempotency_key: String,
    pub requester: Option<String>,
    pub fields: Fields,
}

word_enum! {
    pub enum Status {
        Executed = "executed",
        /// Certainly nothing was done.
        Failed = "failed",
        Manual = "manual",
    }
}

#[derive(Debug, Deserialize)]
pub struct Outcome {
    pub status: Status,
    /// The executor's own words, for the group.
    pub message: Option<String>,
    /// Ours, for the ledger and the owner.
    #[serde(skip)]
    pub why: Option<String>,
}

impl Outcome {
    pub fn because(status: Status, why: impl ToString) -> Self {
        Self { status, message: None, why: Some(why.to_string()) }
    }
}
