//! Where the tasks of workflows stand.

use serde::Serialize;

use crate::domain::task::{Task, TaskState};

/// A task without its values.
#[derive(Debug, Serialize)]
pub struct TaskStatus {
    pub task: i64,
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
