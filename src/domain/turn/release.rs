//! Whether a gated draft may go now: holds, limits and a last pass through the gates.

use jiff::{Timestamp, ZonedDateTime};

use super::model::{Errand, Happening, Refusal, Turn, Waiting};
use super::stage::{Approval, Stage, Writer};
use crate::domain::cause::{Cause, Hold};
use crate::domain::exchange::Purpose;
use crate::domain::gates::{Cleared, Review, Verdict};
use crate::domain::ids::AttemptId;
use crate::domain::lifecycle::Wait;
use crate::domain::policy::{Mode, Party};

/// What the release is decided on. Times of sends come newest first.
pub struct Release<'a> {
    pub local: &'a ZonedDateTime,
    pub party: &'a Party,
    /// A fresh one, since time has gone by.
    pub review: Review,
    pub latest_reply: Option<AttemptId>,
    pub newest_message: Timestamp,
    pub sends_in_chat: &'a [Timestamp],
    /// `None` on a channel with no cap of its own.
    pub sends_on_channel: Option<&'a [Timestamp]>,
    pub input_box: bool,
    pub channel_ready: bool,
}

impl Turn {
    /// Gives the reply for the channel, or else records what it waits for.
    pub fn release(&mut self, facts: Release) -> Result<Option<(Cleared, Purpose)>, Refusal> {
        let Stage::Gated(gated) = &self.stage else { return Err(self.refusal("sent")) };
        let approved = matches!(gated.approval, Approval::Given | Approval::Edited);
        let overtaken = facts.latest_reply > self.progress.after_attempt && !facts.party.group;
        if overtaken && !approved && gated.draft.writer == Writer::Agent {
            return self.outdate("another reply went to this person").map(|()| None);
        }
        if !facts.review.lets_through() {
            return self.refuse_draft(&facts.review).map(|()| None);
        }
        let purpose = match self.mode {
            Mode::DryRun => Purpose::Check,
            Mode::Paste if facts.input_box => Purpose::Paste,
            _ => Purpose::Send,
        };
        let asks_nobody = approved || purpose == Purpose::Check;
        if let Some(hold) = self.reason_to_hold(&facts, purpose).filter(|_| !asks_nobody) {
            self.ask_approval(hold);
            return Ok(None);
        }
        if self.wait_for_duty(facts.local, facts.party) {
            return Ok(None);
        }
        let limited = facts.party.limits.wait(facts.local, facts.sends_in_chat, facts.sends_on_channel);
        if let Some((wait, until)) = limited.filter(|_| purpose == Purpose::Send) {
            if self.wait(wait, Some(until)) && wait == Wait::Cap {
                self.alert(wait, Cause::CapReached);
            }
            return Ok(None);
        }
        if !facts.channel_ready {
            self.wait(Wait::Channel, None);
            return Ok(None);
        }
        Ok(facts.review.clear(&self.address, asks_nobody).map(|cleared| (cleared, purpose)))
    }

    fn reason_to_hold(&self, facts: &Release, purpose: Purpose) -> Option<Hold> {
        let (limits, now) = (&facts.party.limits, facts.local.timestamp());
        match facts.review.gravest() {
            Verdict::Hold(_) => Some(Hold::Objections(facts.review.objections())),
            _ if purpose == Purpose::Paste => None,
            _ if self.mode < Mode::Auto && self.writer() != Some(Writer::Owner) => Some(Hold::Mode(self.mode)),
            _ if matches!(self.progress.errand, Some(Errand::FollowUp(_))) && !facts.party.proactive => {
                Some(Hold::FollowUp)
            }
            _ if now.duration_since(facts.newest_message) > limits.max_age => Some(Hold::OlderThan(limits.max_age)),
            _ => limits.breaker_tripped(now, facts.sends_in_chat).then_some(Hold::Breaker),
        }
    }

    fn ask_approval(&mut self, hold: Hold) {
        if let Stage::Gated(gated) = &mut self.stage {
            gated.approval = Approval::Asked(hold.clone());
        }
        self.progress.held_drafts += 1;
        self.waiting = Some(Waiting { reason: Wait::Approval, until: None });
        self.journal.push(Happening::Held { hold, version: self.version() });
    }
}
