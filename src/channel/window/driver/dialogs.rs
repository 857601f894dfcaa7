//! A window that the client opens in answer to a key of ours, and that takes the focus.

use std::time::Duration;

use super::sharing::Driver;
use crate::channel::window::stop::{Result, Stop};
use crate::channel::window::timing::{DRAWING, GLANCE, STALL};
use crate::desktop::{Key, WindowId};

impl Driver {
    pub fn focused_dialog(&mut self) -> Result<Option<WindowId>> {
        let focused = self.desktop.focus()?.window;
        Ok(self.pop_ups()?.iter().map(|window| window.id).find(|id| Some(*id) == focused))
    }

    /// Gives whether it came to hold within `patience`.
    pub fn wait_until(&mut self, patience: Duration, mut holds: impl FnMut(&mut Self) -> Result<bool>) -> Result<bool> {
        let deadline = self.clock.elapsed() + patience;
        loop {
            let late = self.clock.elapsed() > deadline;
            match holds(self)? {
                false if !late => self.clock.sleep(GLANCE),
                held => return Ok(held),
            }
        }
    }

    /// In the main window, the same key could paste into a chat or send.
    pub fn press_in(&mut self, dialog: WindowId, key: Key) -> Result<()> {
        self.check_free()?;
        if self.focused_dialog()? != Some(dialog) {
            return Err(Stop::disturbed("another window took the focus"));
        }
        self.loan.is_awaited |= key == Key::Paste;
        Ok(self.own_input(|desktop| desktop.press(key))?)
    }

    /// The first Escape may only empty its field.
    pub fn close_dialog(&mut self, dialog: WindowId) -> Result<()> {
        for patience in [DRAWING, STALL] {
            self.press_in(dialog, Key::Escape)?;
            if self.await_main_window(patience)? {
                return Ok(());
            }
        }
        Err(Stop::disturbed(format!("a dialog of {}'s does not close", self.app.name)))
    }

    /// Gives whether it has the focus again. The dialog has then taken every key that went to it.
    pub fn await_main_window(&mut self, patience: Duration) -> Result<bool> {
        let is_back = self.wait_until(patience, |driver| driver.has_the_focus(false))?;
        self.loan.is_awaited &= !is_back;
        Ok(is_back)
    }
}
