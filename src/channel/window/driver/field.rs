//! The focused text field, through the clipboard.

use std::time::Duration;

use super::clipboard::plain_lines;
use super::sharing::Driver;
use crate::channel::window::stop::Result;
use crate::channel::window::timing::STALL;
use crate::desktop::Key;

/// Without a marker, a swallowed copy would hand us back what we pasted.
const MARKER: &str = "\u{2063}";
const CLIPBOARD_CHECK: Duration = Duration::from_millis(2);

pub enum Deletion {
    Pressed,
    OtherText,
    NoCopy,
}

impl Driver {
    /// The focused field's exact text, or `None` if the copy never came.
    pub fn copy_all(&mut self) -> Result<Option<String>> {
        let copied = self.select_all()?;
        self.deselect().map(|()| copied)
    }

    /// With everything selected, the next key would replace it.
    fn deselect(&mut self) -> Result<()> {
        self.press(Key::Right)
    }

    /// Like `copy_all`, but leaves the text selected. The copy is the proof that it is.
    fn select_all(&mut self) -> Result<Option<String>> {
        self.mark_clipboard()?;
        self.press(Key::SelectAll)?;
        self.press(Key::Copy)?;
        self.await_copy(STALL)
    }

    pub fn mark_clipboard(&mut self) -> Result<()> {
        self.put_on_clipboard(MARKER)
    }

    /// What the client has copied since `mark_clipboard`, or `None` if the copy never came.
    pub fn await_copy(&mut self, patience: Duration) -> Result<Option<String>> {
        let deadline = self.clock.elapsed() + patience;
        let copied = loop {
            match self.desktop.clipboard_text()?.filter(|text| text != MARKER) {
                None if self.clock.elapsed() < deadline => self.clock.sleep(CLIPBOARD_CHECK),
                copied => break copied,
            }
        };
        self.loan.copy_is_late = copied.is_none();
        if let Some(copied) = &copied {
            self.note_answer();
            // The client's own copy is not marked to stay on this computer and out of histories.
            self.write_clipboard(copied)?;
        }
        Ok(copied.as_deref().map(plain_lines))
    }

    /// Empties the focused field if all that it holds `is_ours`, and otherwise leaves it as it is.
    pub fn delete_if(&mut self, is_ours: impl Fn(&str) -> bool) -> Result<Deletion> {
        // The first copy may be an earlier one, which a stalled client makes before clicks that move the focus.
        for _ in 0..2 {
            let copied = self.select_all()?;
            if !copied.as_deref().is_some_and(&is_ours) {
                self.deselect()?;
                return Ok(if copied.is_some() { Deletion::OtherText } else { Deletion::NoCopy });
            }
        }
        // A window manager can pass our click on after our keys, which undoes the selection.
        self.press(Key::SelectAll)?;
        self.press(Key::Backspace).map(|()| Deletion::Pressed)
    }
}
