//! Where the tasks of workflows stand.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::domain::amount::Amount;
use crate::domain::ids::{TaskId, VersionedId};
use crate::domain::task::events::TaskEvent;
use crate::domain::task::limits::Excess;
use crate::domain::task::run::Finding;
use crate::domain::task::{Fields, Task, TaskState};
use crate::store::Store;

/// A task without its values.
#[derive(Debug, Serialize, Deserialize)]
pub struct TaskStatus {
    pub task: TaskId,
    /// What `tasks approve` takes: the number, with the version once the values have been confirmed anew.
    pub id: String,
    pub workflow: String,
    pub group: String,
    pub state: TaskState,
    pub awaits_approval: bool,
    pub runs: u32,
    /// Words that came after its confirmation keep it from running.
    #[serde(default)]
    pub held: bool,
    /// It failed, and nobody has said what is to become of it.
    #[serde(default)]
    pub unresolved: bool,
}

impl TaskStatus {
    pub fn of(task: &Task) -> Self {
        Self {
            task: task.id,
            id: VersionedId { id: task.id, version: task.version() }.to_string(),
            workflow: task.workflow.clone(),
            group: task.party.clone(),
            state: task.state,
            awaits_approval: task.awaits_approval(),
            runs: task.progress.runs,
            held: task.is_held(),
            unresolved: task.is_an_unresolved_failure(),
        }
    }
}

/// A task with its values, times and people.
#[derive(Debug, Serialize)]
pub struct TaskDetail {
    #[serde(flatten)]
    pub status: TaskStatus,
    pub requester: Option<String>,
    pub fields: Fields,
    /// What the executor said.
    pub message: Option<String>,
    pub amount: Option<Amount>,
    /// Above 0 for a further part of what was done before.
    pub part: u32,
    pub asked_at: Timestamp,
    pub confirmer: Option<String>,
    pub confirmed_at: Option<Timestamp>,
    pub approver: Option<String>,
    pub approved_at: Option<Timestamp>,
    pub finished_at: Option<Timestamp>,
    /// The rest of the executor's answer.
    pub extra: Fields,
    pub lookup: Option<Finding>,
    pub refused: Option<Excess>,
    pub note: Option<String>,
}

impl TaskDetail {
    pub(super) fn of(task: Task) -> Self {
        Self {
            status: TaskStatus::of(&task),
            requester: task.requester,
            fields: task.fields,
            message: task.progress.message,
            amount: task.amount,
            part: task.part,
            asked_at: task.asked_at,
            confirmer: task.confirmer,
            confirmed_at: task.confirmed_at,
            approver: task.approver,
            approved_at: task.approved_at,
            finished_at: task.finished_at,
            extra: task.progress.extra,
            lookup: task.progress.lookup,
            refused: task.progress.refused,
            note: task.progress.note,
        }
    }
}

/// A task with all that has happened to it.
#[derive(Debug, Serialize)]
pub struct TaskHistory {
    #[serde(flatten)]
    pub detail: TaskDetail,
    pub events: Vec<TaskEvent>,
}

impl TaskHistory {
    pub fn read(store: &Store, task: TaskId) -> Result<Self> {
        Ok(Self { detail: TaskDetail::of(store.task(task)?), events: store.task_events(task)? })
    }
}
