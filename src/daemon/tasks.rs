//! A task's steps outside any turn: the owner's verdicts, and telling the group.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::desk::Desk;
use crate::domain::lifecycle::{Actor, Outcome};
use crate::domain::message::Address;
use crate::domain::notice::Notice;
use crate::domain::policy::Party;
use crate::domain::task::{Task, TaskState};
use crate::store::{Alert, Progress, Turn};
use crate::views::tasks::TaskStatus;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Approve { version: u32 },
    Cancel,
    Executed,
    Failed,
    Retry,
}

impl Desk<'_> {
    pub fn step_task(&self, task: &mut Task, next: TaskState, actor: Actor, detail: Value) -> Result<()> {
        self.store.step_task(task, next, actor, detail, self.now())
    }

    pub fn alert_about_task(&self, task: &Task, notice: Notice, detail: &str) -> Alert {
        Alert { person: Some(task.party.clone()), task: Some(task.id), ..self.alert(notice, detail) }
    }

    pub fn cancel_task(&self, task: &mut Task, actor: Actor, detail: Value) -> Result<()> {
        self.withdraw_prompts(task)?;
        self.step_task(task, TaskState::Cancelled, actor, detail)
    }

    /// No prompt so far counts any more, and one that has not gone stays unsent.
    pub fn withdraw_prompts(&self, task: &mut Task) -> Result<()> {
        for id in std::mem::take(&mut task.progress.prompts) {
            let mut turn = self.store.turn(id)?;
            if turn.is_open() {
                self.dismiss_unless_attempted(&mut turn)?;
            }
        }
        Ok(())
    }

    fn dismiss_unless_attempted(&self, turn: &mut Turn) -> Result<()> {
        if turn.attempted {
            return Ok(());
        }
        self.close(turn, Outcome::Dismissed, Actor::Machine, json!({"why": "the task has moved on"}))
    }

    pub fn decide_task(&self, id: i64, verdict: Verdict) -> Result<Value> {
        let mut task = self.store.task(id)?;
        let (state, detail) = (task.state, json!({"by": "owner"}));
        let has_run = matches!(state, TaskState::NeedManual | TaskState::ExecuteFailed);
        ensure!(
            has_run || matches!(verdict, Verdict::Approve { .. } | Verdict::Cancel),
            "task {id} is {state}; only one that failed or needs a person can be resolved"
        );
        task.progress.message = None;
        match verdict {
            Verdict::Approve { version } => {
                ensure!(task.awaits_approval(), "task {id} is {state} and does not wait for approval");
                ensure!(
                    version == task.version(),
                    "the values of task {id} have changed; `tasks` shows them under a new id"
                );
                task.progress.approved = true;
                self.store.note_task(&task, Actor::Manual, json!({"approved": true}), self.now())?;
            }
            Verdict::Retry => {
                // After a certain failure, a server that remembers the key would only repeat its refusal.
                task.progress.idempotency_key.take_if(|_| state == TaskState::ExecuteFailed);
                task.progress.approved = true;
                self.step_task(&mut task, TaskState::Confirmed, Actor::Manual, detail)?;
            }
            Verdict::Cancel => self.cancel_task(&mut task, Actor::Manual, detail)?,
            Verdict::Executed => self.step_task(&mut task, TaskState::Executed, Actor::Manual, detail)?,
            Verdict::Failed => self.step_task(&mut task, TaskState::ExecuteFailed, Actor::Manual, detail)?,
        }
        if has_run {
            self.withdraw_hand_over(&task)?;
        }
        if task.state != TaskState::Confirmed {
            self.report_to_group(&task)?;
        }
        Ok(json!(TaskStatus::of(&task)))
    }

    /// Nobody must be asked to do by hand what the owner has since settled.
    fn withdraw_hand_over(&self, task: &Task) -> Result<()> {
        for mut turn in self.store.open_turns()?.into_iter().chain(self.store.blocked_turns()?) {
            if turn.progress.task == Some(task.id) && turn.party != task.party {
                self.dismiss_unless_attempted(&mut turn)?;
            }
        }
        Ok(())
    }

    pub fn report_to_group(&self, task: &Task) -> Result<()> {
        let listed = self.config.party_at(&task.address).filter(|party| party.id == task.party);
        let Some((party, workflow)) = listed.zip(self.config.workflow_of(&task.party)) else { return Ok(()) };
        self.announce(task, party, &task.address, self.wording(workflow, party).result(task))
    }

    /// Starts a turn with the daemon's own words, which pass the gates and the chat's mode like any draft.
    pub fn announce(&self, task: &Task, party: &Party, address: &Address, text: String) -> Result<()> {
        let request = format!("task-{}-{}-{}-{}", task.id, task.progress.runs, task.state, party.id);
        if self.store.turn_by_request(&request)?.is_none() {
            let mut turn =
                self.store.begin_turn(&self.store.chat(address)?, None, party.mode, Some(&request), self.now())?;
            turn.progress = Progress {
                draft: Some(text),
                template: true,
                sealed: true,
                task: Some(task.id),
                ..Progress::default()
            };
            self.store.save_progress(&turn)?;
        }
        Ok(())
    }
}
