//! When the owner is sent a digest: on request, once a day, and when a pause has ended.

use anyhow::Result;
use jiff::Timestamp;

use super::alerts::{self, About};
use super::channels::Channels;
use super::scope::Scope;
use crate::domain::cause::Cause;
use crate::domain::digest::{DigestOrder, Line, Occasion};
use crate::domain::limits::DAY;
use crate::store::Mark;
use crate::views::digest::digest;

/// The owner asked for it, so it goes to their own chats alone, and also when it is empty.
pub fn send(scope: &Scope, since: Option<Timestamp>) -> Result<()> {
    raise(scope, Occasion::Asked, since.unwrap_or(scope.now() - DAY))
}

fn raise(scope: &Scope, occasion: Occasion, since: Timestamp) -> Result<()> {
    let key = format!("digest:{}:{}", scope.now(), scope.random().u64(..));
    alerts::raise(scope, About::Daemon, key, Cause::Digest(DigestOrder { occasion, since }))
}

/// Comes before a pause is set or lifted. One that is lifted with no known beginning is taken to be a day old.
pub fn note_pause(scope: &Scope, person: Option<&str>, paused: bool) -> Result<()> {
    let (store, mark) = (scope.store, Mark::UntoldPause(person));
    match (store.mark(mark)?, store.has_pause(person)?) {
        (None, true) => store.mark_time(mark, scope.now() - DAY),
        (None, false) if paused => store.mark_time(mark, scope.now()),
        _ => Ok(()),
    }
}

#[derive(Default)]
pub struct Digests {
    /// The channels have been asked to read for the daily digest.
    is_reading: bool,
}

impl Digests {
    /// For when every channel has read. Gives whether they are to read again first, since the computer may have just woken.
    pub fn send_due(&mut self, channels: &mut Channels, scope: &Scope) -> Result<bool> {
        if channels.iter().any(|slot| slot.has_more() && !slot.is_resting() && !slot.has_failed()) {
            return Ok(false);
        }
        cover_ended_pauses(scope)?;
        let is_due = is_daily_due(scope)?;
        self.is_reading = is_due && !self.is_reading;
        if self.is_reading {
            channels.read_afresh();
        } else if is_due {
            scope.store.write(|| send_daily(scope))?;
        }
        Ok(self.is_reading)
    }
}

/// A pause may end by a command, with no daemon running, or by itself.
fn cover_ended_pauses(scope: &Scope) -> Result<()> {
    let (store, mut ended) = (scope.store, Vec::new());
    for person in store.untold_pauses()? {
        if !store.has_pause(None)? && !store.has_pause(person.as_deref())? {
            ended.extend(store.marked_time(Mark::UntoldPause(person.as_deref()))?.map(|began| (began, person)));
        }
    }
    let Some(since) = ended.iter().map(|(began, _)| *began.min(&scope.now())).min() else { return Ok(()) };
    let was_paused = |line: &Line| ended.iter().any(|(_, person)| person.as_ref().is_none_or(|id| *id == line.person));
    let lines = digest(store, scope.config, since)?.lines;
    let has_news = lines.iter().any(|line| was_paused(line) && line.is_worth_a_push());
    store.write(|| {
        ended.iter().try_for_each(|(_, person)| store.remove_mark(Mark::UntoldPause(person.as_deref())))?;
        if has_news { raise(scope, Occasion::Resumed, since) } else { Ok(()) }
    })
}

/// A time that came round during sleep or quiet hours is made up for.
fn is_daily_due(scope: &Scope) -> Result<bool> {
    let Scope { store, config, local, .. } = scope;
    match store.marked_time(Mark::DigestConsidered)? {
        Some(considered) if considered <= scope.now() => {
            Ok(config.digest.at.latest_by(local) > Some(considered) && config.quiet_hours.end_after(local).is_none())
        }
        // The store is new, or the clock was set back.
        _ => store.mark_time(Mark::DigestConsidered, scope.now()).map(|()| false),
    }
}

fn send_daily(scope: &Scope) -> Result<()> {
    let (store, now) = (scope.store, scope.now());
    let (considered, sent) = (store.marked_time(Mark::DigestConsidered)?, store.marked_time(Mark::DigestSent)?);
    store.mark_time(Mark::DigestConsidered, now)?;
    if sent.is_some_and(|sent| sent.to_zoned_datetime(scope.local.time_zone().clone()).date() == scope.local.date()) {
        return Ok(());
    }
    let since = sent.filter(|sent| *sent < now).unwrap_or(considered.unwrap_or(now).min(now - DAY));
    if !digest(store, scope.config, since)?.lines.iter().any(Line::is_worth_a_push) {
        return Ok(());
    }
    store.mark_time(Mark::DigestSent, now)?;
    raise(scope, Occasion::Daily, since)
}
