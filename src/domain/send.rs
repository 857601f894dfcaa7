//! What is known about one try at sending.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use jiff::Timestamp;
use regex::Captures;

use super::message::Address;
use super::pattern::{Pattern, pattern};
use super::text::{fold, same_reading, shapes};
use super::words::word_enum;
use crate::domain::ids::{AttemptId, TurnId};

word_enum! {
    pub enum SendStatus {
        /// On disk, with the key perhaps pressed.
        Pending = "pending",
        Confirmed = "confirmed",
        NotSent = "not-sent",
        Unknown = "unknown",
    }
}

impl SendStatus {
    /// No later look changes it.
    pub fn is_settled(self) -> bool {
        matches!(self, Self::Confirmed | Self::NotSent)
    }
}

/// The signals read back after a send, each recorded under its name.
pub type Evidence = BTreeMap<String, serde_json::Value>;

#[derive(Debug, Clone)]
pub struct Attempt {
    pub id: AttemptId,
    pub turn: TurnId,
    pub request_id: String,
    pub address: Address,
    /// With the signature.
    pub text: String,
    /// The channel's note of how the chat stood before, so that no older message counts as this one.
    pub before: String,
    pub status: SendStatus,
    pub at: Timestamp,
    /// How often it has been looked for.
    pub checks: u32,
}

/// Whether `seen` is how `sent` shows in a chat, where a code like `[微笑]` becomes a picture.
pub fn shows_as(sent: &str, seen: &str) -> bool {
    static CODE: LazyLock<Pattern> = LazyLock::new(|| pattern(r"\[\p{L}{1,12}\]"));
    static LOOK_ALIKES: LazyLock<Pattern> = LazyLock::new(|| pattern(r"[0-9][OoIlSBZ]|[OoIlSBZ][0-9]|[OIlSBZ]{3}"));
    let sent = super::codes::mask(sent);
    let seen = super::codes::mask(seen);
    same_reading(&sent, &seen)
        || same_reading(&CODE.replace_all(&sent, ""), &CODE.replace_all(&seen, ""))
        || LOOK_ALIKES.is_match(&sent) && same_reading(&blurred(&sent), &blurred(&seen))
}

/// In something like an order's number, the recogniser takes O for 0, and runs 1, l and I together.
fn blurred(text: &str) -> String {
    static NUMBER: LazyLock<Pattern> = LazyLock::new(|| pattern(r"[0-9A-Za-z]{5,}"));
    let blur = |number: &Captures| {
        let mut characters: Vec<char> = shapes(&number[0]).chars().collect();
        characters.dedup();
        String::from_iter(characters)
    };
    NUMBER.replace_all(&fold(text), blur).into_owned()
}
