//! The owner's verdicts on a task.

use anyhow::{Result, bail, ensure};

use super::authority::excess_of;
use super::tasks::{self, BY_OWNER, Source};
use super::telling::{home_of, report_to_group};
use crate::domain::codes;
use crate::domain::ids::TaskId;
use crate::domain::ledger::TaskStep;
use crate::domain::lifecycle::Actor;
use crate::domain::question::LONGEST_NOTE;
use crate::domain::task::events::Happened;
use crate::domain::task::{Task, TaskState};
use crate::engine::protocol::Verdict;
use crate::engine::scope::Scope;

pub fn decide_task(scope: &Scope, id: TaskId, verdict: Verdict, note: Option<&str>) -> Result<Task> {
    let mut task = scope.store.task(id)?;
    let (state, owner) = (task.state, (Some(scope.config.identity.owner.as_str()), None));
    let has_run = matches!(state, TaskState::NeedManual | TaskState::ExecuteFailed);
    ensure!(
        has_run || matches!(verdict, Verdict::Approve { .. } | Verdict::Cancel),
        "task {id} is {state}; only one that failed or needs a person can be resolved"
    );
    let note = note.map(str::trim).filter(|note| !note.is_empty());
    ensure!(
        note.is_none_or(|note| note.chars().count() <= LONGEST_NOTE),
        "a note has at most {LONGEST_NOTE} characters"
    );
    let note = note.map(|note| codes::mask(note).into_owned());
    if matches!(verdict, Verdict::Retry | Verdict::Executed)
        && let Some(other) = scope.store.holder_of_key(&task)?
    {
        bail!("task {id} has been asked for again as task {other}; settle that one first");
    }
    if matches!(verdict, Verdict::Retry | Verdict::Approve { .. }) {
        check_against_the_config(scope, &task, verdict)?;
    }
    if has_run || note.is_some() {
        take_resolution(scope, &mut task, owner, note)?;
    }
    match verdict {
        Verdict::Approve { version } => {
            ensure!(task.awaits_approval(), "task {id} is {state} and does not wait for approval");
            ensure!(
                version == task.version() || !task.is_held(),
                "task {id} is held by what was said after its confirmation; `tasks show {id}` has the words and its new id"
            );
            ensure!(
                version == task.version(),
                "the values of task {id} have changed; `tasks` shows them under a new id"
            );
            tasks::grant_approval(scope, &mut task, None)?;
            scope.store.note_task(&task, Actor::Manual, Some(TaskStep::Approval { approved: true }), scope.now())?;
        }
        Verdict::Retry => {
            // After a certain failure, a server that remembers the key would only repeat its refusal.
            task.progress.idempotency_key.take_if(|_| state == TaskState::ExecuteFailed);
            tasks::grant_approval(scope, &mut task, None)?;
            tasks::step(scope, &mut task, TaskState::Confirmed, Actor::Manual, Some(BY_OWNER))?;
        }
        Verdict::Cancel => tasks::cancel(scope, &mut task, owner, BY_OWNER)?,
        Verdict::Executed => tasks::step(scope, &mut task, TaskState::Executed, Actor::Manual, Some(BY_OWNER))?,
        Verdict::Failed => {
            task.progress.resolved = true;
            tasks::step(scope, &mut task, TaskState::ExecuteFailed, Actor::Manual, Some(BY_OWNER))?;
        }
    }
    if task.state != TaskState::Confirmed {
        report_to_group(scope, &task)?;
    }
    Ok(task)
}

/// So that the owner does not hear "approved" of what cannot run. A limit is for the run to enforce.
fn check_against_the_config(scope: &Scope, task: &Task, verdict: Verdict) -> Result<()> {
    let (id, Some((_, workflow))) = (task.id, home_of(scope, task)) else { return Ok(()) };
    if let Some(field) =
        workflow.missing(&task.fields).first().filter(|_| task.awaits_approval() && !task.fields.is_empty())
    {
        bail!("task {id} has no value for `{}`, which its requester is asked for", field.name);
    }
    match excess_of(scope, workflow, task)?.filter(|_| matches!(verdict, Verdict::Retry)) {
        Some(excess) => bail!("task {id} would go past the workflow's `{}`", excess.key()),
        None => Ok(()),
    }
}

/// Someone says what became of it. The caller takes the step.
pub fn take_resolution(scope: &Scope, task: &mut Task, source: Source, note: Option<String>) -> Result<()> {
    (task.progress.message, task.progress.resolved) = (None, false);
    task.progress.note = note.clone().or(task.progress.note.take());
    // Words from a chat stay in their message, where a recall or a mask reaches them.
    tasks::record(scope, task, source, Happened::Resolved { note: note.filter(|_| source.1.is_none()) })?;
    // Nobody must be asked to do by hand what has since been settled.
    let mut hand_overs = scope.store.unsettled_turns()?;
    hand_overs.retain(|turn| turn.progress.task == Some(task.id) && turn.party != task.party);
    hand_overs.into_iter().try_for_each(|turn| tasks::dismiss_unless_attempted(scope, turn))
}
