//! Storing a channel's report, and only then acting on it.

use anyhow::Result;

use super::alerts::{self, About};
use super::channels::{Slot, changed_status, save_status};
use super::port::Outside;
use super::scope::{Resources, Scope};
use super::{commands, inbox, turns};
use crate::domain::cause::Cause;
use crate::domain::exchange::{Leftover, Prepared, Reading};
use crate::domain::health::Health;
use crate::domain::job::{Done, Job, Report, Sending};
use crate::domain::own_chat::Trouble;
use crate::domain::send::Attempt;
use crate::store::{ChannelStatus, Chat};

/// What a report may have changed.
pub struct Taken {
    pub may_move_a_turn: bool,
    /// It held messages or commands.
    pub has_news: bool,
}

pub fn take(slot: &mut Slot, report: &Report, resources: &Resources, outside: &mut dyn Outside) -> Result<Taken> {
    let _span = report.done.turn().map(|id| tracing::info_span!("turn", id = id.0).entered());
    let (scope, reading) = (resources.scope(), report.reading.as_ref());
    let status = reading.and_then(|reading| changed_status(&slot.status, reading, scope.now()));
    let has_news = reading.is_some_and(|reading| {
        !reading.updates.is_empty()
            || !reading.unread_triggers.is_empty()
            || !reading.phone_messages.is_empty()
            || !reading.partly_read.is_empty()
            || !reading.own_chat_troubles.is_empty()
    });
    let eventful = status.is_some() || has_news || !matches!(report.done, Done::Read);
    let store_it = || {
        let attempt = take_done(&scope, slot, &report.done)?;
        status.iter().try_for_each(|status| save_status(&scope, &slot.status, status))?;
        Ok((attempt, reading.map_or(Ok(Vec::new()), |reading| take_reading(&scope, slot.name(), reading))?))
    };
    let (attempt, chats) = if eventful { scope.store.write(store_it)? } else { (None, Vec::new()) };

    let now = resources.clock.elapsed();
    slot.finish(status, chats);
    let is_fresher = reading.is_some_and(|reading| slot.take_freshness(reading, eventful, now));
    match (&report.done, attempt) {
        (Done::Prepared(sending, ..), Some(attempt)) => {
            slot.start(Job::Submit(sending.clone(), attempt), resources, outside)
        }
        (Done::Prepared(sending, ..), None) if reading.is_none() => call_off(slot, sending, resources, outside),
        (Done::Cleared(_, leftover), _) => slot.take_clearing(*leftover, now),
        _ => {}
    }
    Ok(Taken { may_move_a_turn: eventful || is_fresher, has_news })
}

/// Undoes a prepared send.
pub fn call_off(slot: &mut Slot, sending: &Sending, resources: &Resources, outside: &mut dyn Outside) {
    let reply = &sending.outgoing.reply;
    slot.start(Job::ClearBox(reply.to().clone(), reply.text().to_owned()), resources, outside);
}

/// The channel is down until it has been restarted. An attempt that it had is looked for then.
pub fn take_failure(slot: &mut Slot, why: &str, resources: &Resources) -> Result<()> {
    let scope = resources.scope();
    let status = ChannelStatus { health: Health::failing(why), ..slot.status.clone() };
    scope.store.write(|| {
        slot.sending().iter().try_for_each(|sending| turns::take_interruption(&scope, sending, why))?;
        save_status(&scope, &slot.status, &status)
    })?;
    slot.fail(status, resources.clock.elapsed());
    Ok(())
}

/// Gives the committed attempt, if a prepared send is to go ahead.
fn take_done(scope: &Scope, slot: &Slot, done: &Done) -> Result<Option<Attempt>> {
    match done {
        Done::Read | Done::Peeked(_) | Done::Pushed(..) | Done::Diagnosed(_) => {}
        Done::Prepared(sending, prepared, leftover) => {
            let address = sending.outgoing.reply.to();
            turns::take_paste(scope, address, *leftover)?;
            if let Prepared::Changed(revisions) = prepared {
                inbox::revise(scope, address, revisions)?;
            }
            return turns::take_prepared(scope, sending, prepared);
        }
        Done::Refused(attempt, refusal, leftover) => {
            turns::take_leftover(scope, &attempt.address, *leftover)?;
            turns::take_refusal(scope, attempt, refusal)?;
        }
        Done::Looked(attempt, submitted, finding) => turns::take_finding(scope, attempt, submitted.as_ref(), finding)?,
        Done::Cleared(address, Leftover::Possible) if slot.has_given_up_clearing() => {
            turns::take_leftover(scope, address, Leftover::Stuck)?
        }
        Done::Cleared(address, leftover) => turns::take_leftover(scope, address, *leftover)?,
    }
    Ok(None)
}

/// Gives the chats that it changed.
fn take_reading(scope: &Scope, channel: &str, reading: &Reading) -> Result<Vec<Chat>> {
    for party in reading.unread_triggers.iter().filter_map(|address| scope.config.party_at(address)) {
        let cause = Cause::UnreadTrigger { channel: channel.to_owned() };
        alerts::raise(scope, About::Party(&party.id), scope.local.strftime("%F %H"), cause)?;
    }
    let chats = reading.updates.iter().filter_map(|update| inbox::take_update(scope, update).transpose());
    let chats = chats.collect::<Result<_>>()?;
    // After the messages, so that a draft which they make stale is not approved.
    commands::take_phone_messages(scope, &reading.phone_messages)?;
    tell_of_own_chat(scope, reading)?;
    Ok(chats)
}

/// However many of its messages were misread, the owner hears of it once.
fn tell_of_own_chat(scope: &Scope, reading: &Reading) -> Result<()> {
    let has_lost_a_command = commands::holds_a_command(scope, &reading.partly_read)?;
    let mut troubles = reading.own_chat_troubles.iter().copied().chain(has_lost_a_command.then_some(Trouble::Misread));
    troubles.try_for_each(|trouble| {
        alerts::raise(scope, About::Daemon, format!("{trouble:?}:{}", scope.now()), Cause::OwnChat(trouble))
    })
}
