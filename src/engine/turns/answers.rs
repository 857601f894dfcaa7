//! Taking in what agents say.

use anyhow::Result;

use crate::domain::answer::{Action, Answer};
use crate::domain::cause::Cause;
use crate::domain::history::Record;
use crate::domain::ledger::{Entry, Grounds};
use crate::domain::lifecycle::{Actor, Outcome, State};
use crate::domain::media::Unopened;
use crate::domain::policy::Mode;
use crate::domain::question::Matter;
use crate::domain::redact::map_text;
use crate::domain::turn::{Draft, Errand, Turn, Writer};
use crate::engine::media_files::MediaFolder;
use crate::engine::port::Drafted;
use crate::engine::questions;
use crate::engine::scope::Scope;
use crate::engine::{journal, memory, workflows};

pub fn take_drafted(scope: &Scope, drafted: &Drafted) -> Result<()> {
    let _span = tracing::info_span!("turn", id = drafted.turn.0).entered();
    let mut turn = scope.store.turn(drafted.turn)?;
    for (agent, failure) in &drafted.failures {
        turn.note_failure(agent, failure);
    }
    let overtaken = turn.progress.revision != drafted.revision;
    match &drafted.answer {
        _ if turn.state() != State::Loaded => {}
        Some((_, answer)) if overtaken && !(answer.reports_distress() && is_unseen(&turn)) => {
            turn.drop_stale_draft("the conversation moved on while the agent wrote")?
        }
        None if overtaken => {}
        Some((agent, answer)) => take_answer(scope, &mut turn, agent, answer)?,
        None if drafted.external => turn.await_external(!drafted.failures.is_empty()),
        None => turn.take_failures(&drafted.failures, scope.now())?,
    }
    journal::commit(scope, &mut turn)
}

/// The owner has read what they answer, so an alarm about it would only keep their answer back.
fn is_unseen(turn: &Turn) -> bool {
    turn.progress.errand != Some(Errand::Answer)
}

/// A picture may have been kept for another agent than the one that has answered.
fn has_missed_a_picture(scope: &Scope, turn: &Turn, agent: &str) -> Result<bool> {
    let agents = &scope.config.agents;
    let mut theirs =
        scope.party_of(turn).into_iter().flat_map(|party| &party.agents).filter_map(|name| agents.get(name));
    let sees = agents.get(agent).or_else(|| theirs.find(|it| it.is_external())).is_some_and(|it| it.sees_pictures());
    let is_missed = |record: &Record| {
        record.is_read_from_a_picture() && record.message.text.is_empty() && !(sees && record.has_a_picture_to_show())
    };
    Ok(scope.store.messages_of(turn.id)?.iter().any(is_missed))
}

/// Tells the owner of the pictures for which the agent's request had no room.
fn note_pictures_left_out(scope: &Scope, turn: &mut Turn, agent: &str) -> Result<()> {
    let Some(settings) = scope.config.agents.get(agent).filter(|it| it.sees_pictures()) else { return Ok(()) };
    let mut fits = settings.room_for_pictures();
    for record in scope.store.messages_of(turn.id)?.iter().rev().filter(|record| record.has_a_picture_to_show()) {
        let file = MediaFolder::of(scope, turn.id, record.id).picture().metadata();
        if file.is_ok_and(|file| !fits(file.len() as usize)) {
            turn.note(Actor::Unavailable, Entry::Unopened { message: record.id, why: Unopened::NotShown });
            turn.alert("", Cause::Unopened(Unopened::NotShown));
        }
    }
    Ok(())
}

/// The caller commits the turn.
pub fn take_answer(scope: &Scope, turn: &mut Turn, agent: &str, answer: &Answer) -> Result<()> {
    let redactor = scope.store.redactor(&turn.party)?;
    let answer = map_text(answer, |text| redactor.restore(text))?;
    let answer = if is_unseen(turn) { super::alarm::heed(scope, turn, answer)? } else { answer };
    // Its words stay with the turn, where `forget` reaches them; the ledger says who read.
    let reader = if answer.reading.is_some() { Actor::Manual } else { Actor::Unavailable };
    turn.note(reader, Entry::Reading { agent: agent.to_owned() });
    turn.progress.by_rules = scope.config.agents.get(agent).is_some_and(|settings| settings.is_rules());
    memory::note_sources(scope, turn, &answer)?;
    turn.notes = Some(Answer { text: String::new(), ..answer.clone() });
    if turn.answers_messages() {
        if has_missed_a_picture(scope, turn, agent)? {
            turn.alert("", Cause::Unopened(Unopened::NoText));
        }
        note_pictures_left_out(scope, turn, agent)?;
    }
    let is_for_the_owner = matches!(answer.action, Action::Escalate | Action::Ask);
    if let Some(party) = scope
        .party_of(turn)
        .filter(|party| turn.progress.errand.is_none() && scope.config.workflow_of(&party.id).is_some())
        && workflows::take_answer(scope, turn, party, &answer)?
    {
        return Ok(());
    }
    let (text, by_agent) = (scope.config.identity.unsigned(&answer.text), Some(Grounds::By(agent.to_owned())));
    match answer.action {
        Action::Reply => turn.take_draft(Draft { text, writer: Writer::Agent }, agent),
        Action::Skip => turn.close(Outcome::Skipped, Actor::Manual, by_agent),
        Action::Escalate => turn.escalate(Matter::Escalation, Actor::Manual, by_agent),
        Action::Ask if text.is_empty() => turn.escalate(Matter::Question, Actor::Manual, by_agent),
        Action::Ask => {
            turn.alert("", Cause::Owed(Matter::Question));
            turn.take_draft(Draft { text, writer: Writer::Agent }, agent)
        }
    }?;
    // A plan that comes with a reply counts once the reply has gone.
    if turn.is_open() || turn.mode == Mode::DryRun {
        return Ok(());
    }
    if is_for_the_owner {
        memory::keep_summary(scope, turn)?;
    }
    questions::take_plan(scope, turn)
}
