//! Reading a pop-up as a menu.

use super::menu_state::Standing;
use super::sharing::Driver;
use crate::channel::window::labels::{Action, Labels};
use crate::channel::window::screen::Line;
use crate::channel::window::stop::Result;
use crate::desktop::{Presence, Window};
use crate::system::geometry::Rect;

/// With fewer it may be a tooltip, which leaves Escape to the main window.
const FEWEST_ROWS: usize = 2;

/// A menu as it was read. Only the driver makes one.
#[derive(PartialEq)]
pub struct Menu {
    pub(super) window: Window,
    pub(super) frame: Rect,
    pub(super) rows: Vec<Line>,
}

impl Menu {
    pub fn rows(&self) -> &[Line] {
        &self.rows
    }

    pub fn offers(&self, labels: &Labels, action: Action) -> bool {
        labels.pick(action, &self.rows, self.frame).is_some()
    }
}

impl Driver {
    /// `None` also if it closes while it is captured.
    pub(super) fn read_menu(&mut self, window: Window) -> Option<Menu> {
        let frame = self.desktop.capture(&window).ok()?;
        let rows = self.reader.read_menu(&frame).ok().filter(|rows| rows.len() >= FEWEST_ROWS)?;
        Some(Menu { window, frame: frame.bounds(), rows })
    }

    /// Takes any pop-up for a menu. One that is half drawn or in unknown words takes the wheel like any other.
    pub fn suspect_a_menu(&mut self) -> Result<()> {
        let is_up = |window: &Window| window.is_pop_up && window.presence == Presence::Shown;
        if !self.app.menu_labels.is_empty() && self.desktop.windows()?.iter().any(is_up) {
            self.menus.standing = Standing::Unanswered;
        }
        Ok(())
    }

    /// Looks for a menu that the owner or a crash has left open, or that came late.
    pub(super) fn notice_any_menu(&mut self) -> Result<()> {
        for window in self.pop_ups()? {
            let Some(menu) = self.read_menu(window) else { continue };
            let familiar = menu.rows.iter().filter(|row| self.menus.labels.is_familiar(row));
            if familiar.count() >= FEWEST_ROWS && self.menus.standing == Standing::Closed {
                self.menus.standing = Standing::Seen(menu.window.id);
            }
        }
        Ok(())
    }
}
