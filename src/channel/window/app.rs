//! What must be known of a chat app, beyond what its [`Look`](super::screen::Look) reads.

use jiff::SignedDuration;

use super::labels::Action;
use crate::domain::message::Side;

pub struct App {
    /// As people write it.
    pub name: &'static str,
    pub channel: &'static str,
    /// Where the config has its keys.
    pub table: &'static str,
    pub main_window_titles: &'static [&'static str],
    /// The owner's chat with themselves, as people write it and as each language's client does.
    pub own_chat: &'static str,
    pub own_chat_names: &'static [&'static str],
    /// What a row's preview begins with while the chat's input box holds text.
    pub draft_tags: &'static [&'static str],
    /// The entries that may be chosen in its menus. With none, nothing in it is ever right-clicked.
    pub menu_labels: &'static [(Action, &'static str)],
    /// It draws a time label after a silence of about this long.
    pub label_gap: SignedDuration,
    /// Whose message a notice says was taken back, if it says that.
    pub recalled_by: fn(&str) -> Option<Side>,
    /// A group's name, from a search result that may carry its member count.
    pub group_name: fn(&str) -> &str,
    pub search: Search,
    /// A text that begins so would be run by the app, and not sent.
    pub command_prefix: Option<&'static str>,
    /// When it cannot send, it opens a dialog and leaves the text in the box.
    pub refuses_in_a_dialog: bool,
    /// It may put a late message among older ones, and shows edits in place.
    pub rewrites: bool,
}

/// How a chat that is not in the list is found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Search {
    /// In the field above the list.
    Field,
    /// In a window that this letter opens, with Command or Control.
    Window(char),
    None,
}

impl App {
    /// The own chat's name, without the one in brackets.
    pub fn own_chat_alone(&self) -> &'static str {
        self.own_chat.split_once(" (").map_or(self.own_chat, |(name, _)| name)
    }
}
