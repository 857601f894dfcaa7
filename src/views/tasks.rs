//! Where the tasks of workflows stand.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::domain::ids::TaskId;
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
}

impl TaskStatus {
    pub fn of(task: &Task) -> Self {
        Self {
            task: task.id,
            id: if task.version() > 0 { format!("{}.{}", task.id, task.version()) } else { task.id.to_string() },
            workflow: task.workflow.clone(),
            group: task.party.clone(),
            state: task.state,
            awaits_approval: task.awaits_approval(),
            runs: task.progress.runs,
        }
    }
}

/// A task with its values.
#[derive(Debug, Serialize)]
pub struct TaskDetail {
    #[serde(flatten)]
    pub status: TaskStatus,
    pub requester: Option<String>,
    pub fields: Fields,
    /// What the executor said.
    pub message: Option<String>,
}

impl TaskDetail {
    fn of(task: Task) -> Self {
        Self {
            status: TaskStatus::of(&task),
            requester: task.requester,
            fields: task.fields,
            message: task.progress.message,
        }
    }

    pub fn read(store: &Store, task: TaskId) -> Result<Self> {
        store.task(task).map(Self::of)
    }
}

pub fn latest_tasks(store: &Store, most: usize) -> Result<Vec<TaskDetail>> {
    Ok(store.latest_tasks(most)?.into_iter().map(TaskDetail::of).collect())
}
