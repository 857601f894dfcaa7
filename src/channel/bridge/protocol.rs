//! The JSON lines spoken with a bridge. `docs/bridges.md` describes them.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::domain::exchange::Erasure;
use crate::domain::media::MOST_AT_ONCE;
use crate::domain::message::Kind;
use crate::domain::words::word_enum;

pub const VERSION: u32 = 1;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum ToBridge<'a> {
    Hello {
        protocol: u32,
        /// Absent when the bridge is started only to be examined.
        #[serde(skip_serializing_if = "Option::is_none")]
        listed: Option<&'a [Chat]>,
    },
    /// The list has changed since `Hello`.
    Listed {
        listed: &'a [Chat],
    },
    Recent,
    /// All that has ever been forgotten on this channel.
    Forget {
        handles: &'a [Erasure],
    },
    Send {
        request_id: &'a str,
        chat: &'a str,
        text: &'a str,
    },
    /// Asks again for the result of a send.
    Query {
        request_id: &'a str,
    },
    /// The message is stored or was not for us, so the bridge need not offer it again.
    Ack {
        id: &'a str,
        chat: &'a str,
    },
}

#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum FromBridge {
    /// The further lines that the bridge understands. One that names none is sent none.
    Hello {
        #[serde(default)]
        understands: Vec<String>,
    },
    Health {
        connected: bool,
        /// Anything but a known word is passed over, as an unknown field is.
        #[serde(default)]
        reason: serde_json::Value,
        #[serde(default)]
        remedy: serde_json::Value,
    },
    Recent {
        chats: Vec<Chat>,
    },
    Forgotten,
    Message(Incoming),
    Result {
        request_id: String,
        status: Delivery,
        id: Option<String>,
        /// An unknown outcome may yet be learnt.
        #[serde(default)]
        ask_again: bool,
    },
    #[serde(other)]
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chat {
    pub chat: String,
    #[serde(default)]
    pub group: bool,
    /// What the messenger calls a recent chat.
    #[serde(skip_serializing)]
    pub name: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct Incoming {
    pub id: String,
    pub chat: String,
    #[serde(default)]
    pub text: String,
    pub kind: Option<String>,
    pub sender: Option<String>,
    #[serde(default)]
    pub from_me: bool,
    pub at: Option<Timestamp>,
    /// Anything but a string is passed over, as an unknown field is.
    #[serde(default)]
    pub quote: serde_json::Value,
    /// Anything but a list is passed over.
    #[serde(default, deserialize_with = "attached")]
    pub attachments: Vec<Attached>,
    /// The id of the message that this one gives a new text, or deletes.
    pub revises: Option<String>,
    #[serde(default)]
    pub deleted: bool,
    /// It was offered before the bridge first said that it is connected.
    #[serde(skip)]
    pub early: bool,
}

#[derive(Debug, Clone, Default, Deserialize)]
pub struct Attached {
    pub path: Option<PathBuf>,
    pub mime: Option<String>,
    /// What the sender called it.
    pub name: Option<String>,
}

/// One that is malformed counts as a file, so that its message is not lost. One past the limit stands for the rest.
fn attached<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<Attached>, D::Error> {
    let serde_json::Value::Array(list) = serde_json::Value::deserialize(from)? else { return Ok(Vec::new()) };
    Ok(list.into_iter().take(MOST_AT_ONCE + 1).map(|one| serde_json::from_value(one).unwrap_or_default()).collect())
}

impl Incoming {
    pub fn kind(&self) -> Kind {
        self.kind.as_deref().map_or(Kind::Text, Kind::named_by_a_channel)
    }

    /// About what it takes in memory.
    pub fn bytes(&self) -> usize {
        let texts = [Some(&*self.id), Some(&self.chat), Some(&self.text), self.sender.as_deref(), self.quote.as_str()];
        let attached = self.attachments.iter().map(|Attached { path, mime, name }| {
            path.as_ref().map_or(0, |path| path.as_os_str().len())
                + mime.iter().chain(name).map(String::len).sum::<usize>()
        });
        size_of::<Self>() + attached.sum::<usize>() + texts.into_iter().flatten().map(str::len).sum::<usize>()
    }
}

word_enum! {
    pub enum Delivery {
        Sent = "sent",
        /// Certainly nothing went.
        Failed = "failed",
        Unknown = "unknown",
    }
}
