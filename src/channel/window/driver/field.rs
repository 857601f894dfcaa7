//! The focused text field, through the clipboard.

use std::time::Duration;

use super::clipboard::plain_lines;
use super::sharing::Driver;
use crate::channel::window::stop::Result;
use crate::channel::window::timing::STALL;
use crate::desktop::Key;

/// Without a marker, a swallowed copy would hand us back what we pasted.
const MARKER: &str = "\u{2063}";
const CLIPBOARD_CHECK: Duration = Duration::from_millis(5);

impl Driver {
    /// The focused field's exact text, or `None` if the copy never came.
    pub fn copy_all(&mut self) -> Result<Option<String>> {
        let copied = self.select_all()?;
        self.deselect().map(|()| copied)
    }

    /// With everything selected, the next key would replace it.
    pub fn deselect(&mut self) -> Result<()> {
        self.press(Key::Right)
    }

    /// Like `copy_all`, but leaves the text selected. The copy is the proof that it is.
    pub fn select_all(&mut self) -> Result<Option<String>> {
        self.put_on_clipboard(MARKER)?;
        self.press(Key::SelectAll)?;
        self.press(Key::Copy)?;
        let deadline = self.clock.elapsed() + STALL;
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

    /// Empties the focused field. Call it only after `select_all` has given the text.
    pub fn delete_all(&mut self) -> Result<()> {
        // A window manager can pass our click on after our keys, which undoes the selection.
        self.press(Key::SelectAll)?;
        self.press(Key::Backspace)
    }
}
