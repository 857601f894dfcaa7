//! Running confirmed tasks. `executing` is on disk before an executor starts, and nothing but the
//! owner's word leads back from it.

use anyhow::Result;
use serde_json::json;

use super::desk::Desk;
use super::{Daemon, Event};
use crate::domain::lifecycle::Actor;
use crate::domain::notice::Notice;
use crate::domain::policy::Mode;
use crate::domain::task::{Task, TaskState, Workflow};
use crate::executor::{self, Order, Outcome, Status};
use crate::system::runtime;

const MOST_AT_ONCE: usize = 4;

pub fn new_idempotency_key() -> String {
    format!("{:032x}", fastrand::u128(..))
}

impl Daemon {
    pub(super) fn advance_tasks(&mut self) -> Result<()> {
        for task in self.store.tasks_in_states(&[TaskState::Executing])? {
            if !self.executing.contains(&task.id) {
                let outcome =
                    Outcome::because(Status::Manual, "the daemon stopped while it ran, so it may or may not be done");
                self.store.write(|| self.desk().take_outcome(task.id, &outcome))?;
                self.dirty = true;
            }
        }
        for mut task in self.store.open_tasks()? {
            let desk = self.desk();
            let workflow = self.config.workflow_of(&task.party).filter(|workflow| workflow.id == task.workflow);
            let Some(workflow) = workflow.filter(|workflow| desk.now() <= task.updated_at + workflow.expire) else {
                self.store.write(|| desk.expire_task(&mut task))?;
                continue;
            };
            // A cancellation may be waiting in a channel that has not been read.
            let is_read = self.lanes.iter().any(|lane| {
                lane.status.name == task.address.channel && lane.has_read && !lane.more && !lane.status.health.is_down()
            });
            if task.progress.approved
                && is_read
                && self.store.chat(&task.address)?.concern.is_none()
                && self.executing.len() < MOST_AT_ONCE
                && !desk.must_wait(&task, workflow)?
            {
                let started = self.store.write(|| desk.begin_run(&mut task, workflow))?;
                self.dirty = true;
                if let Some((executor, order)) = started {
                    self.executing.insert(task.id);
                    self.in_background(move || Event::Executed(order.task, runtime::wait(executor.run(&order))));
                }
            }
        }
        Ok(())
    }
}

impl Desk<'_> {
    fn expire_task(&self, task: &mut Task) -> Result<()> {
        let was_confirmed = task.state == TaskState::Confirmed;
        self.withdraw_prompts(task)?;
        self.step_task(task, TaskState::Expired, Actor::Machine, json!({}))?;
        if was_confirmed {
            self.raise("expired", &self.alert_about_task(task, Notice::TaskFailed, "it expired before it could run"))?;
            self.report_to_group(task)?;
        }
        Ok(())
    }

    /// While paused, or while someone who could call it off has said something not yet dealt with.
    fn must_wait(&self, task: &Task, workflow: &Workflow) -> Result<bool> {
        for turn in self.store.unsettled_in(task.chat)? {
            let undecided = !turn.progress.sealed && turn.progress.draft.is_none() && !turn.attempted;
            if undecided
                && workflow.may_decide(turn.sender.as_deref(), task)
                && self.store.messages_of(turn.id)?.iter().any(|record| Some(record.id) > task.progress.confirmed_by)
            {
                return Ok(true);
            }
        }
        self.is_paused(&task.party)
    }

    fn executor_of(&self, task: &Task, workflow: &Workflow) -> Option<&executor::Settings> {
        let executors = self.config.executors.get(&workflow.id)?;
        workflow.route_by.as_ref().map_or(executors.values().next(), |field| executors.get(task.fields.get(field)?))
    }

    /// Commits the attempt and gives what to run, or settles a task that must not run.
    fn begin_run(&self, task: &mut Task, workflow: &Workflow) -> Result<Option<(executor::Settings, Order)>> {
        let confirmation = task.progress.confirmed_by.map(|id| self.store.message(id)).transpose()?.flatten();
        let party = self.config.party(&task.party)?;
        let stands = confirmation.is_some_and(|record| self.decision_in(party, &record.message).is_some());
        let executor = match self.executor_of(task, workflow) {
            _ if !matches!(party.mode, Mode::Auto | Mode::Review) => Err("executors run only in auto and review modes"),
            _ if !workflow.missing(&task.fields).is_empty() => Err("it no longer has all its values"),
            _ if !stands && task.progress.runs == 0 => Err("its confirmation was taken back or edited"),
            found => found.ok_or("the config no longer has its executor"),
        };
        let executor = match executor {
            Ok(executor) => executor.clone(),
            Err(why) => return self.take_outcome(task.id, &Outcome::because(Status::Manual, why)).map(|()| None),
        };
        task.progress.runs += 1;
        let key = task.progress.idempotency_key.get_or_insert_with(new_idempotency_key).clone();
        self.step_task(
            task,
            TaskState::Executing,
            Actor::Machine,
            json!({"executor": executor.kind, "run": task.progress.runs}),
        )?;
        if let Some(person) = executor.hands_over_to() {
            let person = self.config.party(person)?;
            // With no way to reach them, the alert to the owner is the hand-over.
            if let Ok(address) = self.address_for(person, None) {
                self.announce(task, person, address, self.wording(workflow, party).hand_over(task))?;
            }
        }
        let order = Order {
            protocol: 1,
            task: task.id,
            workflow: workflow.id.clone(),
            idempotency_key: key,
            requester: task.requester.clone(),
            fields: task.fields.clone(),
        };
        Ok(Some((executor, order)))
    }

    pub fn take_outcome(&self, id: i64, outcome: &Outcome) -> Result<()> {
        let mut task = self.store.task(id)?;
        let (next, notice) = match outcome.status {
            Status::Executed => (TaskState::Executed, None),
            Status::Failed => (TaskState::ExecuteFailed, Some(Notice::TaskFailed)),
            Status::Manual => (TaskState::NeedManual, Some(Notice::TaskManual)),
        };
        task.progress.message.clone_from(&outcome.message);
        self.step_task(&mut task, next, Actor::Machine, json!({"why": outcome.why}))?;
        if let Some(notice) = notice {
            let detail =
                format!("{}; see `tasks show {id}`", outcome.why.as_deref().unwrap_or("so the executor reported"));
            self.raise(&self.now().to_string(), &self.alert_about_task(&task, notice, &detail))?;
        }
        self.report_to_group(&task)
    }
}
