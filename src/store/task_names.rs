//! Finding tasks by what people call them, however old they are.

use anyhow::Result;
use rusqlite::params;

use super::Store;
use super::columns::Json;
use crate::domain::task::tokens::{codes_in, digest_of_name, numbers_in};
use crate::domain::task::{Task, Workflow};

/// Of the tasks that share a name, the latest so many count.
const MOST_FOUND: usize = 50;

fn digests(names: &[impl AsRef<str>]) -> Json<Vec<String>> {
    Json(names.iter().map(|name| digest_of_name(name.as_ref())).collect())
}

impl Store {
    /// To be done whenever its values change.
    pub fn name_task(&self, workflow: &Workflow, task: &Task) -> Result<()> {
        self.run("DELETE FROM task_names WHERE task = ?", [task.id])?;
        let sql = "INSERT OR IGNORE INTO task_names SELECT value, ? FROM json_each(?)";
        self.run(sql, params![task.id, digests(&workflow.names_in(&task.fields))]).map(drop)
    }

    /// Names the tasks that have none, and gives their amount to those from before the workflow had one.
    pub(super) fn index_tasks(&self, workflow: &Workflow) -> Result<()> {
        let unnamed =
            "workflow = ? AND key IS NOT NULL AND fields != '{}' AND t.id NOT IN (SELECT task FROM task_names)";
        if workflow.naming_fields().next().is_some() {
            self.tasks(unnamed, [&workflow.id])?.iter().try_for_each(|task| self.name_task(workflow, task))?;
        }
        let Some(rules) = &workflow.amount else { return Ok(()) };
        let unpriced = "workflow = ? AND amount IS NULL AND EXISTS (SELECT 1 FROM json_each(t.fields) AS field WHERE field.key = ?)";
        for task in self.tasks(unpriced, [&workflow.id, &rules.field])? {
            self.save_task(&Task { amount: workflow.amount_in(&task.fields), ..task })?;
        }
        Ok(())
    }

    /// Those that have all of `names`.
    pub fn tasks_called(&self, workflow: &Workflow, names: &[&str]) -> Result<Vec<Task>> {
        let condition = format!(
            "t.id IN (SELECT task FROM task_names WHERE digest IN (SELECT value FROM json_each(?1))
                      GROUP BY task HAVING count(*) = (SELECT count(DISTINCT value) FROM json_each(?1)))
             AND +workflow = ?2 ORDER BY t.id DESC LIMIT {MOST_FOUND}"
        );
        self.tasks(&condition, params![digests(names), workflow.id])
    }

    /// The other tasks under the same names that may run, or may have.
    pub fn siblings_of(&self, workflow: &Workflow, task: &Task) -> Result<Vec<Task>> {
        let mut others = self.tasks_called(workflow, &workflow.names_in(&task.fields))?;
        others.retain(|other| other.id != task.id && other.state.holds_its_key());
        Ok(others)
    }

    /// Those whose code or number is in `text`.
    pub fn tasks_named_in(&self, workflow: &Workflow, text: &str) -> Result<Vec<Task>> {
        let condition = format!(
            "t.id IN (SELECT task FROM task_names WHERE digest IN (SELECT value FROM json_each(?1))
                      UNION SELECT value FROM json_each(?2))
             AND +workflow = ?3 ORDER BY t.id DESC LIMIT {MOST_FOUND}"
        );
        self.tasks(&condition, params![digests(&codes_in(text)), Json(numbers_in(text)), workflow.id])
    }
}
