//! What is known of the client's menus.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::channel::window::labels::{Action, Labels};
use crate::desktop::WindowId;
use crate::domain::backoff::Backoff;

/// After this many tries in a row that found no menu or no label, an action is left alone for a while.
const MISSES_BEFORE_A_REST: u32 = 4;
const REST: Backoff = Backoff::seconds(60, 4, 24 * 3600);

/// Unless it is `Closed`, no click or key goes to the main window, since a menu could take it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    Closed,
    /// The client has yet to answer a right click, or what we did to its menu. Escape could come too late.
    Unanswered,
    /// It has been read, and nothing has been sent to it.
    Seen(WindowId),
}

pub struct Menus {
    pub labels: Labels,
    pub(super) standing: Standing,
    /// How many in a row, and when the action is next tried.
    misses: BTreeMap<Action, (u32, Duration)>,
}

impl Menus {
    pub(super) fn new(labels: Labels) -> Self {
        Self { labels, standing: Standing::Closed, misses: BTreeMap::new() }
    }

    pub fn is_worth_trying(&self, action: Action, now: Duration) -> bool {
        self.labels.has_any_for(action) && self.misses.get(&action).is_none_or(|(_, again)| now >= *again)
    }

    pub fn note_miss(&mut self, action: Action, now: Duration) {
        let (count, again) = self.misses.entry(action).or_default();
        *count += 1;
        *again = now + count.checked_sub(MISSES_BEFORE_A_REST).map_or(Duration::ZERO, |rests| REST.after(rests));
    }

    pub fn note_hit(&mut self, action: Action) {
        self.misses.remove(&action);
    }
}
