//! Taking a picture out of a frame, which is not kept.

use super::sharing::Driver;
use crate::channel::window::screen::Screen;
use crate::channel::window::stop::{Result, Stop};
use crate::system::geometry::Rect;

impl Driver {
    /// As a PNG, the part that `pick` chooses from the reading of that same frame.
    pub fn cut(&mut self, pick: impl FnOnce(&Screen) -> Option<Rect>) -> Result<Option<Vec<u8>>> {
        let (_, frame, screen) = self.snapshot()?;
        pick(&screen).map(|part| self.reader.cut(&frame, part)).transpose().map_err(Stop::cannot_see)
    }
}
