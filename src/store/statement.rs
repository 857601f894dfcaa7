//! Choosing tasks for the owner: by time and state, or as they wait for a decision.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use super::Store;
use super::columns::{Json, Millis};
use super::tasks::{SELECT_TASKS, task_of};
use crate::domain::task::{Task, TaskState};
use crate::system::named_row::NamedRow;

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
    /// Lends them one at a time, so that a year's tasks are never all in memory.
    pub fn with_filtered_tasks<T>(
        &self,
        filter: &TaskFilter,
        newest_first: bool,
        take: impl FnOnce(&mut dyn Iterator<Item = Result<Task>>) -> Result<T>,
    ) -> Result<T> {
        let TaskFilter { since, until, states, workflows } = filter;
        let mut query = self.connection.prepare(&format!(
            "{SELECT_TASKS} WHERE (?1 IS NULL OR {MOMENT} >= ?1) AND (?2 IS NULL OR {MOMENT} < ?2)
             AND (?3 = '[]' OR state IN (SELECT value FROM json_each(?3)))
             AND (?4 = '[]' OR workflow IN (SELECT value FROM json_each(?4)))
             ORDER BY t.id {}",
            if newest_first { "DESC" } else { "ASC" }
        ))?;
        let values = params![since.map(Millis), until.map(Millis), Json(states), Json(workflows)];
        take(&mut query.query_map(values, |row| task_of(&NamedRow::new(row)))?.map(|task| Ok(task?)))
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
