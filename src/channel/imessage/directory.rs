//! The listed chats, by what `chat.db` calls them.

use std::collections::HashMap;

use super::database::Chat;
use super::handle::{Region, group_name, normalise};
use crate::channel::View;

pub struct Directory<'a> {
    pub view: &'a View,
    pub region: Option<Region>,
    by_handle: HashMap<(bool, &'a str), usize>,
}

impl<'a> Directory<'a> {
    pub fn new(view: &'a View, region: Option<Region>) -> Self {
        let keys = view.chats.iter().map(|chat| match chat.address.group {
            true => (true, group_name(&chat.address.handle)),
            false => (false, chat.address.handle.as_str()),
        });
        Self { view, by_handle: keys.zip(0..).collect(), region }
    }

    pub fn person(&self, handle: &str) -> Option<usize> {
        self.by_handle.get(&(false, normalise(handle, self.region).as_str())).copied()
    }

    pub fn find(&self, chat: &Chat) -> Option<usize> {
        if chat.group {
            chat.names().find_map(|name| self.by_handle.get(&(true, name)).copied())
        } else {
            self.person(&chat.identifier)
        }
    }
}
