//! From a released draft to a reply that was read back. Nothing here leads to a second attempt unless
//! the first certainly sent nothing.

use std::time::Duration;

use jiff::Timestamp;

use super::model::{Refusal, Turn};
use super::stage::Stage;
use crate::domain::backoff::Backoff;
use crate::domain::cause::{Blockage, Cause};
use crate::domain::exchange::{Finding, NotSent, Prepared, Purpose};
use crate::domain::ids::FactId;
use crate::domain::ledger::{Entry, Grounds};
use crate::domain::lifecycle::{Actor, Outcome, Wait};
use crate::domain::policy::Mode;
use crate::domain::send::{Attempt, Evidence, SendStatus};

/// Tries that certainly sent nothing, before the turn goes to the owner.
const MOST_OBSTACLES: u32 = 6;
const AFTER_OBSTACLE: Backoff = Backoff::seconds(2, 4, 512);
const MOST_OVERTAKEN_SENDS: u32 = 30;
const WHILE_CHANNEL_IS_BUSY: Duration = Duration::from_secs(1);

impl Turn {
    /// Whether what was cleared at `revision` may still go, now that the chat's mode is `mode`. The owner
    /// may have rejected or edited it while the channel worked.
    pub fn still_sends(&self, revision: u32, mode: Mode) -> bool {
        matches!(self.stage, Stage::Gated(_)) && self.progress.revision == revision && mode >= self.mode
    }

    /// Gives the channel's record of the chat, if an attempt is to be committed.
    pub fn take_prepared<'a>(
        &mut self,
        prepared: &'a Prepared,
        purpose: Purpose,
        now: Timestamp,
    ) -> Result<Option<&'a str>, Refusal> {
        match (prepared, purpose) {
            (Prepared::Ready { before }, Purpose::Send) if self.mode >= Mode::Review => return Ok(Some(before)),
            (Prepared::Ready { .. }, Purpose::Paste) => self.close(Outcome::Pasted, Actor::Machine, None)?,
            (Prepared::Ready { .. }, _) => {
                self.close(Outcome::DryRun, Actor::Machine, Some(Grounds::Target("checked")))?
            }
            (Prepared::Changed(_), _) if self.progress.overtaken_sends >= MOST_OVERTAKEN_SENDS => {
                self.block(Blockage::ChatKeptChanging)?
            }
            (Prepared::Changed(_), _) => {
                self.progress.overtaken_sends += 1;
                self.changed();
            }
            (Prepared::Later, _) => drop(self.wait(Wait::Channel, Some(now + WHILE_CHANNEL_IS_BUSY))),
            (Prepared::Obstacle(why), _) => self.take_obstacle(why, now)?,
        }
        Ok(None)
    }

    pub fn take_attempt(&mut self, attempt: &Attempt) -> Result<(), Refusal> {
        let Stage::Gated(gated) = &self.stage else { return Err(self.refusal("attempted")) };
        let entry = Entry::Attempt { request_id: attempt.request_id.clone() };
        self.enter(Stage::Attempted(gated.clone()), Actor::Machine, entry);
        Ok(())
    }

    pub fn take_obstacle(&mut self, why: &str, now: Timestamp) -> Result<(), Refusal> {
        let Stage::Gated(gated) = &mut self.stage else { return Err(self.refusal("tried again")) };
        gated.obstacles += 1;
        let obstacles = gated.obstacles;
        self.note(Actor::Machine, Entry::Obstacle { why: why.to_owned() });
        if obstacles >= MOST_OBSTACLES {
            return self.block(Blockage::Obstacle(why.to_owned()));
        }
        self.wait(Wait::Channel, Some(now + AFTER_OBSTACLE.after(obstacles - 1)));
        Ok(())
    }

    /// The attempt certainly sent nothing.
    pub(super) fn void_attempt(&mut self) {
        match &mut self.stage {
            Stage::Attempted(gated) => self.stage = Stage::Gated(gated.clone()),
            Stage::Blocked { attempted, .. } => *attempted = false,
            _ => {}
        }
    }

    pub fn take_refusal(&mut self, refusal: &NotSent, now: Timestamp) -> Result<(), Refusal> {
        self.void_attempt();
        let (signals, why) = (refusal.evidence.clone(), Some(refusal.why.clone()));
        self.note(Actor::Machine, Entry::ReadBack { outcome: SendStatus::NotSent, signals, why });
        match self.stage {
            Stage::Gated(_) if refusal.may_retry => self.take_obstacle(&refusal.why, now),
            _ => self.block(Blockage::Refused(refusal.why.clone())),
        }
    }

    /// `attempt` is as it stood before this look.
    pub fn take_finding(&mut self, attempt: &Attempt, finding: &Finding, signals: Evidence) -> Result<(), Refusal> {
        let (before, has_signals) = (attempt.status, !signals.is_empty());
        if before == SendStatus::Pending || !finding.look_again || !before.is_settled() && finding.status != before {
            self.note(Actor::Machine, Entry::ReadBack { outcome: finding.status, signals, why: None });
        }
        match finding.status {
            SendStatus::NotSent if before == SendStatus::Confirmed => self.alert("late", Cause::FailedAfterSending),
            _ if before.is_settled() => {}
            SendStatus::Confirmed if has_signals => self.confirm(Actor::Machine, Some(attempt.request_id.clone()))?,
            SendStatus::NotSent => {
                self.void_attempt();
                self.block(Blockage::MarkedFailed)?;
            }
            _ if self.reason().is_some() => {}
            _ => self.block(Blockage::NotSeen)?,
        }
        Ok(())
    }

    pub(super) fn confirm(&mut self, actor: Actor, request_id: Option<String>) -> Result<(), Refusal> {
        let (Stage::Attempted(_) | Stage::Blocked { attempted: true, .. }) = self.stage else {
            return Err(self.refusal("sent"));
        };
        self.enter(Stage::Sent(self.stage.draft().cloned().unwrap_or_default()), actor, Entry::Sent { request_id });
        Ok(())
    }

    /// `summary` says who wrote the one that was kept.
    pub fn write_back(&mut self, summary: &'static str, facts: Vec<FactId>) -> Result<(), Refusal> {
        let Stage::Sent(draft) = &self.stage else { return Err(self.refusal("written back")) };
        self.enter(Stage::WrittenBack(draft.clone()), Actor::Machine, Entry::WrittenBack { summary, facts });
        Ok(())
    }
}
