//! Opening an item for the owner. Every commit of a turn passes here, so that no step can leave one out.

use anyhow::Result;

use super::alerts::{self, About};
use super::scope::Scope;
use crate::domain::cause::Cause;
use crate::domain::intent::{Intent, Need, need, reads_as};
use crate::domain::ledger::Entry;
use crate::domain::lifecycle::{Actor, Outcome};
use crate::domain::promise;
use crate::domain::question::{LONGEST_NOTE, Matter, Question, QuestionStatus};
use crate::domain::text::shorten;
use crate::domain::turn::{Draft, Errand, Turn, Writer};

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
    let answer_fell_through = turn.progress.errand == Some(Errand::Answer) && !question.is_open();
    if !question.is_open() && !has_more && !answer_fell_through {
        return Ok(());
    }
    let is_news = match linked {
        Some(known) if known.is_open() => {
            matter < known.matter || has_more && (matter.is_urgent() || matter == Matter::Question)
        }
        _ => true,
    };
    let text = match matter {
        Matter::Promise if is_news => Some(turn.draft_text()),
        _ => turn.notes.as_ref().and_then(|notes| notes.question.as_deref()).filter(|text| !text.trim().is_empty()),
    };
    question.text = text.map(|text| shorten(text.trim(), LONGEST_NOTE)).or(question.text);
    question.matter = if question.is_open() { question.matter.min(matter) } else { matter };
    question.asked_at = newest.map_or(question.asked_at, |record| record.message.at);
    question.status = QuestionStatus::Open;
    store.save_question(&question)?;
    if !is_news {
        return Ok(());
    }
    let entry = Entry::Question { question: question.id, status: question.status, kind: Some(matter) };
    store.add_entry(Some(turn.id), Some(turn.chat), Actor::Machine, &entry, scope.now())?;
    alerts::raise(scope, About::Turn(turn), format!("{matter}:{:?}", newest.map(|record| record.id.0)), cause)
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
        _ => Ok(()),
    }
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
        (Some(Errand::Answer), Skipped | Rejected | Dismissed | Observed | Unlisted | Recalled) => {
            let matter = scope.store.question_of(turn.id)?.map_or(Matter::Escalation, |question| question.matter);
            take(scope, turn, matter, Cause::AnswerNotSent { outcome })
        }
        (Some(Errand::FollowUp(id)), Skipped | Observed | Unlisted)
            if outcome != Skipped || scope.store.follow_up(id)?.by_owner =>
        {
            alerts::raise(
                scope,
                About::Turn(turn),
                id,
                Cause::FollowUpNotSent { follow_up: id, outcome: Some(outcome) },
            )
        }
        _ => Ok(()),
    }
}

/// Its request id lets each of the two lines begin once for an item.
fn hold_the_line(scope: &Scope, turn: &Turn) -> Result<()> {
    let Scope { store, config, .. } = scope;
    let Some(question) = store.question_of(turn.id)?.filter(Question::is_open) else { return Ok(()) };
    let request_id =
        format!("{}-{}", if question.matter == Matter::Distress { "distress" } else { "holding" }, question.code);
    let said: String = store.messages_of(turn.id)?.into_iter().map(|record| record.message.text).collect();
    let Some(line) = config.questions.line_for(question.matter, &said) else { return Ok(()) };
    if store.turn_by_request(&request_id)?.is_some() {
        return Ok(());
    }
    let text = line.replace("{owner}", &config.identity.owner).replace("{agent}", &config.identity.agent);
    let (chat, draft) = (store.chat(&turn.address)?, Draft { text, writer: Writer::Holding });
    let mut holding =
        store.begin_turn(&chat, turn.sender.as_deref(), turn.mode, Some((&request_id, Some(draft))), scope.now())?;
    holding.progress.errand = Some(Errand::Holding);
    store.save_turn(&holding)?;
    store.link_turn(question.id, holding.id, None).map(drop)
}
