//! The simulated client's menus: how they behave, and what has been done with them.

use std::time::Duration;

use jiff::Timestamp;

use crate::desktop::Key;
use crate::system::geometry::Point;

/// What an entry does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Command {
    Copy,
    Transcribe,
    MarkUnread,
    /// Something that the daemon must never do. It is only recorded.
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tongue {
    Simplified,
    Traditional,
    English,
    /// One whose labels the daemon does not know.
    French,
}

pub type Entry = (&'static str, Command);

#[derive(Debug, Clone)]
pub struct Menu {
    /// Its corner, as a pixel of the main window.
    pub at: Point,
    pub chat: usize,
    /// `None` for the menu of a row.
    pub bubble: Option<usize>,
    pub entries: Vec<Entry>,
    pub(super) shown_at: Timestamp,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Habits {
    /// If not the client's own.
    pub tongue: Option<Tongue>,
    /// The seed of its entries' order.
    pub shuffled: Option<u64>,
    pub has_icons: bool,
    /// It has entries that only begin like the listed ones, in their place.
    pub has_near_misses: bool,
    pub never_opens: bool,
    pub opens_after: Duration,
    /// For so long, only this many points of its width and height are there.
    pub unfolding: Option<(Duration, Point)>,
    pub ignores_escape: bool,
    /// Nothing closes it but choosing an entry, or the window losing the focus.
    pub never_closes: bool,
    /// The click that closes it also lands on what lies there.
    pub passes_clicks_on: bool,
}

#[derive(Default)]
pub struct Menus {
    pub habits: Habits,
    pub open: Option<Menu>,
    pub times_opened: usize,
    /// Each with the chat that its menu was of.
    pub chosen: Vec<(Entry, usize)>,
    /// Those pressed with no menu open, each of which closed the open chat.
    pub stray_escapes: usize,
}

impl Menus {
    pub fn shown(&self, now: Timestamp) -> Option<&Menu> {
        self.open.as_ref().filter(|menu| menu.shown_at <= now)
    }

    /// Whether an open menu keeps the key from the window.
    pub(super) fn takes(&mut self, key: Key, now: Timestamp) -> bool {
        let Some((first, chat)) = self.shown(now).map(|menu| (menu.entries[0].0, menu.chat)) else {
            self.stray_escapes += usize::from(key == Key::Escape);
            return false;
        };
        match key {
            Key::Escape if !self.habits.ignores_escape && !self.habits.never_closes => self.open = None,
            Key::Return | Key::ModifiedReturn => {
                self.chosen.push(((first, Command::Other), chat));
                self.open = None;
            }
            _ => {}
        }
        true
    }

    /// Whether an open menu keeps the click from the window. One that is still to come is called off.
    pub(super) fn takes_a_click_outside(&mut self, now: Timestamp) -> bool {
        let is_shown = self.shown(now).is_some();
        if !(is_shown && self.habits.never_closes) {
            self.open = None;
        }
        is_shown && (self.habits.never_closes || !self.habits.passes_clicks_on)
    }
}
