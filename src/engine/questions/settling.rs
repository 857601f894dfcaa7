//! The ways in which an item ends: the owner answers it, dismisses it, or writes in its chat.

use anyhow::{Result, bail, ensure};
use jiff::Timestamp;

use crate::domain::cause::Cause;
use crate::domain::codes;
use crate::domain::courtesy::is_only_courtesy;
use crate::domain::history::{Author, Record};
use crate::domain::ids::{ChatId, QuestionId};
use crate::domain::intent::Intent;
use crate::domain::ledger::{Entry, Grounds};
use crate::domain::lifecycle::{Actor, Outcome};
use crate::domain::message::{Kind, Message, Side};
use crate::domain::policy::Mode;
use crate::domain::question::{LONGEST_NOTE, Matter, Question, QuestionStatus};
use crate::domain::text::fold;
use crate::domain::turn::{Errand, Turn, Writer};
use crate::engine::alerts::{self, About};
use crate::engine::journal;
use crate::engine::scope::Scope;

/// Begins the turn in which the agent words the owner's answer.
pub fn answer(scope: &Scope, id: QuestionId, text: &str) -> Result<Turn> {
    let (store, question, text) = (scope.store, still_open(scope, id)?, text.trim());
    let party = scope.config.party(&question.party)?;
    ensure!(!text.is_empty(), "the answer is empty");
    ensure!(text.chars().count() <= LONGEST_NOTE, "an answer has at most {LONGEST_NOTE} characters");
    ensure!(party.addresses.contains(&question.address), "the chat of question {id} is no longer listed");
    ensure!(party.mode != Mode::ReadOnly, "`{}` is in read-only mode, in which nothing is sent", party.id);
    check_words(scope, &question, text)?;
    let chat = store.chat(&question.address)?;
    let request_id = format!("answer-{}-{}", question.code, store.turns_of_question(id)?.len());
    close(scope, question.clone(), QuestionStatus::Answered)?;
    let mut turn =
        store.begin_turn(&chat, question.sender.as_deref(), party.mode, Some((&request_id, None)), scope.now())?;
    turn.progress.errand = Some(Errand::Answer);
    store.save_turn(&turn)?;
    store.link_turn(id, turn.id, None)?;
    let note = Message::new(request_id, Side::Out, Kind::Note, codes::mask(text).into_owned(), scope.now());
    store.put_in_turn(store.add_message(&chat, &note, Author::Owner, None)?, turn.id)?;
    Ok(turn)
}

/// What is typed in a hurry must not hand over a verification code, or the answer to someone else.
fn check_words(scope: &Scope, question: &Question, text: &str) -> Result<()> {
    let is_about_a_code =
        |record: &Record| record.classification.is_some_and(|found| found.intent == Intent::VerificationCode);
    let asks_for_a_code = scope.store.messages_of_question(question.id)?.iter().any(is_about_a_code);
    ensure!(
        !asks_for_a_code || codes::unexplained(text).is_empty(),
        "they asked for a verification code, and that looks like one, so nothing is sent"
    );
    let typed = fold(text).to_uppercase();
    let other = scope.store.codes_in_use()?.into_iter().find(|code| *code != question.code && typed.contains(code));
    other.map_or(Ok(()), |code| bail!("the answer holds the code {code} too; send one answer in each message"))
}

pub fn dismiss(scope: &Scope, id: QuestionId) -> Result<()> {
    close(scope, still_open(scope, id)?, QuestionStatus::Dismissed)
}

/// Words of the owner's from `at` answer nothing that was said since. `None` for a time that is only estimated.
pub fn take_owners_message(scope: &Scope, chat: ChatId, at: Option<Timestamp>) -> Result<()> {
    let mut answered =
        scope.store.open_questions_in(chat)?.into_iter().filter(|open| at.is_none_or(|at| open.asked_at <= at));
    answered.try_for_each(|question| close(scope, question, QuestionStatus::OwnerWrote))
}

/// The owner's `send` or `edit` has gone. It answers only what was open when they wrote it, and an edit in a
/// group only the member whom its draft was for.
pub fn take_owners_reply(scope: &Scope, turn: &Turn) -> Result<()> {
    let is_a_send = turn.request_id.is_some() && turn.progress.errand.is_none();
    let attempted_at = scope.store.attempts_of(turn.id)?.first().map(|attempt| attempt.at).filter(|_| !is_a_send);
    let written_at = attempted_at.unwrap_or(turn.created_at);
    // An earlier answer that is still held would now contradict what the owner has said since.
    for mut earlier in scope.store.unsettled_in(turn.chat)? {
        let is_an_answer = earlier.progress.errand == Some(Errand::Answer);
        if is_a_send && is_an_answer && earlier.id < turn.id && earlier.is_open() && !earlier.is_attempted() {
            journal::apply(scope, &mut earlier, |earlier| {
                earlier.close(Outcome::AnsweredByOwner, Actor::Manual, None)
            })?;
        }
    }
    let mut open = scope.store.open_questions_in(turn.chat)?;
    open.retain(|open| open.asked_at.max(open.opened_at) <= written_at && (is_a_send || open.sender == turn.sender));
    open.into_iter().try_for_each(|question| close(scope, question, QuestionStatus::OwnerWrote))
}

fn still_open(scope: &Scope, id: QuestionId) -> Result<Question> {
    let question = scope.store.question(id)?;
    ensure!(question.is_open(), "question {id} is no longer open ({})", question.status);
    Ok(question)
}

/// "I will ask him" is no longer true, so a reply that says no more than that stays unsent. So does an earlier
/// answer that was blocked.
fn close(scope: &Scope, question: Question, status: QuestionStatus) -> Result<()> {
    let (store, id, chat) = (scope.store, question.id, question.chat);
    for (turn, through) in store.turns_of_question(id)? {
        let mut turn = store.turn(turn)?;
        let said = store.messages_of(turn.id)?;
        let has_more = said.iter().any(|record| Some(record.id) > through && !is_only_courtesy(&record.message));
        let is_moot = match turn.progress.errand {
            Some(Errand::Answer) => turn.reason().is_some(),
            _ if turn.writer() == Some(Writer::Owner) => false,
            // Without notes, its agent is about to ask the same again.
            _ => turn.is_only_about_its_question() || question.matter == Matter::Question && turn.notes.is_none(),
        };
        if is_moot && turn.outcome().is_none() && !turn.is_attempted() && !has_more {
            let why = Some(Grounds::Why("its question is settled"));
            journal::apply(scope, &mut turn, |turn| turn.close(Outcome::Dismissed, Actor::Manual, why))?;
        }
    }
    store.save_question(&Question { status, ..question })?;
    scope.record(Some(chat), Actor::Manual, &Entry::Question { question: id, status, kind: None })
}

pub fn remind_of_old_questions(scope: &Scope) -> Result<()> {
    let store = scope.store;
    for question in store.questions_to_remind_of(scope.now() - scope.config.questions.remind_after.0)? {
        let Some((first, _)) = store.turns_of_question(question.id)?.first().copied() else { continue };
        store.write(|| {
            store.set_reminded(question.id)?;
            alerts::raise(scope, About::Turn(&store.turn(first)?), question.id, Cause::StillOwed)
        })?;
    }
    Ok(())
}
