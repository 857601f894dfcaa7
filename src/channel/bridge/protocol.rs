//! The JSON lines spoken with a bridge. `docs/bridges.md` describes them.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::domain::words::word_enum;

pub const VERSION: u32 = 1;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum ToBridge<'a> {
    Hello {
        protocol: u32,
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
    Health {
        connected: bool,
    },
    Message(Incoming),
    Result {
        request_id: String,
        status: Delivery,
        id: Option<String>,
    },
    #[serde(other)]
    Unknown,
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
    /// It was offered before the bridge first said that it is connected.
    #[serde(skip)]
    pub early: bool,
}

impl Incoming {
    /// About what it takes in memory.
    pub fn bytes(&self) -> usize {
        let texts = [Some(&*self.id), Some(&self.chat), Some(&self.text), self.sender.as_deref(), self.quote.as_str()];
        size_of::<Self>() + texts.into_iter().flatten().map(str::len).sum::<usize>()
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
