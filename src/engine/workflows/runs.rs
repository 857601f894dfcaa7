//! Running confirmed tasks. `executing` is on disk before an executor starts, and nothing but the
//! owner's word leads back from it.

use std::collections::HashSet;

use anyhow::Result;

use super::decisions::decision_in;
use super::tasks::{self, address_for, announce, new_idempotency_key, report_to_group, wording};
use crate::domain::cause::Cause;
use crate::domain::ids::TaskId;
use crate::domain::ledger::TaskStep;
use crate::domain::lifecycle::Actor;
use crate::domain::policy::Mode;
use crate::domain::task::run::{Order, Outcome, Status};
use crate::domain::task::{Task, TaskState, Workflow};
use crate::engine::alerts::{self, About};
use crate::engine::channels::Channels;
use crate::engine::port::{Call, Effect, Outside};
use crate::engine::scope::{Resources, Scope};

const MOST_AT_ONCE: usize = 4;
const PROTOCOL: u32 = 1;

/// The tasks whose executors are running.
#[derive(Default)]
pub struct Runs(HashSet<TaskId>);

impl Runs {
    pub fn is_idle(&self) -> bool {
        self.0.is_empty()
    }

    pub fn take_outcome(&mut self, scope: &Scope, task: TaskId, outcome: &Outcome) -> Result<()> {
        scope.store.write(|| settle(scope, task, outcome))?;
        self.0.remove(&task);
        Ok(())
    }

    /// Gives whether a task moved.
    pub fn advance_all(
        &mut self,
        channels: &Channels,
        resources: &Resources,
        outside: &mut dyn Outside,
    ) -> Result<bool> {
        let (Resources { store, config, .. }, mut moved) = (resources, false);
        for task in store.tasks_in_states(&[TaskState::Executing])? {
            if !self.0.contains(&task.id) {
                let why = "the daemon stopped while it ran, so it may or may not be done";
                self.take_outcome(&resources.scope(), task.id, &Outcome::because(Status::Manual, why))?;
                moved = true;
            }
        }
        for mut task in store.open_tasks()? {
            let scope = &resources.scope();
            let workflow = config.workflow_of(&task.party).filter(|workflow| workflow.id == task.workflow);
            let Some(workflow) = workflow.filter(|workflow| scope.now() <= task.updated_at + workflow.expire) else {
                store.write(|| expire(scope, &mut task))?;
                continue;
            };
            if task.progress.approved && self.0.len() < MOST_AT_ONCE && !must_wait(scope, channels, &task, workflow)? {
                moved = true;
                if let Some(call) = store.write(|| begin_run(scope, &mut task, workflow))? {
                    self.0.insert(task.id);
                    outside.start(Effect::Call(call.into()), config);
                }
            }
        }
        Ok(moved)
    }
}

fn expire(scope: &Scope, task: &mut Task) -> Result<()> {
    let was_confirmed = task.state == TaskState::Confirmed;
    tasks::void_prompts(scope, task)?;
    tasks::step(scope, task, TaskState::Expired, Actor::Machine, None)?;
    if was_confirmed {
        alerts::raise(scope, About::Task(task), "expired", Cause::TaskExpired)?;
        report_to_group(scope, task)?;
    }
    Ok(())
}

/// While paused, or while a cancellation may be unread, or read and not yet dealt with.
fn must_wait(scope: &Scope, channels: &Channels, task: &Task, workflow: &Workflow) -> Result<bool> {
    let store = scope.store;
    let is_read = channels.get(&task.address.channel).is_some_and(|slot| slot.has_read_all_of(&task.address));
    if !is_read || store.chat(&task.address)?.problem.is_some() {
        return Ok(true);
    }
    for turn in store.unsettled_in(task.chat)? {
        let undecided = !turn.progress.accepts_no_more && turn.stage.draft().is_none() && !turn.is_attempted();
        if undecided
            && workflow.may_decide(turn.sender.as_deref(), task)
            && store.messages_of(turn.id)?.iter().any(|record| Some(record.id) > task.progress.confirmed_by)
        {
            return Ok(true);
        }
    }
    store.is_paused(&task.party)
}

/// Records the attempt and gives what to run, or settles a task that must not run.
fn begin_run(scope: &Scope, task: &mut Task, workflow: &Workflow) -> Result<Option<Call>> {
    let confirmation = task.progress.confirmed_by.map(|id| scope.store.message(id)).transpose()?.flatten();
    let party = scope.config.party(&task.party)?;
    let stands = confirmation.is_some_and(|record| decision_in(scope, party, &record.message).is_some());
    let executor = scope.config.executors.get(&workflow.id).and_then(|executors| match &workflow.route_by {
        Some(field) => executors.get_key_value(task.fields.get(field)?),
        None => executors.first_key_value(),
    });
    let executor = match executor {
        _ if !matches!(party.mode, Mode::Auto | Mode::Review) => Err("executors run only in auto and review modes"),
        _ if !workflow.missing(&task.fields).is_empty() => Err("it no longer has all its values"),
        _ if !stands && task.progress.runs == 0 => Err("its confirmation was taken back or edited"),
        found => found.ok_or("the config no longer has its executor"),
    };
    let (name, executor) = match executor {
        Ok(found) => found,
        Err(why) => return settle(scope, task.id, &Outcome::because(Status::Manual, why)).map(|()| None),
    };
    task.progress.runs += 1;
    let idempotency_key = task.progress.idempotency_key.get_or_insert_with(|| new_idempotency_key(scope)).clone();
    let run = TaskStep::Run { executor: executor.kind.word(), run: task.progress.runs };
    tasks::step(scope, task, TaskState::Executing, Actor::Machine, Some(run))?;
    if let Some(person) = executor.hands_over_to().map(|person| scope.config.party(person)).transpose()? {
        // With no way to reach them, the alert to the owner is the hand-over.
        if let Ok(address) = address_for(scope, person, None) {
            announce(scope, task, person, address, wording(scope, workflow, party).hand_over(task))?;
        }
    }
    let (workflow, requester, fields) = (workflow.id.clone(), task.requester.clone(), task.fields.clone());
    let order = Order { protocol: PROTOCOL, task: task.id, workflow, idempotency_key, requester, fields };
    Ok(Some(Call::Execute { executor: name.clone(), order }))
}

fn settle(scope: &Scope, id: TaskId, Outcome { status, message, why, .. }: &Outcome) -> Result<()> {
    let mut task = scope.store.task(id)?;
    let next = match status {
        Status::Executed => TaskState::Executed,
        Status::Failed => TaskState::ExecuteFailed,
        Status::Manual => TaskState::NeedManual,
    };
    task.progress.message.clone_from(message);
    tasks::step(scope, &mut task, next, Actor::Machine, Some(TaskStep::Result { why: why.clone() }))?;
    if *status != Status::Executed {
        let cause = Cause::TaskNotDone { task: id, in_doubt: *status == Status::Manual, why: why.clone() };
        alerts::raise(scope, About::Task(&task), scope.now(), cause)?;
    }
    report_to_group(scope, &task)
}
