//! What an executor or a lookup is given, and what came of it.

use serde::{Deserialize, Serialize};

use super::fields::Fields;
use crate::domain::ids::TaskId;
use crate::domain::words::word_enum;

pub const PROTOCOL: u32 = 1;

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

#[derive(Debug)]
pub struct Outcome {
    pub status: Status,
    /// The executor's own words, for the group.
    pub message: Option<String>,
    /// What else its answer held, such as a refund's number.
    pub extra: Fields,
    /// The end of its standard error, for the owner. It may quote values, so it goes in no log, ledger row or alert.
    pub stderr: Option<String>,
    /// Our words, for the ledger and the owner.
    pub why: Option<String>,
}

impl Outcome {
    pub fn of(status: Status) -> Self {
        Self { status, message: None, extra: Fields::new(), stderr: None, why: None }
    }

    pub fn because(status: Status, why: impl ToString) -> Self {
        Self { why: Some(why.to_string()), ..Self::of(status) }
    }
}

/// What a lookup is asked. It has no idempotency key, since it changes nothing and may be asked again.
#[derive(Debug, Serialize)]
#[serde(tag = "action", rename = "lookup")]
pub struct Query {
    pub protocol: u32,
    pub task: TaskId,
    pub workflow: String,
    pub requester: Option<String>,
    pub fields: Fields,
}

word_enum! {
    pub enum LookupStatus {
        Found = "found",
        NotFound = "not-found",
        /// It could not tell.
        Failed = "failed",
    }
}

/// What a lookup answered. The parts are as an `Outcome`'s.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub status: LookupStatus,
    pub message: Option<String>,
    pub extra: Fields,
    pub stderr: Option<String>,
    pub why: Option<String>,
}

impl Finding {
    pub fn failed(why: impl ToString) -> Self {
        let why = Some(why.to_string());
        Self { status: LookupStatus::Failed, message: None, extra: Fields::new(), stderr: None, why }
    }
}
