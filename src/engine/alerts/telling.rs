//! The whole story of an event, for the owner's own chats. It is put together when it is pushed, since a stored alert
//! holds no names and no messages.

use anyhow::Result;

use super::events::{is_moot, is_owed, item_of};
use crate::domain::cause::Cause;
use crate::domain::history::{Author, Record, merge};
use crate::domain::ids::AlertId;
use crate::domain::policy::Mode;
use crate::domain::question::{Matter, Question};
use crate::domain::turn::Turn;
use crate::engine::scope::Scope;
use crate::store::Alert;
use crate::wording::story::{self, Subject};
use crate::wording::{alerts, questions};

/// How far back to look for what was marked read outside any turn.
const LATEST_MESSAGES: usize = 5;

pub fn tell(scope: &Scope, (id, alert): (AlertId, &Alert), joined: &[(AlertId, Alert)]) -> Result<String> {
    let language = scope.config.language;
    if let Cause::Answer(answer) = &alert.cause {
        return super::answers::story(scope, answer);
    }
    let turn = alert.turn.map(|turn| scope.store.turn(turn)).transpose()?;
    let item = item_of(scope, alert)?;
    let mut lines = subject(scope, alert, turn.as_ref(), item.as_ref())?;
    // `status` lists what a restore has stopped.
    let others = joined.iter().filter(|_| item.is_some()).map(|(id, alert)| (*id, alert));
    let all = [(id, alert)].into_iter().chain(others);
    let (owed, rest): (Vec<_>, Vec<_>) = all.partition(|(_, alert)| item.is_some() && is_owed(&alert.cause));
    if let Some((item, turn)) = item.as_ref().zip(turn.as_ref()) {
        let causes: Vec<&Cause> = owed.iter().map(|(_, alert)| &alert.cause).collect();
        lines.extend(about_item(scope, item, turn, &causes));
        let has_draft = rest.iter().any(|(_, alert)| alert.cause.approval_of().is_some());
        let will_be_held = item.is_open() && !owed.is_empty() && !has_draft && is_line_held(scope, item, turn);
        lines.extend(will_be_held.then(|| story::line_is_held(language)));
    }
    for (id, alert) in rest {
        if !is_moot(scope, alert)? {
            lines.extend(about_cause(scope, id, alert)?);
        }
    }
    Ok(lines.join("\n"))
}

/// Who it is about, and what they wrote or asked for.
fn subject(scope: &Scope, alert: &Alert, turn: Option<&Turn>, item: Option<&Question>) -> Result<Vec<String>> {
    let Scope { store, config, .. } = scope;
    let Some(person) = alert.person.as_deref() else { return Ok(Vec::new()) };
    let (language, name) = (config.language, config.party(person).map_or(person, |party| &party.name));
    if let Some(task) = alert.task.map(|task| store.task(task)).transpose()? {
        let workflow = config.workflows.iter().find(|workflow| workflow.id == task.workflow);
        let others = workflow.map(|workflow| store.siblings_of(workflow, &task)).transpose()?.unwrap_or_default();
        let around = story::around_task(language, &task, &others, &store.task_events(task.id)?);
        let who = story::who(language, name, &task.address.channel);
        return Ok([vec![who], story::task(language, &task, workflow), around].concat());
    }
    let messages = match (turn, item) {
        (Some(turn), Some(item)) if is_owed(&alert.cause) || !turn.answers_messages() => {
            store.messages_of_question(item.id)?
        }
        (Some(turn), _) => store.messages_of(turn.id)?,
        (None, _) if matches!(alert.cause, Cause::NothingForTheAgent) => unanswered(scope, person)?,
        (None, _) => Vec::new(),
    };
    let who = turn.map_or_else(|| name.to_owned(), |turn| story::who(language, name, &turn.address.channel));
    Ok([vec![who], story::quote(language, &messages)].concat())
}

fn unanswered(scope: &Scope, person: &str) -> Result<Vec<Record>> {
    let mut latest = merge(scope.store.history(person, LATEST_MESSAGES)?);
    latest.retain(|record| record.message.kind.is_spoken());
    let answered = latest.iter().rposition(|record| record.author != Author::Them || record.turn.is_some());
    Ok(latest.split_off(answered.map_or(0, |last| last + 1)))
}

fn about_item(scope: &Scope, item: &Question, turn: &Turn, causes: &[&Cause]) -> Vec<String> {
    let language = scope.config.language;
    let is_plain = |cause: &Cause| matches!(cause, Cause::Owed(_) | Cause::Urgent { .. } | Cause::StillOwed);
    let particular = causes.iter().filter(|cause| !is_plain(cause));
    let mut lines: Vec<String> =
        particular.map(|cause| story::why(language, &alerts::cause(language, cause))).collect();
    lines.dedup();
    if lines.is_empty() && (item.is_open() || !causes.is_empty()) || item.text.is_some() {
        lines.extend(story::item(language, item, &turn.progress));
    }
    if causes.iter().any(|cause| matches!(cause, Cause::StillOwed)) {
        lines.push(story::waited(language, scope.now().duration_since(item.opened_at)));
    }
    if !causes.is_empty() {
        lines.extend(story::next_step(language, &Cause::Owed(item.matter), Subject::default()));
    }
    lines.extend(item.is_open().then(|| questions::how_to_answer(language, &item.code)));
    lines
}

/// Whether the line for distress is yet to come, and will wait for the owner's approval.
fn is_line_held(scope: &Scope, item: &Question, turn: &Turn) -> bool {
    let has_input_box = scope.config.abilities(&turn.address.channel).input_box;
    item.matter == Matter::Distress
        && turn.is_open()
        && (turn.mode == Mode::Review || turn.mode == Mode::Paste && !has_input_box)
        && scope.config.questions.line_for(Matter::Distress, "").is_some()
}

fn about_cause(scope: &Scope, id: AlertId, alert: &Alert) -> Result<Vec<String>> {
    let language = scope.config.language;
    let why = story::why(language, &alerts::cause(language, &alert.cause));
    let code = scope.store.code_of(id)?.map(|code| code.code);
    Ok(match (&alert.cause, alert.turn, code) {
        (Cause::DraftHeld { .. }, Some(turn), Some(code)) => {
            vec![why, story::approve_draft(language, scope.store.turn(turn)?.draft_text(), &code)]
        }
        (Cause::TaskConfirmed { .. }, _, Some(code)) => vec![story::approve_task(language, &code)],
        (Cause::TaskHeld { .. }, _, Some(code)) => vec![why, story::approve_task(language, &code)],
        (cause, turn, code) => {
            let subject = Subject { person: alert.person.as_deref(), turn, task: alert.task };
            let mend = code.map(|code| story::mend_draft(language, &code));
            [Some(why), story::next_step(language, cause, subject), mend].into_iter().flatten().collect()
        }
    })
}
