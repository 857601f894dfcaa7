//! Messages, as every channel hands them over.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::media::Attachment;
use super::words::word_enum;

/// Longer texts are cut before they are stored.
pub const MAX_CHARACTERS: usize = 20_000;
/// In the key of a part, between its message's key and its number.
const PART: &str = "#part-";

word_enum! {
    pub enum Side {
        In = "in",
        Out = "out",
    }
}

word_enum! {
    pub enum Kind {
        Text = "text",
        Image = "image",
        Sticker = "sticker",
        Voice = "voice",
        Video = "video",
        File = "file",
        Card = "card",
        Other = "other",
        /// Its body is damaged.
        Unreadable = "unreadable",
        Time = "time",
        Notice = "notice",
        /// What the owner told the agent, which the other side has not seen.
        Note = "note",
        /// A tapback.
        Reaction = "reaction",
    }
}

impl Kind {
    /// No channel can make a note, which an agent takes for the owner's word.
    pub fn named_by_a_channel(word: &str) -> Self {
        word.parse().ok().filter(|kind| *kind != Self::Note).unwrap_or(Self::Other)
    }

    /// Of an attachment.
    pub fn of_mime(mime: &str) -> Self {
        match mime.trim().to_ascii_lowercase().split('/').next() {
            Some("image") => Self::Image,
            Some("video") => Self::Video,
            Some("audio") => Self::Voice,
            _ => Self::File,
        }
    }

    /// Whether its bytes can be opened.
    pub fn is_a_medium(self) -> bool {
        matches!(self, Self::Image | Self::Voice)
    }

    /// Whether someone said this, as opposed to the client remarking on the chat.
    pub fn is_spoken(self) -> bool {
        !matches!(self, Self::Time | Self::Notice | Self::Reaction)
    }
}

/// One conversation on one channel.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "internal", derive(Default))]
pub struct Address {
    pub channel: String,
    /// As the config lists it: a chat name, number, e-mail address or chat id.
    pub handle: String,
    pub group: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Message {
    /// Unique within its chat. A key that is already stored marks a repeat.
    pub key: String,
    pub side: Side,
    pub kind: Kind,
    /// In groups only.
    pub sender: Option<String>,
    /// For other kinds, whatever describes them: a file name, a heading, a transcript.
    pub text: String,
    pub quote: Option<String>,
    pub at: Timestamp,
    /// `at` comes from a coarse label, or from when the message was first seen.
    pub approximate: bool,
    /// A character may be misread, or a word misheard.
    pub doubtful: bool,
    /// From before the chat was listed: context, never answered.
    pub history: bool,
    /// Read-only mode saw it come and left it unread, so no later mode answers it.
    pub withheld: bool,
    /// Anyone can put any sender on it, as on an SMS.
    pub forgeable: bool,
    /// What the channel needs in order to reply in the same place.
    pub route: Option<String>,
    /// Only as a channel hands it over. A stored message has none.
    pub attachment: Option<Attachment>,
}

impl Message {
    /// With nothing in it longer than [`MAX_CHARACTERS`].
    pub fn bounded(&self) -> Self {
        let cut = |text: &str| super::text::shorten(text, MAX_CHARACTERS);
        let (sender, quote) = (self.sender.as_deref().map(cut), self.quote.as_deref().map(cut));
        Self { text: cut(&self.text), sender, quote, ..self.clone() }
    }

    pub fn new(key: String, side: Side, kind: Kind, text: String, at: Timestamp) -> Self {
        Self {
            key,
            side,
            kind,
            sender: None,
            text,
            quote: None,
            at,
            approximate: false,
            doubtful: false,
            history: false,
            withheld: false,
            forgeable: false,
            route: None,
            attachment: None,
        }
    }

    /// An attachment that came in one with this message, and is stored after it.
    pub fn part(&self, number: usize, kind: Kind, text: String) -> Self {
        Self { key: format!("{}{PART}{number}", self.key), kind, text, quote: None, attachment: None, ..self.clone() }
    }

    /// A picture's text is to be what it shows, so its caption becomes a message of its own before it.
    pub fn into_caption_and_picture(self) -> [Self; 2] {
        let picture =
            Self { key: format!("{}{PART}picture", self.key), text: String::new(), quote: None, ..self.clone() };
        [Self { kind: Kind::Text, attachment: None, ..self }, picture]
    }

    /// The keys of all the parts of a message lie between these two.
    pub fn keys_of_parts(whole: &str) -> (String, String) {
        (format!("{whole}{PART}"), format!("{whole}{PART}~"))
    }

    /// The key of the message that this is a part of.
    pub fn part_of(&self) -> Option<&str> {
        self.key.rsplit_once(PART).map(|(whole, _)| whole)
    }
}
