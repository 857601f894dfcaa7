//! Cheap signs that a window is worth reading. They say where to look, never what was said.

use std::collections::BTreeSet;
use std::time::Duration;

pub trait Triggers {
    /// What has happened since the last call. `seen` holds the keys of the notifications already
    /// reported, and is kept across restarts.
    fn poll(&mut self, seen: &mut Option<BTreeSet<String>>, now: Duration) -> Signs;

    /// Whether a message would be noticed by its notification.
    fn has_notifications(&self) -> bool;

    /// Opening a chat changes the app's files too, and that is no news.
    fn ignore_file_changes_so_far(&mut self);

    /// Says whether the last change of files led to anything.
    fn file_change_found(&mut self, something: bool);

    /// Why some triggers do not work, with the remedy.
    fn fault(&self) -> Option<String>;
}

pub struct Signs {
    /// The title of each new notification, if it could be read.
    pub titles: Vec<Option<String>>,
    pub files_changed: bool,
}

impl Signs {
    pub fn any(&self) -> bool {
        !self.titles.is_empty() || self.files_changed
    }
}

/// For a window that is only polled.
pub struct NoTriggers;

impl Triggers for NoTriggers {
    fn poll(&mut self, _seen: &mut Option<BTreeSet<String>>, _now: Duration) -> Signs {
        Signs { titles: Vec::new(), files_changed: false }
    }

    fn has_notifications(&self) -> bool {
        false
    }

    fn ignore_file_changes_so_far(&mut self) {}

    fn file_change_found(&mut self, _something: bool) {}

    fn fault(&self) -> Option<String> {
        None
    }
}
