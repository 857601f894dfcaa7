//! What must be known of a chat app, beyond what its [`Look`](super::screen::Look) reads.

use jiff::SignedDuration;

use crate::domain::message::Side;

pub struct App {
    /// As people write it.
    pub name: &'static str,
    /// The channel's name, which is also its table in the config.
    pub channel: &'static str,
    pub main_window_titles: &'static [&'static str],
    /// The owner's chat with themselves, as people write it and as each language's client does.
    pub own_chat: &'static str,
    pub own_chat_names: &'static [&'static str],
    /// What a row's preview begins with while the chat's input box holds text.
    pub draft_tags: &'static [&'static str],
    /// It draws a time label after a silence of about this long.
    pub label_gap: SignedDuration,
    /// Whose message a notice says was taken back, if it says that.
    pub recalled_by: fn(&str) -> Option<Side>,
    /// A group's name, from a search result that may carry its member count.
    pub group_name: fn(&str) -> &str,
}
