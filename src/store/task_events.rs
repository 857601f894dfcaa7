//! The words that belong to a task's steps.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use super::Store;
use super::columns::{Json, Millis, time};
use crate::domain::ids::{MessageId, TaskId};
use crate::domain::task::events::{Happened, TaskEvent};

impl Store {
    pub fn add_task_event(
        &self,
        task: TaskId,
        (by, message): (Option<&str>, Option<MessageId>),
        what: &Happened,
        now: Timestamp,
    ) -> Result<()> {
        let sql = "INSERT INTO task_events (task, at, who, message, detail) VALUES (?, ?, ?, ?, ?)";
        self.run(sql, params![task, Millis(now), by, message, Json(what)]).map(drop)
    }

    /// Oldest first.
    pub fn task_events(&self, task: TaskId) -> Result<Vec<TaskEvent>> {
        let sql = "SELECT e.at, who, detail, text FROM task_events e LEFT JOIN messages ON messages.id = message
                   WHERE task = ? ORDER BY e.id";
        self.all(sql, [task], |row| {
            let what = row.get::<_, Json<_>>("detail")?.0;
            Ok(TaskEvent { at: time(row, "at")?, by: row.get("who")?, words: row.get("text")?, what })
        })
    }
}
