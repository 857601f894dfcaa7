//! Who has lately written, for `doctor` and `people suggest`. The Bot API lists no chats, and this is never stored.

use super::types::{Event, Update};
use crate::domain::text::shorten;

const MOST_CHATS: usize = 100;
const LONGEST_NAME: usize = 64;

#[derive(Default)]
pub struct Recent {
    /// Ids and names, the latest first.
    pub chats: Vec<(i64, String)>,
    /// The latest user who spoke to the bot itself, while the owner has not.
    pub stranger: Option<i64>,
    knows_the_owner: bool,
}

impl Recent {
    pub fn take(&mut self, updates: &[Update], owner: i64, bot: i64) {
        for Update { event, .. } in updates {
            self.knows_the_owner |= event.speaker() == Some(owner);
            self.stranger = event.speaker().or(self.stranger).filter(|_| !self.knows_the_owner);
            if let Event::BusinessMessage(message) = event
                && ![owner, bot].contains(&message.chat.id)
            {
                let names = [&message.chat.first_name, &message.chat.last_name];
                let words: Vec<&str> = names.into_iter().flatten().flat_map(|name| name.split_whitespace()).collect();
                self.chats.retain(|(id, _)| *id != message.chat.id);
                self.chats.insert(0, (message.chat.id, shorten(&words.join(" "), LONGEST_NAME)));
                self.chats.truncate(MOST_CHATS);
            }
        }
    }
}
