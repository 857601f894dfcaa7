//! Tasks. A task's state changes only together with its ledger row.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use rusqlite::{Params, params};

use super::Store;
use super::columns::{Json, Millis};
use crate::domain::amount::Amount;
use crate::domain::ids::{ChatId, TaskId};
use crate::domain::ledger::{Entry, TaskStep};
use crate::domain::lifecycle::Actor;
use crate::domain::message::Address;
use crate::domain::task::{Task, TaskState, Workflow};
use crate::domain::turn::Turn;
use crate::system::named_row::NamedRow;

const HAS_RUN: &str = "state IN ('executing', 'executed', 'execute-failed', 'need-manual')";
const HOLDS_ITS_KEY: &str = "state NOT IN ('cancelled', 'expired', 'execute-failed')";
const IN_GROUPS: &str = "t.party IN (SELECT value FROM json_each(?1))";
const IS_GONE: &str = "workflow NOT IN (SELECT value FROM json_each(?2))";

pub(super) const SELECT_TASKS: &str = "
    SELECT t.id, workflow, chat, channel, handle, is_group, t.party, requester, state, fields, key, progress, part,
           amount, confirmer, approver, created_at, confirmed_at, approved_at, finished_at, updated_at
    FROM tasks t CROSS JOIN chats ON chats.id = t.chat";

/// By the columns' places, since finding them by name would take much of a long statement's time.
pub(super) fn task_of(row: &NamedRow) -> rusqlite::Result<Task> {
    let maybe_time = |column: usize| row.get::<_, Option<Millis>>(column).map(|time| time.map(|time| time.0));
    Ok(Task {
        id: row.get(0)?,
        workflow: row.get(1)?,
        chat: row.get(2)?,
        address: Address { channel: row.get(3)?, handle: row.get(4)?, group: row.get(5)? },
        party: row.get(6)?,
        requester: row.get(7)?,
        state: row.get(8)?,
        fields: row.get::<_, Json<_>>(9)?.0,
        key: row.get(10)?,
        progress: row.get::<_, Json<_>>(11)?.0,
        part: row.get(12)?,
        amount: row.get(13)?,
        confirmer: row.get(14)?,
        approver: row.get(15)?,
        asked_at: row.get::<_, Millis>(16)?.0,
        confirmed_at: maybe_time(17)?,
        approved_at: maybe_time(18)?,
        finished_at: maybe_time(19)?,
        updated_at: row.get::<_, Millis>(20)?.0,
    })
}

impl Store {
    pub(super) fn tasks(&self, condition: &str, values: impl Params) -> Result<Vec<Task>> {
        let mut tasks = self.all(&format!("{SELECT_TASKS} WHERE {condition}"), values, task_of)?;
        tasks.sort_by_key(|task| task.id);
        Ok(tasks)
    }

    pub fn task(&self, id: TaskId) -> Result<Task> {
        self.tasks("t.id = ?", [id])?.pop().with_context(|| format!("there is no task {id}"))
    }

    pub fn latest_tasks(&self, most: usize) -> Result<Vec<Task>> {
        self.tasks("1 ORDER BY t.id DESC LIMIT ?", [most as i64])
    }

    pub fn latest_tasks_in(&self, chat: ChatId, most: usize) -> Result<Vec<Task>> {
        self.tasks("t.chat = ? ORDER BY t.id DESC LIMIT ?", params![chat, most as i64])
    }

    pub fn latest_tasks_of(&self, party: &str, most: usize) -> Result<Vec<Task>> {
        self.tasks("t.party = ? ORDER BY t.id DESC LIMIT ?", params![party, most as i64])
    }

    pub fn task_in(&self, chat: ChatId, id: TaskId) -> Result<Option<Task>> {
        Ok(self.tasks("t.id = ? AND t.chat = ?", params![id, chat])?.pop())
    }

    pub fn tasks_in_states(&self, states: &[TaskState]) -> Result<Vec<Task>> {
        self.tasks("state IN (SELECT value FROM json_each(?))", [Json(states)])
    }

    /// Those in which nothing has run yet.
    pub fn open_tasks(&self) -> Result<Vec<Task>> {
        self.tasks_in_states(&[TaskState::NeedInfo, TaskState::WaitConfirm, TaskState::Confirmed])
    }

    /// The tasks that a request in `workflow` must not repeat: its own, and what ran in its groups or under an
    /// id that no workflow has taken over. Of those, the ones with this `key` or a key of other fields.
    pub fn keyed_tasks(&self, workflow: &Workflow, key: &str, all: &[Workflow]) -> Result<Vec<Task>> {
        let ids: Vec<&String> = all.iter().map(|workflow| &workflow.id).collect();
        let condition = format!(
            "key IS NOT NULL AND {HOLDS_ITS_KEY} AND (workflow = ?3 OR {HAS_RUN} AND ({IN_GROUPS} OR {IS_GONE}))
             AND (key = ?4 OR progress -> 'key_fields' IS NOT ?5)"
        );
        self.tasks(&condition, params![Json(&workflow.parties), Json(ids), workflow.id, key, Json(&workflow.key)])
    }

    /// The task that has taken the place of a failed one.
    pub fn holder_of_key(&self, task: &Task) -> Result<Option<TaskId>> {
        let sql =
            format!("SELECT id FROM tasks WHERE workflow = ? AND key = ? AND part = ? AND id != ? AND {HOLDS_ITS_KEY}");
        self.one(&sql, params![task.workflow, task.key, task.part, task.id], |row| row.get(0))
    }

    /// What the workflow's tasks, but for one, have or may have come to.
    pub fn spent_during(&self, workflow: &str, day: Range<Timestamp>, but: TaskId) -> Result<Amount> {
        let sql = "SELECT amount FROM tasks WHERE workflow = ? AND spent_at >= ? AND spent_at < ? AND id != ? AND amount IS NOT NULL";
        Ok(self
            .all(sql, params![workflow, Millis(day.start), Millis(day.end), but], |row| row.get::<_, Amount>(0))?
            .into_iter()
            .sum())
    }

    /// What ran under an id that is gone belongs to the workflow that its group has now.
    pub fn follow_workflows(&self, all: &[Workflow]) -> Result<()> {
        let ids: Vec<&String> = all.iter().map(|workflow| &workflow.id).collect();
        let sql =
            format!("UPDATE OR IGNORE tasks AS t SET workflow = ?3 WHERE {HAS_RUN} AND {IN_GROUPS} AND {IS_GONE}");
        for workflow in all {
            self.run(&sql, params![Json(&workflow.parties), Json(&ids), workflow.id])?;
            self.index_tasks(workflow)?;
        }
        Ok(())
    }

    /// It has no values yet; its first step gives it those and its first ledger row.
    pub fn begin_task(&self, workflow: &str, turn: &Turn, requester: &str, now: Timestamp) -> Result<Task> {
        let id = self.insert(
            "INSERT INTO tasks (workflow, chat, party, requester, state, fields, progress, created_at, updated_at)
             VALUES (?1, ?2, ?3, ?4, ?5, '{}', '{}', ?6, ?6)",
            params![workflow, turn.chat, turn.party, requester, TaskState::NeedInfo, Millis(now)],
        )?;
        self.task(TaskId(id))
    }

    /// Saves the task in its next state, or refuses if the stored one does not lead there.
    pub fn step_task(
        &self,
        task: &mut Task,
        next: TaskState,
        actor: Actor,
        step: Option<TaskStep>,
        now: Timestamp,
    ) -> Result<()> {
        self.write(|| {
            let stored = self.task(task.id)?.state;
            ensure!(stored.leads_to(next), "task {} is {stored}, and cannot become {next}", task.id);
            (task.state, task.updated_at) = (next, now);
            use TaskState::*;
            task.finished_at = matches!(next, Executed | ExecuteFailed | Cancelled | Expired).then_some(now);
            // A run in doubt counts as spent.
            let spent_at = match next {
                Executing => "?2",
                Executed | NeedManual => "coalesce(spent_at, ?2)",
                ExecuteFailed | Cancelled | Expired => "NULL",
                NeedInfo | WaitConfirm | Confirmed => "spent_at",
            };
            let sql = format!("UPDATE tasks SET state = ?1, updated_at = ?2, spent_at = {spent_at} WHERE id = ?3");
            self.run(&sql, params![next, Millis(now), task.id])?;
            if next == Executed {
                let sql = "UPDATE tasks SET progress = json_set(progress, '$.resolved', json('true'))
                           WHERE state = 'execute-failed' AND workflow = ? AND key = ? AND part = ?";
                self.run(sql, params![task.workflow, task.key, task.part])?;
            }
            self.note_task(task, actor, step, now)
        })
    }

    /// Saves everything about a task but its state, with a ledger row.
    pub fn note_task(&self, task: &Task, actor: Actor, step: Option<TaskStep>, now: Timestamp) -> Result<()> {
        self.save_task(task)?;
        self.add_entry(
            None,
            Some(task.chat),
            actor,
            &Entry::Task { task: task.id, state: task.state, grounds: step },
            now,
        )
    }

    pub fn save_task(&self, task: &Task) -> Result<()> {
        let Task { id, fields, key, part, amount, progress, confirmer, approver, .. } = task;
        let [confirmed, approved, finished] =
            [task.confirmed_at, task.approved_at, task.finished_at].map(|at| at.map(Millis));
        self.run(
            "UPDATE tasks SET fields = ?, key = ?, part = ?, amount = ?, progress = ?, confirmer = ?, approver = ?,
                              confirmed_at = ?, approved_at = ?, finished_at = ? WHERE id = ?",
            params![
                Json(fields),
                key,
                part,
                amount,
                Json(progress),
                confirmer,
                approver,
                confirmed,
                approved,
                finished,
                id
            ],
        )?;
        Ok(())
    }
}
