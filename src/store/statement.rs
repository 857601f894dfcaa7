//! Choosing tasks for the owner: by time and state, or as they wait for a decision.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use super::Store;
use super::columns::{Json, Millis};
use crate::domain::task::{Task, TaskState};

/// A task belongs to the moment at which it began to count against `per_day`, or else to when it was asked for.
const MOMENT: &str = "coalesce(spent_at, created_at)";

#[derive(Debug, Default, PartialEq)]
pub struct TaskFilter {
    pub since: Option<Timestamp>,
    /// The first moment that is left out.
    pub until: Option<Timestamp>,
    /// Any, if there are none. So too for `workflows`.
    pub states: Vec<TaskState>,
    pub workflows: Vec<String>,
}

impl Store {
    /// The latest `most` of them, oldest first.
    pub fn filtered_tasks(&self, filter: &TaskFilter, most: Option<usize>) -> Result<Vec<Task>> {
        let TaskFilter { since, until, states, workflows } = filter;
        let condition = format!(
            "(?1 IS NULL OR {MOMENT} >= ?1) AND (?2 IS NULL OR {MOMENT} < ?2)
             AND (?3 = '[]' OR state IN (SELECT value FROM json_each(?3)))
             AND (?4 = '[]' OR workflow IN (SELECT value FROM json_each(?4)))
             ORDER BY t.id DESC LIMIT ?5"
        );
        let most = most.map_or(-1, |most| most as i64);
        self.tasks(&condition, params![since.map(Millis), until.map(Millis), Json(states), Json(workflows), most])
    }

    /// Those to approve, those in doubt, and failures that are not resolved.
    pub fn tasks_for_the_owner(&self) -> Result<Vec<Task>> {
        let condition = "state IN ('confirmed', 'need-manual', 'execute-failed')
                         AND NOT (state = 'execute-failed' AND coalesce(progress ->> 'resolved', 0))";
        let mut tasks = self.tasks(condition, [])?;
        tasks.retain(|task| task.state != TaskState::Confirmed || task.awaits_approval());
        Ok(tasks)
    }
}
