//! Pauses and absences, and their ending by themselves.

use anyhow::{Result, ensure};
use jiff::Timestamp;

use crate::domain::away::{Away, LONGEST_TEXT, USUAL_LENGTH};
use crate::domain::ledger::Entry;
use crate::domain::lifecycle::Actor;
use crate::domain::{codes, typed, when};
use crate::engine::digest;
use crate::engine::scope::Scope;
use crate::store::Mark;
use crate::views::replies::{Absent, Paused};

/// It takes the place of any pause that `person` has.
pub fn pause(scope: &Scope, person: Option<String>, until: Option<Timestamp>) -> Result<Paused> {
    person.as_ref().map(|id| scope.config.party(id)).transpose()?;
    ensure!(until.is_none_or(|until| until > scope.now()), "that time has passed");
    digest::note_pause(scope, person.as_deref(), true)?;
    scope.store.set_pause(person.as_deref(), true)?;
    until.iter().try_for_each(|until| scope.store.mark_time(Mark::PauseEnds(person.as_deref()), *until))?;
    scope.record(None, Actor::Manual, &Entry::Paused { person: person.clone(), until })?;
    Ok(Paused { person, paused: true, until })
}

pub fn resume(scope: &Scope, person: Option<String>) -> Result<Paused> {
    person.as_ref().map(|id| scope.config.party(id)).transpose()?;
    scope.store.mark_time(Mark::Resumed(person.as_deref()), scope.now())?;
    lift(scope, person, Actor::Manual)
}

fn lift(scope: &Scope, person: Option<String>, actor: Actor) -> Result<Paused> {
    digest::note_pause(scope, person.as_deref(), false)?;
    scope.store.set_pause(person.as_deref(), false)?;
    scope.record(None, actor, &Entry::Resumed { person: person.clone() })?;
    let paused = person.as_ref().map_or(Ok(false), |id| scope.store.is_paused(id))?;
    Ok(Paused { person, paused, until: None })
}

/// Without `until`, the text says when it ends.
pub fn go_away(scope: &Scope, text: &str, until: Option<Timestamp>) -> Result<Absent> {
    let text = text.trim();
    ensure!(text.chars().count() <= LONGEST_TEXT, "the text has at most {LONGEST_TEXT} characters");
    ensure!(until.is_none_or(|until| until > scope.now()), "that time has passed");
    let stated = until.or_else(|| when::end_in(&typed::plain(text), &scope.local));
    let away = Away { text: codes::mask(text).into_owned(), until: stated.unwrap_or(scope.now() + USUAL_LENGTH) };
    scope.store.set_away(&away, scope.now())?;
    scope.record(None, Actor::Manual, &Entry::Away { until: Some(away.until) })?;
    Ok(Absent { away: Some(away), by_default: stated.is_none() })
}

pub fn come_back(scope: &Scope, actor: Actor) -> Result<Absent> {
    scope.store.end_away()?;
    scope.record(None, actor, &Entry::Away { until: None })?;
    Ok(Absent { away: None, by_default: false })
}

/// Gives whether a pause has ended.
pub fn end_timed_states(scope: &Scope) -> Result<bool> {
    let store = scope.store;
    if store.away()?.is_some_and(|away| away.until <= scope.now()) {
        store.write(|| come_back(scope, Actor::Machine))?;
    }
    let mut over = store.pause_ends()?;
    over.retain(|(_, until)| *until <= scope.now());
    for (person, _) in &over {
        store.write(|| lift(scope, person.clone(), Actor::Machine))?;
    }
    Ok(!over.is_empty())
}
