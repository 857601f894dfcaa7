//! What has happened to a task, in words. The ledger has the same steps as ids.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Fields;
use super::run::Status;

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
    /// Words about a task that has run or been handed over, or a colleague's before it was confirmed.
    Remarked,
    Approved,
    Cancelled,
    Ran {
        run: u32,
        status: Status,
        message: Option<String>,
        why: Option<String>,
        extra: Fields,
        /// The end of the program's standard error.
        stderr: Option<String>,
    },
    /// The owner, or whoever it was handed to, has said what became of it.
    Resolved {
        note: Option<String>,
    },
}
