//! Setting a follow-up, and beginning its turn when it is due.

use anyhow::{Result, anyhow, ensure};

use crate::domain::cause::Cause;
use crate::domain::follow_up::{FollowUp, FollowUpStatus, Plan, parse_time};
use crate::domain::ids::{ChatId, FollowUpId};
use crate::domain::ledger::Entry;
use crate::domain::lifecycle::{Actor, Outcome};
use crate::domain::question::{LONGEST_NOTE, Matter};
use crate::domain::text::shorten;
use crate::domain::turn::{Errand, Turn};
use crate::engine::alerts::{self, About};
use crate::engine::journal;
use crate::engine::scope::Scope;

/// The owner's, who is told at once what is wrong with it.
pub fn set_follow_up(scope: &Scope, chat: ChatId, Plan { at, about }: &Plan) -> Result<FollowUp> {
    let due_at = parse_time(at, &scope.local).map_err(|why| anyhow!(why))?;
    ensure!(due_at >= scope.now(), "that time has passed");
    ensure!(!about.trim().is_empty(), "say what the follow-up is about");
    ensure!(about.chars().count() <= LONGEST_NOTE, "what it is about has at most {LONGEST_NOTE} characters");
    let follow_up = scope.store.add_follow_up(chat, about.trim(), due_at, true)?;
    record(scope, &follow_up, follow_up.status, Actor::Manual).map(|()| follow_up)
}

/// The agent's, from a turn that has run its course. A plan that cannot be kept becomes the owner's.
pub fn take_plan(scope: &Scope, turn: &mut Turn) -> Result<()> {
    let Some(Plan { at, about }) = turn.notes.as_mut().and_then(|notes| notes.follow_up.take()) else { return Ok(()) };
    match parse_time(&at, &scope.local) {
        _ if at.trim().is_empty() && about.trim().is_empty() => Ok(()),
        Ok(due_at) if !about.trim().is_empty() => {
            let follow_up =
                scope.store.add_follow_up(turn.chat, &shorten(about.trim(), LONGEST_NOTE), due_at, false)?;
            record(scope, &follow_up, follow_up.status, Actor::Manual)
        }
        _ => {
            turn.notes.iter_mut().for_each(|notes| notes.question = notes.question.take().or(Some(about.clone())));
            turn.alert("", Cause::Owed(Matter::Promise));
            journal::commit(scope, turn)
        }
    }
}

pub fn cancel_follow_up(scope: &Scope, id: FollowUpId) -> Result<FollowUp> {
    let follow_up = scope.store.follow_up(id)?;
    ensure!(follow_up.status == FollowUpStatus::Pending, "follow-up {id} is no longer pending ({})", follow_up.status);
    scope.store.settle_follow_up(id, FollowUpStatus::Cancelled, None)?;
    record(scope, &follow_up, FollowUpStatus::Cancelled, Actor::Manual)?;
    scope.store.follow_up(id)
}

fn record(scope: &Scope, follow_up: &FollowUp, status: FollowUpStatus, actor: Actor) -> Result<()> {
    scope.record(
        Some(follow_up.chat),
        actor,
        &Entry::FollowUp { follow_up: follow_up.id, status, at: follow_up.due_at },
    )
}

pub fn begin_due_follow_ups(scope: &Scope) -> Result<()> {
    scope.store.follow_ups_due(scope.now())?.iter().try_for_each(|follow_up| begin(scope, follow_up))
}

/// It stays pending through quiet hours and a pause, so that it is written for the moment at which it goes.
fn begin(scope: &Scope, follow_up: &FollowUp) -> Result<()> {
    let (store, FollowUp { id, party: person, .. }) = (scope.store, follow_up);
    let withhold = |outcome| {
        store.write(|| {
            store.settle_follow_up(*id, FollowUpStatus::Withheld, None)?;
            record(scope, follow_up, FollowUpStatus::Withheld, Actor::Machine)?;
            alerts::raise(scope, About::Party(person), id, Cause::FollowUpNotSent { follow_up: *id, outcome })
        })
    };
    let Some(party) = scope.config.party_at(&follow_up.address) else { return withhold(Some(Outcome::Unlisted)) };
    let rests_until =
        party.limits.quiet_hours.end_after(&scope.local).or(party.limits.duty_hours.start_after(&scope.local));
    if rests_until.is_some() || store.is_paused(person)? {
        return Ok(());
    }
    match store.latest_follow_up_turn(person)? {
        Some(earlier) if store.turn(earlier)?.is_open() => return Ok(()),
        Some(earlier) if !store.has_written_since(person, earlier)? => return withhold(None),
        _ => {}
    }
    store.write(|| {
        let request_id = format!("follow-up-{id}-{}", follow_up.due_at.as_second());
        let chat = store.chat(&follow_up.address)?;
        let mut turn = store.begin_turn(&chat, None, party.mode, Some((&request_id, None)), scope.now())?;
        turn.progress.errand = Some(Errand::FollowUp(*id));
        store.save_turn(&turn)?;
        store.settle_follow_up(*id, FollowUpStatus::Begun, Some(turn.id))
    })
}
