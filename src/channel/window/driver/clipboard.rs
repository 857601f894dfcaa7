//! Borrowing the owner's clipboard. The client reads and writes it in its own time, so it goes back only when no
//! paste or copy of ours can still be waiting there.

use super::sharing::Driver;
use crate::channel::window::stop::Result;

/// A client copies line breaks in its own way.
pub(super) fn plain_lines(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

impl Driver {
    pub fn put_on_clipboard(&mut self, text: &str) -> Result<()> {
        self.check_undisturbed(true)?;
        self.write_clipboard(text)
    }

    pub(super) fn write_clipboard(&mut self, text: &str) -> Result<()> {
        if self.loan.texts.is_empty() {
            self.desktop.keep_clipboard()?;
        }
        self.loan.texts.insert(plain_lines(text));
        Ok(self.desktop.set_clipboard_text(text)?)
    }

    /// A copy that never came may yet bring this text, which is not the owner's.
    pub fn expect_late_copy(&mut self, text: &str) {
        self.loan.texts.insert(plain_lines(text));
    }

    pub fn may_have_keys_queued(&self) -> bool {
        self.loan.is_awaited
    }

    /// The client takes its input in order, so an answer to the latest shows that none is left.
    pub fn note_answer(&mut self) {
        self.loan.is_awaited = false;
    }

    /// What the owner has copied since takes the place of what we kept.
    pub(super) fn yield_to_a_newer_copy(&mut self) {
        let Self { loan, desktop, .. } = self;
        let is_ours = |text: Option<String>| {
            text.is_some_and(|text| loan.copy_is_late || loan.texts.contains(&plain_lines(&text)))
        };
        if !loan.texts.is_empty() && !desktop.clipboard_text().is_ok_and(is_ours) {
            loan.end();
        }
    }

    /// Until it can go back it is left empty, so that a paste which comes late pastes nothing.
    pub(super) fn give_clipboard_back(&mut self) -> Result<()> {
        match () {
            () if self.loan.texts.is_empty() => Ok(()),
            () if self.loan.is_awaited => self.write_clipboard(""),
            () => {
                self.loan.end();
                Ok(self.desktop.restore_clipboard()?)
            }
        }
    }

    /// The client has quit or logged out, so it has no box left to paste into.
    pub(super) fn note_client_is_gone(&mut self) {
        if std::mem::take(&mut self.loan.is_awaited) && self.visit.is_none() {
            self.yield_to_a_newer_copy();
            self.give_clipboard_back()
                .unwrap_or_else(|stop| tracing::warn!(%stop, "could not give the clipboard back"));
            self.end_turn_if_done();
        }
    }
}
