//! Setting a follow-up, and beginning its turn when it is due.

use anyhow::{Result, anyhow, ensure};
use jiff::Timestamp;

use crate::domain::cause::{Blockage, Cause};
use crate::domain::codes;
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
use crate::store::Mark;

/// The owner's, who is told at once what is wrong with it.
pub fn set_follow_up(scope: &Scope, chat: ChatId, Plan { at, about }: &Plan) -> Result<FollowUp> {
    let due_at = parse_time(at, &scope.local).map_err(|why| anyhow!(why))?;
    ensure!(due_at >= scope.now(), "that time has passed");
    ensure!(!about.trim().is_empty(), "say what the follow-up is about");
    ensure!(about.chars().count() <= LONGEST_NOTE, "what it is about has at most {LONGEST_NOTE} characters");
    let about = codes::mask(about.trim());
    let is_the_same = |old: &FollowUp| old.by_owner && (old.chat, old.due_at) == (chat, due_at) && old.about == about;
    if let Some(set) = scope.store.pending_follow_ups()?.into_iter().find(is_the_same) {
        return Ok(set);
    }
    let follow_up = scope.store.add_follow_up(chat, &about, due_at, None)?;
    record(scope, &follow_up, follow_up.status, Actor::Manual).map(|()| follow_up)
}

/// The agent's, from a turn that has run its course. A plan that cannot be kept becomes the owner's.
pub fn take_plan(scope: &Scope, turn: &mut Turn) -> Result<()> {
    let Some(Plan { at, about }) = turn.notes.as_mut().and_then(|notes| notes.follow_up.take()) else { return Ok(()) };
    // Otherwise an agent could put one off for ever, with nobody the wiser.
    let puts_one_off = matches!(turn.progress.errand, Some(Errand::FollowUp(_))) && turn.stage.draft().is_none();
    match parse_time(&at, &scope.local) {
        _ if at.trim().is_empty() && about.trim().is_empty() => Ok(()),
        Ok(due_at) if !about.trim().is_empty() && !puts_one_off => set_agents(scope, turn, about.trim(), due_at),
        _ => {
            turn.notes.iter_mut().for_each(|notes| notes.question = notes.question.take().or(Some(about.clone())));
            let matter = if turn.stage.draft().is_some() { Matter::Promise } else { Matter::Question };
            turn.alert("", Cause::Owed(matter));
            journal::commit(scope, turn)
        }
    }
}

/// A plan that the agent repeats or moves is set once. Two for one moment become one message, since the second
/// could not follow the first.
fn set_agents(scope: &Scope, turn: &Turn, about: &str, due_at: Timestamp) -> Result<()> {
    let (new, mut about) = (codes::mask(about), codes::mask(about).into_owned());
    for old in scope.store.pending_follow_ups()?.iter().filter(|old| old.chat == turn.chat && !old.by_owner) {
        let is_beside_it = old.due_at == due_at && !turn.address.group;
        if is_beside_it && !about.contains(&old.about) {
            about = if old.about.contains(&about) { old.about.clone() } else { format!("{}; {about}", old.about) };
        }
        if is_beside_it || old.about == new {
            scope.store.settle_follow_up(old.id, FollowUpStatus::Cancelled, None)?;
            record(scope, old, FollowUpStatus::Cancelled, Actor::Machine)?;
        }
    }
    let follow_up = scope.store.add_follow_up(turn.chat, &shorten(&about, LONGEST_NOTE), due_at, Some(turn.id))?;
    record(scope, &follow_up, follow_up.status, Actor::Manual)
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

/// It stays pending through quiet hours, a pause and a takeover, so that it is written for the moment at which it goes.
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
    let (chat, now) = (store.chat(&follow_up.address)?, scope.now());
    let is_taken_over = chat.takeover_until.is_some_and(|until| now < until && until <= now + party.limits.takeover);
    let rests_until =
        party.limits.quiet_hours.end_after(&scope.local).or(party.limits.duty_hours.start_after(&scope.local));
    if rests_until.is_some() || is_taken_over || store.is_paused(person)? {
        return Ok(());
    }
    match store.latest_follow_up_turn(person)? {
        Some(earlier) if store.turn(earlier)?.is_open() => return Ok(()),
        Some(earlier) if !store.has_written_since(person, earlier)? => return withhold(None),
        _ => {}
    }
    store.write(|| {
        let request_id = format!("follow-up-{id}-{}", follow_up.due_at.as_second());
        let mut turn = store.begin_turn(&chat, None, party.mode, Some((&request_id, None)), scope.now())?;
        turn.progress.errand = Some(Errand::FollowUp(*id));
        store.save_turn(&turn)?;
        store.settle_follow_up(*id, FollowUpStatus::Begun, Some(turn.id))?;
        // The database that this one is a copy of may have sent it.
        if store.marked_time(Mark::RestoredAt)?.is_some_and(|restored| follow_up.due_at <= restored) {
            journal::apply(scope, &mut turn, |turn| turn.block(Blockage::Restored))?;
        }
        Ok(())
    })
}
