//! The parts of the Bot API's objects that are used, under the API's own names.

use jiff::Timestamp;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The kinds of update that are asked for.
pub const KINDS: [&str; 6] = [
    "business_connection",
    "business_message",
    "edited_business_message",
    "deleted_business_messages",
    "message",
    "callback_query",
];

#[derive(Clone)]
pub struct Update {
    pub id: i64,
    pub event: Event,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    BusinessConnection(BusinessConnection),
    BusinessMessage(Box<Message>),
    EditedBusinessMessage(Box<Message>),
    DeletedBusinessMessages(BusinessMessagesDeleted),
    /// To the bot itself.
    Message(Box<Message>),
    CallbackQuery(Box<CallbackQuery>),
    /// Of another kind, or of someone else's account.
    #[serde(skip)]
    Ignored,
    #[serde(skip)]
    Unreadable,
}

/// Each is read by itself, so that one which cannot be read holds up no other.
#[derive(Deserialize)]
pub struct RawUpdate {
    update_id: i64,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl From<RawUpdate> for Update {
    fn from(RawUpdate { update_id, mut rest }: RawUpdate) -> Self {
        rest.retain(|kind, _| KINDS.contains(&kind.as_str()));
        let event = if rest.is_empty() {
            Event::Ignored
        } else {
            serde_json::from_value(rest.into()).unwrap_or(Event::Unreadable)
        };
        Self { id: update_id, event }
    }
}

impl Event {
    /// The connection and the chat, if this happened in a chat of a connected account.
    pub fn place(&self) -> Option<(&str, &Chat)> {
        match self {
            Self::BusinessMessage(message) | Self::EditedBusinessMessage(message) => {
                Some((message.business_connection_id.as_deref().unwrap_or_default(), &message.chat))
            }
            Self::DeletedBusinessMessages(deleted) => Some((&deleted.business_connection_id, &deleted.chat)),
            _ => None,
        }
    }

    /// The user who said this to the bot itself.
    pub fn speaker(&self) -> Option<i64> {
        match self {
            Self::BusinessConnection(connection) => Some(connection.user.id),
            Self::Message(message) => message.from.map(|from| from.id),
            Self::CallbackQuery(query) => Some(query.from.id),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct User {
    pub id: i64,
}

#[derive(Deserialize)]
pub struct Me {
    pub username: String,
    #[serde(default)]
    pub can_connect_to_business: bool,
}

#[derive(Deserialize)]
pub struct WebhookInfo {
    #[serde(default)]
    pub url: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BusinessConnection {
    pub id: String,
    pub user: User,
    pub is_enabled: bool,
    #[serde(default)]
    pub rights: BusinessBotRights,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct BusinessBotRights {
    #[serde(default)]
    pub can_reply: bool,
}

#[derive(Clone, Deserialize)]
pub struct Chat {
    /// Of a private chat, the other user's.
    pub id: i64,
    pub first_name: Option<String>,
    pub last_name: Option<String>,
}

#[derive(Clone, Deserialize)]
pub struct Message {
    pub message_id: i64,
    #[serde(with = "jiff::fmt::serde::timestamp::second::required")]
    pub date: Timestamp,
    pub chat: Chat,
    pub from: Option<User>,
    pub business_connection_id: Option<String>,
    pub sender_business_bot: Option<User>,
    #[serde(default)]
    pub is_from_offline: bool,
    pub forward_origin: Option<IgnoredAny>,
    pub via_bot: Option<User>,
    pub reply_to_message: Option<Box<Message>>,
    pub quote: Option<TextQuote>,
    pub text: Option<String>,
    pub caption: Option<String>,
    #[serde(default)]
    pub photo: Vec<Media>,
    pub voice: Option<Media>,
    pub document: Option<Media>,
    /// The other kinds of content, of which only a few words are taken.
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

#[derive(Clone, Deserialize)]
pub struct TextQuote {
    pub text: String,
}

/// A `PhotoSize`, `Voice` or `Document`.
#[derive(Clone, Deserialize)]
pub struct Media {
    pub file_id: String,
    pub file_size: Option<u64>,
    pub mime_type: Option<String>,
    pub file_name: Option<String>,
    pub width: Option<u32>,
}

#[derive(Deserialize)]
pub struct File {
    pub file_path: Option<String>,
    pub file_size: Option<u64>,
}

#[derive(Clone, Deserialize)]
pub struct BusinessMessagesDeleted {
    pub business_connection_id: String,
    pub chat: Chat,
    pub message_ids: Vec<i64>,
}

#[derive(Clone, Deserialize)]
pub struct CallbackQuery {
    pub id: String,
    pub from: User,
    /// Its `date` is 0 if the bot can no longer see it.
    pub message: Option<Message>,
    pub data: Option<String>,
}
