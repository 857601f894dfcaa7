//! Which step an open turn takes next.

use jiff::Timestamp;

use super::model::{Refusal, Turn};
use super::stage::Stage;
use crate::domain::lifecycle::{Actor, Outcome, Wait};
use crate::domain::limits::DAY;
use crate::domain::policy::{Mode, Party};

#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub now: Timestamp,
    /// `None` once the turn's chat is unlisted, or its channel is off.
    pub party: Option<&'a Party>,
    pub paused: bool,
    /// An earlier turn with the same party is under way.
    pub behind: bool,
    /// A voice message or picture in it has yet to be opened.
    pub opening: bool,
}

/// A step whose rule needs more facts, which the engine is to gather.
#[derive(Debug, Clone, Copy)]
pub enum Next<'a> {
    Nothing,
    Classify,
    Observe(&'a Party),
    Load(&'a Party),
    Gate(&'a Party),
    Release(&'a Party),
    WriteBack,
}

impl Turn {
    /// Takes the steps that need nothing but `facts`, or names the one that does.
    pub fn next<'a>(&mut self, facts: Facts<'a>) -> Result<Next<'a>, Refusal> {
        match self.stage {
            Stage::Sent(_) | Stage::WrittenBack(_) => return Ok(Next::WriteBack),
            Stage::Attempted(_) | Stage::Blocked { .. } | Stage::Closed { .. } => return Ok(Next::Nothing),
            _ => {}
        }
        let Some(party) = facts.party else {
            return self.close(Outcome::Unlisted, Actor::Machine, None).map(|()| Next::Nothing);
        };
        if party.mode < self.mode {
            self.mode = party.mode;
            self.changed();
        }
        if !facts.opening && self.waiting.take_if(|waiting| waiting.reason == Wait::Media).is_some() {
            self.changed();
        }
        match self.stage {
            Stage::Queued { .. } => return Ok(Next::Classify),
            _ if facts.opening => self.wait_for_media(facts.now, party),
            _ if self.mode == Mode::ReadOnly => return Ok(Next::Observe(party)),
            _ if self.is_sitting_out(facts.now, party) => {}
            _ if self.waits_for() == Some(Wait::Takeover) => self.close(Outcome::LeftToOwner, Actor::Machine, None)?,
            _ if self.hold().is_some() => drop(self.wait(Wait::Approval, None)),
            _ if facts.paused => drop(self.wait(Wait::Paused, None)),
            Stage::Classified { .. } | Stage::Loaded(_) => return Ok(Next::Load(party)),
            Stage::Drafted(..) => return Ok(Next::Gate(party)),
            Stage::Gated(_) if !facts.behind => return Ok(Next::Release(party)),
            _ => {}
        }
        Ok(Next::Nothing)
    }

    /// A takeover outlasts this wait, since it decides how the turn ends.
    fn wait_for_media(&mut self, now: Timestamp, party: &Party) {
        if !self.is_sitting_out(now, party) && self.waits_for() != Some(Wait::Takeover) {
            self.wait(Wait::Media, None);
        }
    }

    /// Caps and quiet hours are worked out anew each time, since the config may have changed them.
    fn is_sitting_out(&self, now: Timestamp, party: &Party) -> bool {
        // If the clock was set back, a short wait would become a long one.
        let longest = match self.waits_for() {
            Some(Wait::Cap | Wait::QuietHours | Wait::OffDuty) => return false,
            Some(Wait::Settle) => party.limits.settle,
            _ => party.limits.takeover.max(DAY),
        };
        self.waits_until().is_some_and(|until| now < until && until <= now + longest)
    }
}
