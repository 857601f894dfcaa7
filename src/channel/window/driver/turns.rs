//! Sharing the desktop with the drivers of other windows.

use std::time::Duration;

use super::desk::Desk;
use super::sharing::Driver;
use crate::channel::window::stop::{Result, Stop};
use crate::channel::window::timing::SOONEST;

const PATIENCE: Duration = Duration::from_secs(60);
/// The focus goes back some time after the last visit has asked for that.
const HANDING_OVER: Duration = Duration::from_millis(300);

impl Driver {
    /// All that do so must have one clock.
    pub fn share_this_desktop(&mut self) {
        self.desk = Some(Desk::of_this_process());
    }

    pub(super) fn await_turn(&mut self) -> Result<()> {
        let Some(desk) = self.desk.clone().filter(|_| self.turn.is_none()) else { return Ok(()) };
        let turn = desk.await_turn(PATIENCE).ok_or(Stop::disturbed("another app's window still has the keyboard"))?;
        if let Some(last) = desk.inputs().ours {
            while self.clock.elapsed() < last + HANDING_OVER && !self.has_handed_over(last) {
                self.clock.sleep(SOONEST);
            }
        }
        self.turn = Some(turn);
        Ok(())
    }

    /// Whether the `last` input on this desktop was of our own visit, and the focus is back where that found it.
    fn has_handed_over(&mut self, last: Duration) -> bool {
        self.last_visit
            .is_some_and(|(ended, found)| last <= ended && self.desktop.focus().is_ok_and(|now| now == found))
    }

    /// A paste that a stalled client makes late would take the next driver's draft, so the turn lasts until then.
    pub(super) fn end_turn_if_done(&mut self) {
        self.turn.take_if(|_| self.visit.is_none() && !self.loan.is_awaited);
    }

    /// Takes over what the others know of the latest input. False while one of them is at work, since its input
    /// cannot be told from the owner's here.
    pub(super) fn hear_from_the_others(&mut self) -> bool {
        let Some(desk) = self.desk.as_ref().filter(|_| self.visit.is_none()) else { return true };
        let (is_anothers, inputs) = (self.turn.is_none() && desk.is_taken(), desk.inputs());
        self.last_own_input = self.last_own_input.max(inputs.ours);
        self.free_at = self.free_at.max(inputs.owners.map_or(Duration::ZERO, |at| at + self.idle));
        !is_anothers
    }
}
