//! What `doctor` asks about the desktop. None of it moves anything.

use super::sharing::Driver;
use crate::channel::window::screen::Screen;
use crate::channel::window::stop::{Result, Stop};
use crate::desktop::{Focus, Window};
use crate::system::frame::Frame;

/// What a visit takes, and must give back.
#[derive(PartialEq)]
pub struct Belongings {
    pub focus: Focus,
    pub clipboard: Option<String>,
}

impl Driver {
    /// Fails where clicks and keys would be dropped.
    pub fn check_input(&mut self) -> Result<()> {
        Ok(self.desktop.pointer().map(drop)?)
    }

    pub fn examine_system(&mut self) -> Vec<(&'static str, Result<String>)> {
        self.desktop.examine().into_iter().map(|(name, found)| (name, found.map_err(Into::into))).collect()
    }

    pub fn versions(&mut self) -> Vec<(&'static str, String)> {
        self.desktop.versions()
    }

    pub fn belongings(&mut self) -> Result<Belongings> {
        Ok(Belongings { focus: self.desktop.focus()?, clipboard: self.desktop.clipboard_text().ok().flatten() })
    }

    pub fn is_hidden_at_its_centre(&mut self) -> Result<bool> {
        let centre = self.window()?.bounds.centre();
        Ok(!self.desktop.reaches_client(centre)?)
    }

    /// The window's pixels, and whatever the reader makes of them, even nothing.
    pub fn snapshot(&mut self) -> Result<(Window, Frame, Screen)> {
        let window = self.window()?;
        let frame = self.desktop.capture(&window)?;
        let screen = self.reader.read(&frame).map_err(Stop::cannot_see)?;
        Ok((window, frame, screen))
    }
}
