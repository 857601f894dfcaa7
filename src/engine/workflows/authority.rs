//! What the config allows a task, at this moment: whether it is past a limit, and whether it needs the owner.

use anyhow::Result;

use super::tasks;
use crate::domain::cause::Cause;
use crate::domain::ledger::TaskStep;
use crate::domain::task::limits::Excess;
use crate::domain::task::run::LookupStatus;
use crate::domain::task::{Approval, Task, TaskState, Workflow};
use crate::engine::alerts::{self, About};
use crate::engine::scope::Scope;
use crate::store::Mark;

pub fn excess_of(scope: &Scope, workflow: &Workflow, task: &Task) -> Result<Option<Excess>> {
    let Some((rules, amount)) = workflow.amount.as_ref().zip(workflow.amount_in(&task.fields)) else { return Ok(None) };
    let today = scope.local.start_of_day()?.timestamp()..scope.local.tomorrow()?.start_of_day()?.timestamp();
    Ok(rules.excess(amount, scope.store.spent_during(&workflow.id, today, task.id)?))
}

/// Cancels a task that is past a limit, and gives whether it was.
pub fn refuse_if_past_a_limit(scope: &Scope, workflow: &Workflow, task: &mut Task) -> Result<bool> {
    let Some(excess) = excess_of(scope, workflow, task)? else { return Ok(false) };
    let (limit, was_confirmed) = (excess.key(), task.state == TaskState::Confirmed);
    task.progress.refused = Some(excess);
    tasks::cancel(scope, task, (None, None), TaskStep::Refused { limit })?;
    // The owner may have approved it, and a customer has nobody else to turn to.
    if was_confirmed || !task.address.group {
        alerts::raise(scope, About::Task(task), "refused", Cause::TaskRefused { limit: limit.to_owned() })?;
    }
    Ok(true)
}

pub fn needs_the_owner(scope: &Scope, workflow: &Workflow, task: &Task) -> Result<bool> {
    // One from a restored copy may have been confirmed and run since that was made.
    let is_restored = Some(task.id.0) <= scope.store.mark(Mark::RestoredTask)?;
    let is_unchecked = task.progress.lookup.as_ref().is_some_and(|finding| finding.status != LookupStatus::Found);
    let is_further = task.part > 0 || task.progress.runs > 0;
    let is_in_doubt = is_restored || is_unchecked || !task.progress.disputed_by.is_empty();
    if workflow.approval == Approval::Owner || !task.address.group || is_in_doubt || is_further {
        return Ok(true);
    }
    let Some((rules, amount)) = workflow.amount.as_ref().zip(workflow.amount_in(&task.fields)) else {
        return Ok(false);
    };
    Ok(rules.approve_above.is_some_and(|limit| amount > limit)
        || task.is_above_what_was_paid()
        || scope.store.siblings_of(workflow, task)?.iter().any(|other| other.state >= TaskState::Confirmed))
}

pub fn ask_the_owner(scope: &Scope, task: &Task) -> Result<()> {
    let version = task.version();
    alerts::raise(scope, About::Task(task), version, Cause::TaskConfirmed { version })
}
