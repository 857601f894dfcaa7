//! A task's steps, each with its ledger row and its event.

use anyhow::Result;

use crate::domain::ids::MessageId;
use crate::domain::ledger::{Grounds, TaskStep};
use crate::domain::lifecycle::{Actor, Outcome};
use crate::domain::task::events::Happened;
use crate::domain::task::{Task, TaskState};
use crate::domain::turn::Turn;
use crate::engine::journal;
use crate::engine::scope::Scope;

pub const BY_OWNER: TaskStep = TaskStep::Verdict { by: "owner" };

/// Who did something to a task, and with which message. Neither, for the daemon.
pub type Source<'a> = (Option<&'a str>, Option<MessageId>);

pub fn step(scope: &Scope, task: &mut Task, next: TaskState, actor: Actor, step: Option<TaskStep>) -> Result<()> {
    task.progress.clock_lead = clock_lead(scope)?;
    if next != TaskState::Confirmed {
        task.progress.held_by.clear();
        task.progress.unweighed.clear();
    }
    scope.store.step_task(task, next, actor, step, scope.now())
}

/// In seconds.
pub fn clock_lead(scope: &Scope) -> Result<i64> {
    Ok(scope.now().duration_since(scope.store.believed(scope.now())?).as_secs())
}

pub fn record(scope: &Scope, task: &Task, source: Source, what: Happened) -> Result<()> {
    scope.store.add_task_event(task.id, source, &what, scope.now())
}

pub fn cancel(scope: &Scope, task: &mut Task, source: Source, why: TaskStep) -> Result<()> {
    void_prompts(scope, task)?;
    record(scope, task, source, Happened::Cancelled)?;
    let actor = if source == (None, None) { Actor::Machine } else { Actor::Manual };
    step(scope, task, TaskState::Cancelled, actor, Some(why))
}

pub fn withdraw_approval(task: &mut Task) {
    (task.progress.approved, task.progress.early_approval, task.approver, task.approved_at) = (false, None, None, None);
}

pub fn withdraw_confirmation(task: &mut Task) {
    withdraw_approval(task);
    (task.progress.confirmed_by, task.confirmer, task.confirmed_at) = (None, None, None);
}

/// The owner's own, which also lifts a hold. The caller saves the task.
pub fn grant_approval(scope: &Scope, task: &mut Task, message: Option<MessageId>) -> Result<()> {
    let owner = &scope.config.identity.owner;
    (task.progress.approved, task.approver, task.approved_at) = (true, Some(owner.clone()), Some(scope.now()));
    task.progress.held_by.clear();
    record(scope, task, (Some(owner), message), Happened::Approved)
}

/// No prompt so far counts any more, and one that has not gone stays unsent, unless it tells of more.
pub fn void_prompts(scope: &Scope, task: &mut Task) -> Result<()> {
    task.progress.prompt_due = None;
    for id in std::mem::take(&mut task.progress.prompts) {
        let turn = scope.store.turn(id)?;
        if turn.is_open() && !turn.progress.says_more {
            dismiss_unless_attempted(scope, turn)?;
        }
    }
    Ok(())
}

pub fn dismiss_unless_attempted(scope: &Scope, mut turn: Turn) -> Result<()> {
    if !turn.is_attempted() {
        turn.close(Outcome::Dismissed, Actor::Machine, Some(Grounds::Why("the task has moved on")))?;
    }
    journal::commit(scope, &mut turn)
}

pub fn new_idempotency_key(scope: &Scope) -> String {
    format!("{:032x}", scope.random().u128(..))
}
