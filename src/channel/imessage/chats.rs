//! Which of Messages' chats belong to an address.

use super::database::{Chat, Messages};
use super::handle::{self, Region};
use crate::domain::message::Address;

pub fn is_chat_of(chat: &Chat, address: &Address, region: Option<Region>) -> bool {
    match (chat.group, address.group) {
        (true, true) => chat.names().any(|name| name == handle::group_name(&address.handle)),
        (false, false) => handle::normalise(&chat.identifier, region) == address.handle,
        _ => false,
    }
}

/// The guids of the chats at an address, the one used last at the end. A filter's chat is no place to begin.
pub fn chats_of(messages: &Messages, address: &Address, region: Option<Region>) -> rusqlite::Result<Vec<String>> {
    let chats = messages.chats()?.into_iter().filter(|chat| is_chat_of(chat, address, region));
    let chats = chats.filter(|chat| chat.group || handle::unfiltered(&chat.identifier) == chat.identifier);
    let mut guids: Vec<String> = chats.map(|chat| chat.guid).collect();
    guids.sort_by_cached_key(|guid| {
        messages.latest_in(guid, i64::MAX, 1).ok().and_then(|rows| Some(rows.last()?.rowid))
    });
    Ok(guids)
}
