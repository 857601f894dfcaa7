//! What has happened to a task, in words. The ledger has the same steps as ids.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::run::Status;

/// What an executor or a lookup gave beside its status and message.
pub type Extra = Map<String, Value>;

#[derive(Debug, Clone, Serialize)]
pub struct TaskEvent {
    pub at: Timestamp,
    /// `None` for the daemon.
    pub by: Option<String>,
    /// The message that caused it, while that is kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub words: Option<String>,
    #[serde(flatten)]
    pub what: Happened,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum Happened {
    /// A value that the task had is replaced or dropped.
    Changed {
        field: String,
        old: String,
        new: Option<String>,
    },
    Confirmed,
    /// By the event's `words`.
    Held,
    Approved,
    Cancelled,
    Ran {
        run: u32,
        status: Status,
        message: Option<String>,
        why: Option<String>,
        extra: Extra,
        /// The end of the program's standard error.
        stderr: Option<String>,
    },
    /// The owner, or whoever it was handed to, has said what became of it.
    Resolved {
        note: Option<String>,
    },
}

/// What the workflow's lookup said of a task's current values.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LookedUp {
    /// False also if the lookup itself failed.
    pub found: bool,
    pub message: Option<String>,
    pub extra: Extra,
    /// Why it failed, for the owner.
    pub why: Option<String>,
}
