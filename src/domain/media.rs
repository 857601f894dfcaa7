//! Voice messages and pictures: where their bytes are, and why some cannot be opened.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::words::word_enum;

/// The largest voice message or picture that is opened.
pub const MAX_BYTES: u64 = 100 << 20;
/// How many attachments of one message are taken, and how many of one turn are held at once.
pub const MOST_AT_ONCE: usize = 20;
/// How long a channel waits for a file that has not downloaded.
pub const DOWNLOAD_WAIT: Duration = Duration::from_secs(20);
/// Every picture that an agent gets has been made one of these.
pub const SHOWN_AS: &str = "image/jpeg";

/// The bytes behind a message, as its channel hands them over.
#[derive(Debug, Clone, PartialEq)]
pub enum Attachment {
    /// The channel will hand over the same message again, once it has the bytes or has given up.
    Awaited,
    /// What the channel downloaded or cut from the screen.
    Bytes {
        bytes: Arc<[u8]>,
        mime: String,
    },
    Unavailable(Unopened),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct MediaFile {
    pub path: PathBuf,
    /// What the sender claims. The bytes decide.
    pub mime: String,
}

word_enum! {
    /// Why a voice message was not heard, or a picture not seen.
    pub enum Unopened {
        Missing = "missing",
        Damaged = "damaged",
        UnknownFormat = "unknown-format",
        TooManyBytes = "too-many-bytes",
        TooManyPixels = "too-many-pixels",
        TooManySeconds = "too-many-seconds",
        /// The program that converts its format is not installed.
        NoConverter = "no-converter",
        /// The messenger gave no transcript, and no server is set.
        NoTranscript = "no-transcript",
        ServerFailed = "server-failed",
        /// The server heard no words in it.
        NoSpeech = "no-speech",
        /// The turn's own folder could not be written.
        NotStored = "not-stored",
        /// A picture that the agent may not see, and that holds no text.
        NoText = "no-text",
        /// Nothing could look for text in a picture, and so for a verification code.
        NoRecogniser = "no-recogniser",
        TooMany = "too-many",
        /// A picture for which the request to the agent had no room.
        NotShown = "not-shown",
        TimedOut = "timed-out",
    }
}

impl Unopened {
    /// The sound may be fine, so the sender can be told to type instead.
    pub fn is_only_unheard(self) -> bool {
        matches!(self, Self::NoTranscript | Self::ServerFailed | Self::NoSpeech)
    }
}

/// How far the voice message or picture of a stored message has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Media {
    /// Its channel is waiting for it.
    Awaited,
    /// A copy lies in its turn's folder, to be opened.
    Kept,
    /// As `Opened`, and the picture lies in its turn's folder.
    Shown,
    /// The message's text is what was heard or read in it.
    Opened,
    Unopened(Unopened),
}

impl Media {
    pub fn word(self) -> &'static str {
        match self {
            Self::Awaited => "awaited",
            Self::Kept => "kept",
            Self::Shown => "shown",
            Self::Opened => "opened",
            Self::Unopened(why) => why.word(),
        }
    }
}

impl std::str::FromStr for Media {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        let plain = [Self::Awaited, Self::Kept, Self::Shown, Self::Opened].into_iter().find(|it| it.word() == word);
        plain.map_or_else(|| word.parse().map(Self::Unopened), Ok)
    }
}
