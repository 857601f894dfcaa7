//! Words after a confirmation, which hold the task until the owner has seen them.

use anyhow::Result;

use super::decisions::{decision_in, near_miss_in, prompted};
use super::second_thoughts::{follows_talk_of, is_idle, says_something_of};
use super::tasks;
use crate::domain::cause::Cause;
use crate::domain::history::Record;
use crate::domain::ids::{ChatId, MessageId, TaskId};
use crate::domain::ledger::TaskStep;
use crate::domain::lifecycle::Actor;
use crate::domain::policy::{Party, without_mentions};
use crate::domain::task::cues::{corrects, says_to_stop};
use crate::domain::task::decision::Wish;
use crate::domain::task::events::Happened;
use crate::domain::task::senders::is_same_sender;
use crate::domain::task::tokens::{codes_in, is_a_code, numbers_in};
use crate::domain::task::{Task, TaskState};
use crate::engine::alerts::{self, About};
use crate::engine::scope::Scope;

/// Takes a stored message of theirs as it comes, in any mode. Gives whether it holds a task, or may.
pub fn weigh(scope: &Scope, party: &Party, chat: ChatId, id: MessageId) -> Result<bool> {
    weigh_for(scope, party, chat, id, None)
}

/// The same for `only` one task, if that is given.
pub fn weigh_for(scope: &Scope, party: &Party, chat: ChatId, id: MessageId, only: Option<TaskId>) -> Result<bool> {
    let Some(workflow) = scope.config.workflow_of(&party.id) else { return Ok(false) };
    let is_said = |record: &Record| record.message.kind.is_spoken() && !record.message.history;
    let Some(record) = scope.store.message(id)?.filter(is_said) else { return Ok(false) };
    let (message, sender) = (&record.message, record.message.sender.as_deref());
    let (decision, near_miss) = (decision_in(scope, party, message), near_miss_in(scope, party, message));
    let answers_a_prompt = near_miss == Some(Wish::Confirm) && !prompted(scope, party, chat, sender)?.is_empty();
    if answers_a_prompt || decision.as_ref().is_some_and(|decision| decision.wish == Wish::Confirm) {
        return Ok(false);
    }
    let text = without_mentions(&message.text, &party.mention);
    let quoted = format!("{text}\n{}", message.quote.as_deref().unwrap_or_default());
    let (stops, named) =
        (says_to_stop(&text) || near_miss == Some(Wish::Cancel), scope.store.tasks_named_in(workflow, &quoted)?);
    let mut open = scope.store.open_tasks()?;
    open.retain(|task| task.chat == chat);
    let may_be_of_another = !codes_in(&text).is_empty()
        || !numbers_in(&text).is_empty()
        || open.iter().any(|task| task.state != TaskState::Confirmed && task.is_by(sender));
    let mut matters = false;
    for mut task in open.into_iter().filter(|task| only.is_none_or(|id| id == task.id)) {
        let is_theirs = task.is_by(sender) || is_same_sender(task.confirmer.as_deref(), sender);
        let is_named = || workflow.is_named_in(&quoted, &task);
        let objects = || match &decision {
            Some(cancellation) => {
                !workflow.is_approver(sender) && cancellation.tasks.iter().any(|(id, _)| *id == task.id)
            }
            None if stops => is_named(),
            None => {
                !is_idle(scope, party, message)
                    && says_something_of(workflow, &task, &text, party.is_addressed_by(&message.text))
            }
        };
        if party.group && !is_theirs && objects() {
            dispute(scope, &mut task, &record)?;
            matters = true;
            continue;
        }
        if task.state != TaskState::Confirmed {
            continue;
        }
        let has_a_code = workflow.names_in(&task.fields).into_iter().any(is_a_code);
        let is_certain = match &decision {
            _ if !is_theirs && !workflow.is_approver(sender) => continue,
            Some(cancellation) if cancellation.may_mean(task.id) => false,
            Some(_) => continue,
            // A correction will bring a new prompt, and holds the task only if it does not.
            None if is_named() => stops || !corrects(&text),
            // An approver speaks for everyone's tasks, so only of those that they name.
            None if !is_theirs => continue,
            None if stops && named.is_empty() => true,
            None if party.is_addressed_by(&message.text) => has_a_code && !may_be_of_another,
            None if named.is_empty() && follows_talk_of(scope, party, &task, &record)? => {
                has_a_code && !may_be_of_another
            }
            None => continue,
        };
        matters = true;
        if is_certain {
            hold(scope, &mut task, &record)?;
        } else if !task.progress.unweighed.contains(&id) {
            task.progress.unweighed.push(id);
            scope.store.save_task(&task)?;
        }
    }
    // It is too late to hold these, and whoever has them in hand should know.
    let is_under_way = |task: &&Task| matches!(task.state, TaskState::Executing | TaskState::NeedManual);
    for task in named.iter().filter(is_under_way).filter(|task| task.chat == chat && workflow.may_decide(sender, task))
    {
        if only.is_none() && (stops || decision.is_some()) {
            remark(scope, task, sender.unwrap_or(&party.id), id)?;
        }
    }
    Ok(matters)
}

/// A colleague cannot cancel a task, but their words put it before the owner.
fn dispute(scope: &Scope, task: &mut Task, record: &Record) -> Result<()> {
    let is_new = !task.progress.disputed_by.contains(&record.id);
    task.progress.disputed_by.extend(is_new.then_some(record.id));
    if task.state == TaskState::Confirmed {
        return hold(scope, task, record);
    }
    if is_new {
        task.progress.early_approval = None;
        tasks::record(scope, task, (record.message.sender.as_deref(), Some(record.id)), Happened::Remarked)?;
    }
    scope.store.save_task(task)
}

/// Its approval is void, and so is any id or code that the owner has for it.
pub fn hold(scope: &Scope, task: &mut Task, record: &Record) -> Result<()> {
    task.progress.unweighed.retain(|id| *id != record.id);
    if task.progress.held_by.contains(&record.id) {
        return scope.store.save_task(task);
    }
    tasks::withdraw_approval(task);
    task.progress.held_by.push(record.id);
    task.progress.holds += 1;
    let by = record.message.sender.as_deref().unwrap_or(&task.party);
    tasks::record(scope, task, (Some(by), Some(record.id)), Happened::Held)?;
    scope.store.note_task(task, Actor::Machine, Some(TaskStep::Held { held_by: record.id }), scope.now())?;
    let version = task.version();
    alerts::raise(scope, About::Task(task), version, Cause::TaskHeld { version })
}

/// Shows the owner words about a task that they change nothing in.
pub fn remark(scope: &Scope, task: &Task, by: &str, message: MessageId) -> Result<()> {
    tasks::record(scope, task, (Some(by), Some(message)), Happened::Remarked)?;
    alerts::raise(scope, About::Task(task), format!("remark-{message}"), Cause::TaskRemarkedOn)
}

/// Words whose turn has ended without showing them to be about another task hold this one.
pub fn weigh_the_rest(scope: &Scope, task: &mut Task) -> Result<()> {
    for id in task.progress.unweighed.clone() {
        let Some(record) = scope.store.message(id)? else { continue };
        let turn = record.turn.map(|turn| scope.store.turn(turn)).transpose()?;
        if !turn.is_some_and(|turn| turn.is_undecided()) {
            scope.store.write(|| hold(scope, task, &record))?;
        }
    }
    Ok(())
}
