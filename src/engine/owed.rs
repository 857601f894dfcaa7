//! Opening an item for the owner. Every commit of a turn passes here, so that no step can leave one out.

use anyhow::Result;
use jiff::SignedDuration;

use super::alerts::{self, About};
use super::scope::Scope;
use crate::domain::cause::Cause;
use crate::domain::codes;
use crate::domain::ids::MessageId;
use crate::domain::intent::{Intent, Need, need, reads_as};
use crate::domain::ledger::Entry;
use crate::domain::lifecycle::{Actor, Outcome};
use crate::domain::promise;
use crate::domain::question::{LONGEST_NOTE, Matter, Question, QuestionStatus};
use crate::domain::text::shorten;
use crate::domain::turn::{Draft, Errand, Turn, Writer};

/// Urgent messages of one turn that are further apart than this are two events.
const ONE_EVENT: SignedDuration = SignedDuration::from_mins(10);

pub fn cause_of_urgent(message: MessageId, intent: Intent) -> Cause {
    if intent == Intent::Money { Cause::Owed(Matter::Money) } else { Cause::Urgent { message, intent } }
}

/// Tells the owner, unless they know of all this already: one event is one alert.
pub fn take(scope: &Scope, turn: &Turn, matter: Matter, cause: Cause) -> Result<()> {
    let (store, messages) = (scope.store, scope.store.messages_of(turn.id)?);
    let parts = messages.iter().map(|record| {
        (reads_as(&record.message), record.classification.map_or(Intent::Other, |classification| classification.intent))
    });
    // A 嗯嗯 after the owner's own reply is owed nothing.
    if matches!(cause, Cause::AfterTakeover)
        && turn.answers_messages()
        && need(&parts.collect::<Vec<_>>()) == Need::Nothing
    {
        return Ok(());
    }
    let linked = store.question_of(turn.id)?;
    let mut question = linked.clone().map_or_else(|| question_for(scope, turn, matter), Ok)?;
    let newest = messages.last();
    let has_more = store.link_turn(question.id, turn.id, newest.map(|record| record.id))?;
    let asked_at = newest.map_or(question.asked_at, |record| record.message.at);
    let is_news = match &linked {
        None => true,
        Some(known) if matter < known.matter => true,
        Some(known) if !known.is_open() => has_more || turn.progress.errand == Some(Errand::Answer),
        Some(known) if matches!(cause, Cause::Urgent { .. }) => {
            has_more && (matter != known.matter || asked_at > known.asked_at + ONE_EVENT)
        }
        Some(_) => has_more && !matter.is_escalation(),
    };
    if !is_news && !question.is_open() {
        return Ok(());
    }
    question.matter = if question.is_open() { question.matter.min(matter) } else { matter };
    question.text = text_for(scope, turn, question.matter)?.or(question.text);
    (question.asked_at, question.status) = (asked_at, QuestionStatus::Open);
    store.save_question(&question)?;
    if !is_news {
        return Ok(());
    }
    record(scope, turn, &question, Some(matter))?;
    alerts::raise(scope, About::Turn(turn), format!("{matter}:{:?}", newest.map(|record| record.id.0)), cause)
}

/// What the owner reads beside the messages: the promise, or else the best of the agent's notes.
fn text_for(scope: &Scope, turn: &Turn, matter: Matter) -> Result<Option<String>> {
    let notes = turn.notes.as_ref();
    let texts = match turn.progress.errand {
        _ if matter == Matter::Promise => vec![has_spoken(turn).then(|| turn.draft_text().to_owned())],
        Some(Errand::FollowUp(id)) => {
            vec![notes.and_then(|notes| notes.question.clone()), Some(scope.store.follow_up(id)?.about)]
        }
        // A summary is no reason to lose the question that was first asked.
        Some(_) => vec![notes.and_then(|notes| notes.question.clone())],
        None => notes.map(|notes| vec![notes.question.clone(), notes.summary.clone()]).unwrap_or_default(),
    };
    let text = texts.into_iter().flatten().find(|text| !text.trim().is_empty());
    Ok(text.map(|text| shorten(&codes::mask(text.trim()), LONGEST_NOTE)))
}

fn has_spoken(turn: &Turn) -> bool {
    turn.is_attempted() || turn.outcome() == Some(Outcome::Pasted)
}

fn record(scope: &Scope, turn: &Turn, question: &Question, kind: Option<Matter>) -> Result<()> {
    let entry = Entry::Question { question: question.id, status: question.status, kind };
    scope.store.add_entry(Some(turn.id), Some(turn.chat), Actor::Machine, &entry, scope.now())
}

fn question_for(scope: &Scope, turn: &Turn, matter: Matter) -> Result<Question> {
    let joins = |open: &Question| matter.is_escalation() && open.matter.is_escalation() && open.sender == turn.sender;
    match scope.store.open_questions_in(turn.chat)?.into_iter().find(joins) {
        Some(open) => Ok(open),
        None => scope.store.add_question(turn, matter, &scope.store.new_code(scope.random())?, scope.now()),
    }
}

/// What follows from a step that has just been recorded.
pub fn take_step(scope: &Scope, turn: &Turn, step: &Entry) -> Result<()> {
    match step {
        // From the attempt on, the other side may have our word.
        Entry::Attempt { .. } | Entry::Closed { outcome: Outcome::Pasted, .. }
            if turn.writer() == Some(Writer::Agent)
                && promise::needs_an_item(turn.draft_text(), kept_by(turn, step)) =>
        {
            take(scope, turn, Matter::Promise, Cause::Owed(Matter::Promise))
        }
        Entry::Retried | Entry::Loaded(_) if turn.progress.errand == Some(Errand::Answer) => {
            take_unblocking(scope, turn)
        }
        _ => Ok(()),
    }
}

/// An answer that is blocked has reached nobody. The block's own alert says so.
pub fn take_blocking(scope: &Scope, turn: &Turn) -> Result<()> {
    if turn.progress.errand != Some(Errand::Answer) || turn.is_attempted() {
        return Ok(());
    }
    turn_over(scope, turn, QuestionStatus::Answered, QuestionStatus::Open)
}

/// The owner has set a blocked answer going again. What has joined its item since has had no answer.
fn take_unblocking(scope: &Scope, turn: &Turn) -> Result<()> {
    let Some(question) = scope.store.question_of(turn.id)?.filter(Question::is_open) else { return Ok(()) };
    let steps = scope.store.ledger_of(turn.id)?;
    let was_blocked =
        steps.iter().rev().filter(|row| row.step != "question").nth(1).is_some_and(|row| row.step == "blocked");
    let is_latest = scope.store.turns_of_question(question.id)?.last().is_some_and(|last| last.0 == turn.id);
    if was_blocked && is_latest {
        turn_over(scope, turn, QuestionStatus::Open, QuestionStatus::Answered)
    } else {
        Ok(())
    }
}

fn turn_over(scope: &Scope, turn: &Turn, from: QuestionStatus, to: QuestionStatus) -> Result<()> {
    let Some(question) = scope.store.question_of(turn.id)?.filter(|question| question.status == from) else {
        return Ok(());
    };
    let question = Question { status: to, ..question };
    scope.store.save_question(&question)?;
    record(scope, turn, &question, question.is_open().then_some(question.matter))
}

/// A plan is set once its reply has gone, which a pasted one may never do.
fn kept_by(turn: &Turn, step: &Entry) -> promise::Kept {
    let plan = turn.notes.as_ref().and_then(|notes| notes.follow_up.as_ref());
    promise::Kept {
        by_a_follow_up: matches!(step, Entry::Attempt { .. }) && plan.is_some_and(|plan| !plan.at.trim().is_empty()),
        by_the_owners_answer: turn.progress.errand == Some(Errand::Answer),
    }
}

/// What follows from a turn's closing, once its alerts have been taken.
pub fn take_closing(scope: &Scope, turn: &Turn, outcome: Outcome) -> Result<()> {
    use Outcome::*;
    match (turn.progress.errand, outcome) {
        (None, Escalated) => hold_the_line(scope, turn),
        (Some(Errand::Answer), Skipped | Rejected | Dismissed | Observed | DryRun | Unlisted | AnsweredByOwner) => {
            report_unsent_answer(scope, turn, outcome)
        }
        (Some(Errand::FollowUp(id)), Skipped | Observed | Unlisted | AnsweredByOwner)
            if outcome != Skipped || scope.store.follow_up(id)?.by_owner =>
        {
            let cause = Cause::FollowUpNotSent { follow_up: id, outcome: Some(outcome) };
            alerts::raise(scope, About::Turn(turn), id, cause)
        }
        _ => Ok(()),
    }
}

/// The item opens again, unless the owner has written in its chat.
fn report_unsent_answer(scope: &Scope, turn: &Turn, outcome: Outcome) -> Result<()> {
    let Some(question) = scope.store.question_of(turn.id)? else { return Ok(()) };
    // The owner knows of a blocked answer, and has now dropped it or settled its item.
    if outcome == Outcome::Dismissed && question.is_open() {
        return Ok(());
    }
    if outcome != Outcome::AnsweredByOwner {
        turn_over(scope, turn, QuestionStatus::Answered, QuestionStatus::Open)?;
    }
    alerts::raise(scope, About::Turn(turn), outcome, Cause::AnswerNotSent { outcome })
}

/// A request id begins one turn at most, so each of the two lines goes once for an item.
fn request_id_of_line(question: &Question) -> String {
    format!("{}-{}", if question.matter == Matter::Distress { "distress" } else { "holding" }, question.code)
}

fn hold_the_line(scope: &Scope, turn: &Turn) -> Result<()> {
    let Scope { store, config, .. } = scope;
    let Some(question) = store.question_of(turn.id)?.filter(Question::is_open) else { return Ok(()) };
    let request_id = request_id_of_line(&question);
    let said: String = store.messages_of(turn.id)?.into_iter().map(|record| record.message.text).collect();
    let Some(line) = config.questions.line_for(question.matter, &said) else { return Ok(()) };
    // While any item of theirs that had this line is open, they know it already.
    let is_distress = |item: &Question| item.matter == Matter::Distress;
    for open in store.open_questions_in(turn.chat)? {
        let is_alike = open.sender == question.sender && is_distress(&open) == is_distress(&question);
        if is_alike && store.turn_by_request(&request_id_of_line(&open))?.is_some() {
            return Ok(());
        }
    }
    let text = config.identity.fill(line);
    let (chat, draft) = (store.chat(&turn.address)?, Draft { text, writer: Writer::Holding });
    let mut holding =
        store.begin_turn(&chat, turn.sender.as_deref(), turn.mode, Some((&request_id, Some(draft))), scope.now())?;
    holding.progress.errand = Some(Errand::Holding);
    store.save_turn(&holding)?;
    store.link_turn(question.id, holding.id, None).map(drop)
}
