//! Noticing that the clock has jumped, also between two runs.

use std::time::Duration;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::alerts::{self, About};
use super::journal;
use super::scope::{Resources, Scope};
use crate::domain::cause::Cause;
use crate::domain::clock::{Belief, Jump};
use crate::domain::lifecycle::Wait;
use crate::store::Chat;

const SAVE_EVERY: SignedDuration = SignedDuration::from_mins(5);

#[derive(Default)]
pub struct ClockWatch {
    /// With the steady clock's reading beside it.
    last: Option<(Belief, Duration)>,
    saved_at: Option<Timestamp>,
}

impl ClockWatch {
    /// Gives whether the clock has jumped.
    pub fn look(&mut self, resources: &Resources) -> Result<bool> {
        let Resources { store, clock, .. } = resources;
        let (now, elapsed) = (clock.now(), clock.elapsed());
        let (before, passed) = match self.last {
            Some((belief, then)) => (belief, elapsed.saturating_sub(then)),
            None => (store.clock_belief()?.unwrap_or_else(|| Belief::new(now)), Duration::ZERO),
        };
        let mut belief = before;
        let jump = belief.read(now, passed.try_into()?);
        let is_due = self.saved_at.is_none_or(|saved| now.duration_since(saved).abs() >= SAVE_EVERY);
        if jump.is_some() || belief.lead != before.lead || is_due {
            store.write(|| {
                store.save_clock_belief(&belief)?;
                jump.map_or(Ok(()), |jump| take_jump(&resources.scope(), jump))
            })?;
            self.saved_at = Some(now);
        }
        self.last = Some((belief, elapsed));
        Ok(jump.is_some())
    }
}

fn take_jump(scope: &Scope, jump: Jump) -> Result<()> {
    let is_back = matches!(jump, Jump::Back(_));
    if is_back {
        scope.store.rewind_to(scope.now())?;
        shorten_waits(scope)?;
    }
    let key = format!("{is_back} {}", scope.local.strftime("%F %H"));
    alerts::raise(scope, About::Daemon, key, Cause::ClockJumped(jump))
}

/// No wait lasts longer than it would if it began now.
fn shorten_waits(scope: &Scope) -> Result<()> {
    let (Scope { store, config, .. }, now) = (scope, scope.now());
    for chat in store.chats()? {
        let limits = config.party_at(&chat.address).map(|party| party.limits).unwrap_or_default();
        if chat.takeover_until > Some(now + limits.takeover) {
            store.save_chat(&Chat { takeover_until: Some(now + limits.takeover), ..chat })?;
        }
    }
    for mut turn in store.open_turns()? {
        let (Some(reason), Some(until)) = (turn.waits_for(), turn.waits_until()) else { continue };
        let limits = scope.party_of(&turn).map(|party| party.limits).unwrap_or_default();
        let latest = match reason {
            Wait::Settle => now + limits.settle,
            Wait::Takeover => now + limits.takeover,
            // These are tried again, or worked out anew.
            _ => now,
        };
        turn.wait(reason, Some(until.min(latest)));
        journal::commit(scope, &mut turn)?;
    }
    Ok(())
}
