//! What a row says: its words, what they reply to, and what is attached.

use jiff::Timestamp;
use rusqlite::Result;

use super::database::{Attachment, Chat, Messages, Row};
use super::directory::Directory;
use super::handle::normalise;
use super::tapback::{self, Target};
use crate::channel::to_cursor;
use crate::domain::codes;
use crate::domain::message::{Kind, Message, Side};
use crate::domain::text::shorten;

const TWIN_WINDOW: jiff::SignedDuration = jiff::SignedDuration::from_secs(90);
const LONGEST_QUOTE: usize = 600;
/// How far back a tapback's target is sought. Nearly all are found in the first look.
const TAPBACK_LOOKS: [usize; 2] = [10, 300];

/// Where a message came from, kept with it.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Route {
    pub chat: String,
    pub message: String,
}

/// A row of a listed chat.
pub struct Content<'a> {
    pub messages: &'a Messages<'a>,
    pub directory: &'a Directory<'a>,
    pub row: &'a Row,
    pub chat: &'a Chat,
}

/// A message, and the attachment that it stands for.
pub type Part<'a> = (Message, Option<&'a Attachment>);

impl<'a> Content<'a> {
    /// The row's own message, and then one for each further attachment.
    pub fn to_parts(&self, now: Timestamp) -> Result<Vec<Part<'a>>> {
        let Self { row, chat, directory, .. } = *self;
        let handle = normalise(&row.handle, directory.region);
        let own_echo =
            !row.from_me && !row.own_handle.is_empty() && handle == normalise(&row.own_handle, directory.region);
        if own_echo || row.unsent || self.is_preview_twin()? {
            return Ok(Vec::new());
        }
        let side = if row.from_me { Side::Out } else { Side::In };
        let original = Row { text: Ok(row.original.clone().or(Some(row.words()))), ..(*row).clone() }.words();
        let sender = if row.from_me { "" } else { &handle };
        let content = format!("{side}\0{sender}\0{}", codes::mask_even_if_bare(&original));
        let when = row.at.map_or_else(|| row.guid.clone(), |at| at.as_nanosecond().to_string());
        let key = format!("{when}-{:08x}", xxhash_rust::xxh3::xxh3_64(content.as_bytes()) as u32);
        let kind = if self.is_tapback()? { Kind::Reaction } else { row.kind };
        let mut attachments = row.attachments.iter().filter(|_| kind.is_spoken());
        // With no words, the first attachment is the message.
        let first = if kind == Kind::Text { None } else { attachments.next() };
        let text = first.filter(|_| kind == Kind::File).map(Attachment::description).or(row.transcript.clone());
        let message = Message {
            sender: Some(handle).filter(|_| chat.group && !row.from_me),
            forgeable: row.is_forgeable_in(chat),
            route: Some(to_cursor(&Route { chat: chat.guid.clone(), message: row.guid.clone() })),
            quote: self.quote()?,
            ..Message::new(key, side, kind, text.unwrap_or_else(|| row.full_text()), row.at.unwrap_or(now))
        };
        let part =
            |(number, file): (usize, &'a Attachment)| (message.part(number, file.kind, file.description()), Some(file));
        let parts: Vec<Part> = attachments.enumerate().map(part).collect();
        Ok(std::iter::once((message, first)).chain(parts).collect())
    }

    fn is_same_chat(&self, other: &Chat) -> bool {
        self.directory.find(other) == self.directory.find(self.chat)
    }

    /// What was said in another chat is never brought in.
    fn quote(&self) -> Result<Option<String>> {
        let quoted = self.row.replies_to.as_ref().map(|guid| self.messages.by_guid(guid)).transpose()?.flatten();
        let quoted = quoted.filter(|row| !row.unsent && row.chats.iter().any(|chat| self.is_same_chat(chat)));
        Ok(quoted.map(|row| match row.full_text() {
            text if text.is_empty() => format!("[{}]", row.kind),
            text => shorten(&text, LONGEST_QUOTE),
        }))
    }

    fn is_tapback(&self) -> Result<bool> {
        let Self { row, chat, messages, .. } = self;
        // A sticker that is used as a tapback may come with it.
        let only_words = row.subject.is_empty() && row.attachments.iter().all(|file| file.kind == Kind::Sticker);
        if row.kind != Kind::Text || !only_words {
            return Ok(false);
        }
        let targets = tapback::targets(&row.words(), !row.is_forgeable_in(chat));
        if targets.is_empty() || targets.contains(&Target::Nothing) {
            return Ok(!targets.is_empty());
        }
        let is_target = |earlier: &Row| {
            let words = earlier.words();
            targets.iter().any(|target| target.is_met_by(&words, !earlier.attachments.is_empty()))
        };
        let chats: Vec<Chat> = messages.chats()?.into_iter().filter(|other| self.is_same_chat(other)).collect();
        for most in TAPBACK_LOOKS {
            for chat in &chats {
                if messages.latest_in(&chat.guid, row.rowid - 1, most)?.iter().any(is_target) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// A link can come as two rows, its text and its preview.
    fn is_preview_twin(&self) -> Result<bool> {
        let Self { row, chat, .. } = self;
        let words = row.words();
        if words.is_empty() || !row.link_preview && !words.contains("://") {
            return Ok(false);
        }
        let is_twin = |earlier: &Row| {
            let close = row.at.zip(earlier.at).is_some_and(|(a, b)| a.duration_since(b).abs() <= TWIN_WINDOW);
            let same_source = earlier.from_me == row.from_me
                && earlier.handle == row.handle
                && earlier.chats.iter().all(|other| other.guid == chat.guid);
            let repeats = if row.link_preview {
                !earlier.link_preview && holds_link(&earlier.words(), &words) || earlier.words() == words
            } else {
                earlier.link_preview && earlier.words() == words
            };
            close && same_source && repeats && !(earlier.from_me && earlier.error != 0)
        };
        Ok(self.messages.just_before(row.rowid, 30)?.iter().any(is_twin))
    }
}

/// Whether `text` holds this very link, and not a longer one that starts the same.
fn holds_link(text: &str, link: &str) -> bool {
    let rest = |(start, _): (usize, &str)| text.get(start + link.len()..).unwrap_or_default();
    text.match_indices(link)
        .map(rest)
        .any(|rest| !rest.trim_start_matches(['.', ',', '!', '?', ')']).starts_with(|c: char| c.is_ascii_graphic()))
}
