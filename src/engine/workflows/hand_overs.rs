//! The reply of someone who was handed a task, which may close it.

use anyhow::Result;

use super::holds::remark;
use super::tasks;
use super::telling::{announce, report_to_group, wording};
use super::verdicts::take_resolution;
use crate::domain::amount::amounts_in;
use crate::domain::cause::Cause;
use crate::domain::history::Record;
use crate::domain::ids::MessageId;
use crate::domain::intent::{Intent, is_own_words};
use crate::domain::ledger::TaskStep;
use crate::domain::lifecycle::Actor;
use crate::domain::message::Side;
use crate::domain::policy::Party;
use crate::domain::question::LONGEST_NOTE;
use crate::domain::task::cues::{Report, report_in};
use crate::domain::task::events::Happened;
use crate::domain::task::tokens::{codes_in, numbers_in};
use crate::domain::task::{Task, TaskState, Workflow};
use crate::domain::text::shorten;
use crate::engine::alerts::{self, About};
use crate::engine::scope::Scope;

/// How many messages back the hand-over may be, for a reply that names no task.
const LOOK_BACK: usize = 3;

/// Gives whether the stored message `id` has been dealt with, and is no ordinary chat.
pub fn take_report(scope: &Scope, person: &Party, id: MessageId) -> Result<bool> {
    let handed = handed_to(scope, person)?;
    let is_said = |record: &Record| is_own_words(record.message.kind, &record.message.text);
    let Some(record) = scope.store.message(id)?.filter(|record| !handed.is_empty() && is_said(record)) else {
        return Ok(false);
    };
    let mut passages = passages(&record, &handed);
    let is_plain = !record.message.forgeable
        && !record.message.doubtful
        && record
            .classification
            .is_none_or(|found| !matches!(found.intent, Intent::Distress | Intent::VerificationCode));
    let text = &record.message.text;
    let names_another = !numbers_in(text).is_empty() || !codes_in(text).is_empty();
    if passages.is_empty() && !names_another && report_in(text).is_some() && follows_a_hand_over(scope, person)? {
        if let [(workflow, _), _, ..] = &handed[..] {
            let which =
                wording(scope, workflow, person).which_was_it(&handed.iter().map(|(_, task)| task).collect::<Vec<_>>());
            let ids = handed.iter().map(|(_, task)| task.id).collect();
            announce(scope, (person, &record.address), &format!("which-{id}"), which.into(), |turn| {
                turn.progress.tell_of(ids)
            })?;
            return Ok(true);
        }
        passages.push((vec![0], text.clone()));
    }
    let (mut closed, mut is_all_plain) = (Vec::new(), true);
    for (places, words) in &passages {
        for (workflow, task) in places.iter().filter_map(|place| handed.get(*place)) {
            let mut task = scope.store.task(task.id)?;
            match report_in(words).filter(|_| is_plain && task.state == TaskState::NeedManual) {
                Some(report) => {
                    close(scope, (person, workflow), &mut task, report, (id, words, places.len() == 1))?;
                    closed.push(wording(scope, workflow, person).standing(&task));
                }
                None => {
                    remark(scope, &task, &person.id, id)?;
                    is_all_plain = false;
                }
            }
        }
    }
    if !closed.is_empty() {
        announce(scope, (person, &record.address), &format!("closed-{id}"), closed.join("\n").into(), |_| {})?;
    }
    Ok(!closed.is_empty() && is_all_plain)
}

fn handed_to<'a>(scope: &Scope<'a>, person: &Party) -> Result<Vec<(&'a Workflow, Task)>> {
    let config = scope.config;
    if !config
        .executors
        .values()
        .flat_map(|all| all.values())
        .any(|executor| executor.hands_over_to() == Some(&person.id))
    {
        return Ok(Vec::new());
    }
    let handed = scope.store.tasks_in_states(&[TaskState::NeedManual])?.into_iter().filter_map(|task| {
        let workflow = config.workflows.iter().find(|workflow| workflow.id == task.workflow)?;
        let (_, executor) = config.executor_for(workflow, &task.fields)?;
        (task.progress.runs > 0 && executor.hands_over_to() == Some(&person.id)).then_some((workflow, task))
    });
    Ok(handed.collect())
}

/// The parts of a message, each from a clause that names tasks, with those tasks' places in `handed`.
fn passages(record: &Record, handed: &[(&Workflow, Task)]) -> Vec<(Vec<usize>, String)> {
    let named_in = |text: &str| -> Vec<usize> {
        (0..)
            .zip(handed)
            .filter(|(_, (workflow, task))| workflow.is_named_in(text, task))
            .map(|(place, _)| place)
            .collect()
    };
    let (mut passages, mut lead) = (Vec::<(Vec<usize>, String)>::new(), String::new());
    for clause in record.message.text.split_inclusive(['，', ',', '。', ';', '；', '\n']).take(LONGEST_NOTE) {
        let named = named_in(clause);
        match passages.last_mut() {
            None if named.is_empty() => lead += clause,
            Some((last, words))
                if named.iter().all(|place| last.contains(place))
                    && (!named.is_empty() || numbers_in(clause).is_empty()) =>
            {
                *words += clause
            }
            _ => passages.push((named, std::mem::take(&mut lead) + clause)),
        }
    }
    let quoted = record.message.quote.as_deref().map(named_in).filter(|named| passages.is_empty() && !named.is_empty());
    passages.extend(quoted.map(|named| (named, lead)));
    passages
}

/// Whether the last thing said on our side was about a task.
fn follows_a_hand_over(scope: &Scope, person: &Party) -> Result<bool> {
    let history = scope.store.history(&person.id, LOOK_BACK)?;
    let ours = history.iter().rfind(|record| record.message.side == Side::Out).and_then(|record| record.turn);
    Ok(ours.map(|turn| scope.store.turn(turn)).transpose()?.is_some_and(|turn| turn.progress.task.is_some()))
}

fn close(
    scope: &Scope,
    (person, workflow): (&Party, &Workflow),
    task: &mut Task,
    report: Report,
    (message, words, is_alone): (MessageId, &str, bool),
) -> Result<()> {
    let (source, is_done) = ((Some(person.id.as_str()), Some(message)), report == Report::Done);
    take_resolution(scope, task, source, Some(shorten(words.trim(), LONGEST_NOTE)))?;
    let sums: Vec<_> =
        amounts_in(words).into_iter().filter(|written| written.is_money).map(|written| written.amount).collect();
    // The statement has what was really paid out.
    if let ([Ok(paid)], Some(asked), Some(rules)) = (&sums[..], task.amount, &workflow.amount)
        && is_done
        && is_alone
        && *paid != asked
    {
        let change =
            Happened::Changed { field: rules.field.clone(), old: asked.to_string(), new: Some(paid.to_string()) };
        tasks::record(scope, task, source, change)?;
        task.fields.insert(rules.field.clone(), paid.to_string());
        task.amount = Some(*paid);
    }
    let next = if is_done { TaskState::Executed } else { TaskState::ExecuteFailed };
    tasks::step(scope, task, next, Actor::Manual, Some(TaskStep::Verdict { by: "person" }))?;
    alerts::raise(scope, About::Task(task), format!("closed-{message}"), Cause::TaskClosedByHand { is_done })?;
    report_to_group(scope, task)
}
