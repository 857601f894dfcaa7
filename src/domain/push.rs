//! An alert on its way to the owner.

use serde::Serialize;

use super::notice::Notice;
use super::words::word_enum;
use crate::domain::ids::{TaskId, TurnId};

word_enum! {
    pub enum RouteKind {
        SelfChat = "imessage",
        /// File Transfer.
        WeChat = "wechat",
        /// The owner's chat with their bot.
        Telegram = "telegram",
        Ntfy = "ntfy",
        Bark = "bark",
        Webhook = "webhook",
        /// The computer's own notifications, used while no other route is set that notifies.
        Desktop = "desktop",
    }
}

impl RouteKind {
    /// Only the owner writes there, so it gets the answers to their commands.
    pub fn is_own_chat(self) -> bool {
        matches!(self, Self::SelfChat | Self::WeChat | Self::Telegram)
    }
}

/// All of an alert that may leave the owner's own devices: ids and fixed words.
#[derive(Debug, Clone, Serialize)]
pub struct Outline {
    /// The same on every try, so that a receiver can drop a repeat.
    pub id: String,
    pub at: jiff::Timestamp,
    pub notice: Notice,
    pub person: Option<String>,
    pub turn: Option<TurnId>,
    pub task: Option<TaskId>,
    pub topic: Option<String>,
    /// The same for people to read.
    #[serde(skip)]
    pub line: String,
}

#[derive(Clone)]
pub struct Push {
    pub outline: Outline,
    /// The whole story, signed, for the owner's own chats alone. Its first line is no other alert's, in any store.
    pub private_text: String,
    /// An earlier try was cut off, and may have gone.
    pub interrupted: bool,
    pub card: super::remote::Card,
}

#[derive(Debug, thiserror::Error)]
pub enum Unpushed {
    #[error("{0}")]
    TryAgain(String),
    /// Another try could be a repeat.
    #[error("{0}")]
    Unknown(String),
}
