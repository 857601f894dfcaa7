//! Outside its hours on duty the agent says nothing of its own accord. What the owner orders still goes.

use jiff::ZonedDateTime;

use super::model::Turn;
use crate::domain::cause::Cause;
use crate::domain::lifecycle::Wait;
use crate::domain::policy::Party;

impl Turn {
    /// Gives whether it must wait for those hours.
    pub fn wait_for_duty(&mut self, now: &ZonedDateTime, party: &Party) -> bool {
        let is_ordered = !self.answers_messages() || self.progress.redone || self.is_with_the_owner();
        let Some(start) = party.limits.duty_hours.start_after(now).filter(|_| !is_ordered) else { return false };
        // The owner, whose hours these are, no longer sees it as unread.
        if self.wait(Wait::OffDuty, Some(start)) && self.progress.marked_read {
            self.alert(Wait::OffDuty, Cause::ReadOffDuty);
        }
        true
    }
}
