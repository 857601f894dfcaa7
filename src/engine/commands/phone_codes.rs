//! The owner's word, from the phone, on the draft, task or question that a code stands for.

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::dispatch::obey;
use crate::domain::ids::TaskId;
use crate::domain::phone::{Decision, PhoneAnswer, Usage};
use crate::domain::policy::Mode;
use crate::domain::question::{LONGEST_NOTE, Question};
use crate::domain::remote::Prompt;
use crate::domain::turn::{NEW_MESSAGE, Turn};
use crate::engine::protocol::{Command, Verdict};
use crate::engine::scope::Scope;
use crate::store::Code;
use crate::views::drafts::code_of_draft;

pub fn decide(scope: &Scope, code: &str, decision: &Decision, typed_at: Timestamp) -> Result<PhoneAnswer> {
    if let Decision::No(words) | Decision::Redo(words) | Decision::Answer(words) = decision
        && words.chars().count() > LONGEST_NOTE
    {
        return Ok(PhoneAnswer::TooLong(LONGEST_NOTE));
    }
    if let Some(question) = scope.store.question_by_code(code)? {
        return decide_question(scope, question, decision, typed_at);
    }
    let Some(code) = scope.store.code(code)? else { return Ok(PhoneAnswer::NoSuchCode) };
    let alert = scope.store.alert(code.alert)?;
    let answer = match alert.task {
        _ if code.used => PhoneAnswer::CodeUsed,
        Some(task) => decide_task(scope, task, code.version, decision)?,
        None => {
            let turn = scope.store.turn(alert.turn.context("that code is of nothing")?)?;
            decide_draft(scope, &turn, (&code, alert.at), decision)?
        }
    };
    if answer.is_done() {
        scope.store.use_code(&code.code)?;
    }
    Ok(answer)
}

/// The owner is not asked for words that could no longer be used.
pub fn ask_for_words(scope: &Scope, prompt: Prompt) -> Result<PhoneAnswer> {
    if let Some(asked) = scope.store.question_by_code(&prompt.code)? {
        return Ok(if asked.is_open() {
            PhoneAnswer::Prompt(prompt)
        } else {
            PhoneAnswer::QuestionClosed(asked.status)
        });
    }
    let Some(code) = scope.store.code(&prompt.code)? else { return Ok(PhoneAnswer::NoSuchCode) };
    let alert = scope.store.alert(code.alert)?;
    let turn = scope.store.turn(alert.turn.context("that code is of nothing")?)?;
    match code_of_draft(scope.store, &turn)? {
        _ if code.used => Ok(PhoneAnswer::CodeUsed),
        Some(current) if current == code.code => Ok(PhoneAnswer::Prompt(prompt)),
        _ => why_outdated(scope, &turn, alert.at),
    }
}

fn decide_question(scope: &Scope, asked: Question, decision: &Decision, typed_at: Timestamp) -> Result<PhoneAnswer> {
    let (question, person) = (asked.id, asked.party.clone());
    Ok(match decision {
        _ if !asked.is_open() => PhoneAnswer::QuestionClosed(asked.status),
        Decision::Ok | Decision::Edit(_) | Decision::Redo(_) => PhoneAnswer::Usage(Usage::Question),
        // What they have added since is something that the owner has not seen.
        Decision::Done | Decision::No(_) if has_grown_since(scope, &asked, typed_at)? => PhoneAnswer::QuestionGrew,
        Decision::Done | Decision::No(_) => {
            obey(scope, &Command::Dismiss { question }).map(|_| PhoneAnswer::Dismissed(question))?
        }
        Decision::Answer(_) if scope.config.party(&person)?.mode == Mode::ReadOnly => PhoneAnswer::ReadOnly(person),
        Decision::Answer(text) => {
            obey(scope, &Command::Answer { question, text: text.clone() })?;
            PhoneAnswer::Answered { paused: scope.store.is_paused(&person)?, person }
        }
    })
}

fn has_grown_since(scope: &Scope, question: &Question, time: Timestamp) -> Result<bool> {
    let messages = scope.store.messages_of_question(question.id)?;
    Ok(messages.iter().skip(1).any(|record| time < record.message.at && record.message.at <= scope.now()))
}

fn decide_task(scope: &Scope, task: TaskId, version: u32, decision: &Decision) -> Result<PhoneAnswer> {
    let (verdict, answer) = match decision {
        _ if !scope.store.task(task)?.awaits_approval_of(version) => return Ok(PhoneAnswer::TaskMovedOn(task)),
        Decision::Ok => (Verdict::Approve { version }, PhoneAnswer::TaskApproved(task)),
        Decision::No(_) => (Verdict::Cancel, PhoneAnswer::TaskCancelled(task)),
        Decision::Edit(_) | Decision::Redo(_) => return Ok(PhoneAnswer::TaskNotEditable),
        Decision::Done | Decision::Answer(_) => return Ok(PhoneAnswer::Usage(Usage::Task)),
    };
    obey(scope, &Command::Task { task, verdict }).map(|_| answer)
}

fn decide_draft(
    scope: &Scope,
    held: &Turn,
    (code, shown_at): (&Code, Timestamp),
    decision: &Decision,
) -> Result<PhoneAnswer> {
    let (turn, version) = (held.id, code.version);
    if code_of_draft(scope.store, held)?.is_none_or(|current| current != code.code) {
        return why_outdated(scope, held, shown_at);
    }
    let (order, answer) = match decision.clone() {
        Decision::Ok | Decision::Done | Decision::Answer(_) if held.has_a_blocked_draft() => {
            return Ok(PhoneAnswer::Usage(Usage::BlockedDraft));
        }
        Decision::Done | Decision::Answer(_) => return Ok(PhoneAnswer::Usage(Usage::Draft)),
        Decision::Redo(_) if !held.is_for_an_agent() => return Ok(PhoneAnswer::NotTheAgents),
        Decision::Ok => (Command::Approve { turn, version }, PhoneAnswer::Approved(turn)),
        Decision::No(reason) => (Command::Reject { turn, version, reason: Some(reason) }, PhoneAnswer::Rejected(turn)),
        Decision::Edit(text) => (Command::Edit { turn, version, text }, PhoneAnswer::Edited(turn)),
        Decision::Redo(text) => (Command::Redo { turn, version, text }, PhoneAnswer::Redoing(turn)),
    };
    obey(scope, &order).map(|_| answer)
}

fn why_outdated(scope: &Scope, turn: &Turn, shown_at: Timestamp) -> Result<PhoneAnswer> {
    let mut steps = scope.store.ledger_of(turn.id)?;
    steps.retain(|row| row.at.as_millisecond() >= shown_at.as_millisecond());
    Ok(if turn.outcome().is_some() || turn.is_attempted() {
        PhoneAnswer::DraftGone(turn.id)
    } else if steps.iter().any(|row| row.detail["stale"] == NEW_MESSAGE) {
        PhoneAnswer::WroteAgain(turn.id)
    } else if turn.is_open() || turn.has_a_blocked_draft() {
        PhoneAnswer::Rewritten(turn.id)
    } else {
        PhoneAnswer::DraftGone(turn.id)
    })
}

/// A blocked draft gets its code when the owner first asks to see it.
pub fn offer_blocked_drafts(scope: &Scope) -> Result<()> {
    for turn in scope.store.blocked_turns()?.iter().filter(|turn| turn.has_a_blocked_draft()) {
        if let Some(alert) = scope.store.latest_alert_of_draft(turn.id)?
            && scope.store.code_of(alert)?.is_none()
        {
            scope.store.add_code(alert, turn.draft_version(), scope.random())?;
        }
    }
    Ok(())
}
