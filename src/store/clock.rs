//! What is believed of the clock, and the stored times that go wrong when it is set back.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::Store;
use super::columns::{Millis, time};
use super::marks::Mark;
use crate::domain::clock::Belief;

impl Store {
    /// `None` for a store that has never seen a clock.
    pub fn clock_belief(&self) -> Result<Option<Belief>> {
        let last_step = || self.one("SELECT at FROM ledger ORDER BY id DESC LIMIT 1", [], |row| time(row, "at"));
        let seen = self.marked_time(Mark::ClockSeen)?.map_or_else(last_step, |seen| Ok(Some(seen)))?;
        let (lead, probation) = (self.marked_span(Mark::ClockLead)?, self.marked_span(Mark::ClockProbation)?);
        Ok(seen.map(|seen| Belief { seen, lead, probation }))
    }

    pub fn save_clock_belief(&self, belief: &Belief) -> Result<()> {
        self.mark_time(Mark::ClockSeen, belief.seen)?;
        self.set_mark(Mark::ClockLead, belief.lead.as_secs())?;
        self.set_mark(Mark::ClockProbation, belief.probation.as_secs())
    }

    /// `now` without the jumps that are still in doubt. What cannot be undone goes by this.
    pub fn believed(&self, now: Timestamp) -> Result<Timestamp> {
        Ok(now - self.marked_span(Mark::ClockLead)?)
    }

    fn marked_span(&self, mark: Mark) -> Result<SignedDuration> {
        Ok(SignedDuration::from_secs(self.mark(mark)?.unwrap_or(0)))
    }

    /// Brings back to `now` what would otherwise wait for a time that is far off again. The times of
    /// messages, sends and steps are records, and stay.
    pub fn rewind_to(&self, now: Timestamp) -> Result<()> {
        self.run("UPDATE attempts SET check_at = ?1 WHERE check_at > ?1", [Millis(now)])?;
        self.run("UPDATE pushes SET next_at = ?1 WHERE next_at > ?1", [Millis(now)])?;
        self.run(
            "UPDATE tasks SET updated_at = ?1
             WHERE updated_at > ?1 AND state IN ('need-info', 'wait-confirm', 'confirmed')",
            [Millis(now)],
        )?;
        if self.marked_time(Mark::RestoredAt)?.is_some_and(|restored| restored > now) {
            self.mark_time(Mark::RestoredAt, now)?;
        }
        Ok(())
    }
}
