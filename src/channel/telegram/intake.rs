//! From updates to what the engine stores.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use super::content;
use super::listener::Heard;
use super::stored::{AwaitedFile, Chats, Cursor, KEPT_FOR, ListedChat, echo_of};
use super::types::{self, Event};
use crate::channel::{Update, to_cursor};
use crate::domain::media::{Attachment, Unopened};
use crate::domain::message::{Kind, Message, Side};

/// A poll that brings nothing is written down at most this often.
const QUIET_RECORD: SignedDuration = SignedDuration::from_secs(45);

/// The files of one chat that wait to be fetched.
const MOST_AWAITED: usize = 100;

/// Moves the cursor past what was heard.
pub fn advance(cursor: &mut Cursor, Heard { batch, at, .. }: &Heard, is_caught_up: bool) {
    let has_skipped = cursor.offset(*at).zip(batch.updates.first()).is_some_and(|(offset, first)| first.id > offset);
    cursor.has_missed |= has_skipped
        || cursor.heard.is_some_and(|heard| at.duration_since(heard) > KEPT_FOR)
        || batch.updates.iter().any(|update| matches!(update.event, Event::Unreadable));
    cursor.connection.clone_from(&batch.connection);
    cursor.likely_owner = batch.likely_owner.or(cursor.likely_owner).filter(|_| batch.connection.is_none());
    if let Some(last) = batch.updates.last() {
        cursor.next = Some((last.id.saturating_add(1), *at));
    }
    let is_outdated = cursor.heard.is_none_or(|heard| at.duration_since(heard).abs() >= QUIET_RECORD);
    if is_caught_up && (is_outdated || cursor.has_missed || !batch.updates.is_empty()) {
        cursor.heard = Some(*at);
    }
}

/// The news of the listed chats, for one reading.
pub struct Intake<'a> {
    chats: &'a mut Chats,
    updates: BTreeMap<i64, Update>,
}

impl<'a> Intake<'a> {
    pub fn new(chats: &'a mut Chats) -> Self {
        Self { chats, updates: BTreeMap::new() }
    }

    fn open(&mut self, id: i64) -> Option<(&mut ListedChat, &mut Update)> {
        let chat = self.chats.get_mut(&id)?;
        let update = self.updates.entry(id).or_insert_with(|| Update::new(&chat.address));
        Some((chat, update))
    }

    /// A reply as `sendMessage` gave it back. If it also comes as an update, that has the same key.
    pub fn take_reply(&mut self, chat: i64, (id, text, at): (i64, String, Timestamp)) {
        let Some((chat, update)) = self.open(chat) else { return };
        chat.cursor.latest = chat.cursor.latest.max(id);
        update.messages.push(Message::new(id.to_string(), Side::Out, Kind::Text, text, at));
    }

    /// Hands a message over again, now that its download has ended.
    pub fn take_file(&mut self, (chat, message): (i64, i64), attachment: Attachment) {
        let Some((chat, update)) = self.open(chat) else { return };
        let file = chat.cursor.files.extract_if(.., |file| file.message == message).next();
        update.messages.extend(file.map(|file| content::with_its_file(&file, attachment)));
    }

    /// Notes the new voice message or picture that a listed person has sent, if this is one.
    pub fn await_file(&mut self, event: &Event) -> Option<Attachment> {
        let Event::BusinessMessage(message) = event else { return None };
        let cursor = &mut self.chats.get_mut(&message.chat.id)?.cursor;
        let is_wanted = content::side(message) == Side::In && !message.is_from_offline && !cursor.is_history(message);
        let file = AwaitedFile::new(message, content::media(message).filter(|_| is_wanted)?);
        if cursor.files.len() >= MOST_AWAITED {
            return Some(Attachment::Unavailable(Unopened::TooMany));
        }
        if cursor.files.iter().all(|known| known.message != file.message) {
            cursor.files.push(file);
        }
        Some(Attachment::Awaited)
    }

    pub fn take(&mut self, event: &Event, bot: i64, attachment: Option<Attachment>) {
        let Some((chat, update)) = event.place().and_then(|(_, chat)| self.open(chat.id)) else { return };
        match event {
            Event::BusinessMessage(message) => {
                let (cursor, id) = (&mut chat.cursor, message.message_id);
                let history = cursor.is_history(message);
                cursor.latest = cursor.latest.max(id);
                cursor.first_new = cursor.first_new.or((!history).then_some(id));
                echo_of(message, bot).into_iter().for_each(|echo| cursor.note_echo(echo));
                let parts = content::messages(message, bot, attachment);
                update.messages.extend(parts.into_iter().map(|part| Message { history, ..part }));
            }
            Event::EditedBusinessMessage(message) => {
                update.messages.extend(added_caption(chat, message, bot));
                update.revisions.extend(content::edit(message));
            }
            Event::DeletedBusinessMessages(deleted) => {
                chat.cursor.files.retain(|file| !deleted.message_ids.contains(&file.message));
                update.revisions.extend(deleted.message_ids.iter().map(|id| content::deletion(*id)));
            }
            _ => {}
        }
    }

    /// Once `is_caught_up`, nothing more is history.
    pub fn finish(mut self, is_caught_up: bool) -> Vec<Update> {
        for (id, chat) in self.chats.iter_mut() {
            chat.cursor.listed_at.take_if(|_| is_caught_up);
            if chat.stored.as_ref() != Some(&chat.cursor) {
                let update = self.updates.entry(*id).or_insert_with(|| Update::new(&chat.address));
                update.cursor = Some(to_cursor(&chat.cursor));
            }
        }
        self.updates.into_values().collect()
    }
}

/// A picture that came with no caption has no words to edit. If it had some, this is dropped as a repeat.
fn added_caption(chat: &ListedChat, message: &types::Message, bot: i64) -> Option<Message> {
    let is_new = chat.cursor.first_new.is_some_and(|first| first <= message.message_id);
    let words = content::messages(message, bot, None).into_iter().next()?;
    Some(words)
        .filter(|words| is_new && message.caption.is_some() && words.side == Side::In && words.kind == Kind::Text)
}
