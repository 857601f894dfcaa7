//! What the engine keeps for this channel. It holds no name, no text and no token.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::types::{BusinessConnection, Media, Message};
use crate::channel::{View, parse_cursor};
use crate::domain::message::{Address, Kind};
use crate::domain::text::digest;

/// How long Telegram keeps an update.
pub const KEPT_FOR: SignedDuration = SignedDuration::from_hours(24);
/// After a week with no update, numbers start again at random, and an old offset could confirm what nobody has read.
const OFFSET_HOLDS_FOR: SignedDuration = SignedDuration::from_hours(72);
const MOST_ECHOES: usize = 8;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Cursor {
    pub bot: i64,
    /// The first update that is not stored, and when the one before it was.
    pub next: Option<(i64, Timestamp)>,
    /// When nothing was last left to read.
    pub heard: Option<Timestamp>,
    /// The owner's.
    pub connection: Option<BusinessConnection>,
    /// A listed chat has written to this user, while no connection of the owner's was known.
    pub likely_owner: Option<i64>,
    /// No reply goes before this, since Telegram has asked for a wait.
    pub quiet_until: Option<Timestamp>,
    /// Updates were lost, and the owner has not been told yet.
    pub has_missed: bool,
}

impl Cursor {
    /// Another bot's offset, or another owner's connection, does not count.
    pub fn of(view: &View, bot: i64, owner: i64) -> Self {
        let stored = parse_cursor::<Self>(view.cursor.as_deref()).filter(|cursor| cursor.bot == bot);
        let mut cursor = stored.unwrap_or(Self { bot, ..Self::default() });
        cursor.connection.take_if(|connection| connection.user.id != owner);
        cursor.likely_owner.take_if(|user| *user == owner);
        cursor
    }

    pub fn offset(&self, now: Timestamp) -> Option<i64> {
        self.next.filter(|(_, at)| now.duration_since(*at) < OFFSET_HOLDS_FOR).map(|(offset, _)| offset)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ChatCursor {
    /// When the chat was listed, until all that waited by then has been read. After that no clock is asked.
    pub listed_at: Option<Timestamp>,
    /// The first message that was no history.
    pub first_new: Option<i64>,
    pub latest: i64,
    /// The bot's latest messages that came back as updates, each with the print of its text.
    pub echoes: Vec<(i64, u16)>,
    /// Oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<AwaitedFile>,
}

/// The voice message or picture of a message that is stored without it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AwaitedFile {
    pub message: i64,
    pub at: Timestamp,
    pub kind: Kind,
    pub mime: String,
    /// Of no use without the token.
    id: String,
    size: Option<u64>,
}

impl AwaitedFile {
    pub fn new(message: &Message, (media, kind, usual_mime): (&Media, Kind, &str)) -> Self {
        let (id, mime) = (media.file_id.clone(), media.mime_type.as_deref().unwrap_or(usual_mime).to_owned());
        Self { message: message.message_id, at: message.date, kind, mime, id, size: media.file_size }
    }

    pub fn media(&self) -> Media {
        Media { file_id: self.id.clone(), file_size: self.size, mime_type: None, file_name: None, width: None }
    }
}

impl ChatCursor {
    pub fn is_history(&self, message: &Message) -> bool {
        self.listed_at.is_some_and(|listed| message.date.as_second() < listed.as_second())
    }

    pub fn note_echo(&mut self, echo: (i64, u16)) {
        self.echoes.insert(0, echo);
        self.echoes.truncate(MOST_ECHOES);
    }
}

/// The id and print of `message`, if this bot sent it.
pub fn echo_of(message: &Message, bot: i64) -> Option<(i64, u16)> {
    let text =
        message.text.as_deref().filter(|_| message.sender_business_bot.is_some_and(|sender| sender.id == bot))?;
    Some((message.message_id, digest(text)))
}

#[derive(Clone)]
pub struct ListedChat {
    pub address: Address,
    pub cursor: ChatCursor,
    /// As it stands in the store.
    pub stored: Option<ChatCursor>,
}

/// By the user's id.
pub type Chats = BTreeMap<i64, ListedChat>;

pub fn chats_of(view: &View, now: Timestamp) -> Chats {
    let chats = view.chats.iter().filter_map(|chat| {
        let stored: Option<ChatCursor> = parse_cursor(chat.cursor.as_deref());
        let cursor = stored.clone().unwrap_or(ChatCursor { listed_at: Some(now), ..ChatCursor::default() });
        Some((chat.address.handle.parse().ok()?, ListedChat { address: chat.address.clone(), cursor, stored }))
    });
    chats.collect()
}
