//! Messages.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Params, params};

use super::columns::{Json, Millis, address, time};
use super::{Chat, Store};
use crate::domain::history::{Author, Record, merge};
use crate::domain::ids::{ChatId, MessageId, TurnId};
use crate::domain::intent::Classification;
use crate::domain::message::{Message, Side};
use crate::domain::summary::up_to_date;
use crate::system::named_row::NamedRow;

/// How far back the owner's own last message is looked for.
const LATEST_SINCE_SUMMARY: usize = 30;

fn record(row: &NamedRow) -> rusqlite::Result<Record> {
    let author = row.get("author")?;
    let classification = row.get::<_, Option<_>>("intent")?.zip(row.get("respect")?);
    Ok(Record {
        id: row.get("id")?,
        address: address(row)?,
        author,
        classification: classification.map(|(intent, respect)| Classification { intent, respect }),
        recalled: row.get("recalled")?,
        turn: row.get("turn")?,
        media: row.get("media")?,
        message: Message {
            key: row.get("key")?,
            side: if author == Author::Them { Side::In } else { Side::Out },
            kind: row.get("kind")?,
            sender: row.get("sender")?,
            text: row.get::<_, Option<String>>("text")?.unwrap_or_default(),
            quote: row.get("quote")?,
            at: time(row, "at")?,
            approximate: row.get("approximate")?,
            doubtful: row.get("doubtful")?,
            history: row.get("history")?,
            withheld: false,
            forgeable: row.get("forgeable")?,
            route: row.get("route")?,
            attachment: None,
        },
    })
}

impl Store {
    fn records(&self, condition: &str, values: impl Params) -> Result<Vec<Record>> {
        let sql = format!(
            "SELECT m.*, channel, handle, is_group FROM messages m JOIN chats ON chats.id = m.chat WHERE {condition}"
        );
        self.all(&sql, values, record)
    }

    /// Oldest first. The last of the `values` is how many.
    fn latest_records(&self, condition: &str, values: impl Params) -> Result<Vec<Record>> {
        let mut records = self.records(&format!("{condition} ORDER BY m.id DESC LIMIT ?"), values)?;
        records.reverse();
        Ok(records)
    }

    pub fn add_message(
        &self,
        chat: &Chat,
        message: &Message,
        author: Author,
        classification: Option<Classification>,
    ) -> Result<MessageId> {
        let Message { key, kind, sender, text, quote, approximate, doubtful, history, forgeable, route, .. } = message;
        let (intent, respect) = classification.map(|found| (found.intent, found.respect)).unzip();
        let id = self.insert(
            "INSERT INTO messages (chat, party, key, author, kind, sender, text, quote, at, approximate, doubtful,
                                   history, forgeable, route, intent, respect)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                chat.id,
                chat.party,
                key,
                author,
                kind,
                sender,
                text,
                quote,
                Millis(message.at),
                approximate,
                doubtful,
                history,
                forgeable,
                route,
                intent,
                respect
            ],
        )?;
        Ok(MessageId(id))
    }

    pub fn put_in_turn(&self, message: MessageId, turn: TurnId) -> Result<()> {
        self.run("UPDATE messages SET turn = ? WHERE id = ?", params![turn, message])?;
        Ok(())
    }

    pub fn edit_message(&self, id: MessageId, text: &str, classification: Classification) -> Result<()> {
        let values = params![text, classification.intent, classification.respect, id];
        self.run("UPDATE messages SET text = ?, intent = ?, respect = ? WHERE id = ? AND text IS NOT NULL", values)?;
        self.log_holds_erased_text.set(true);
        Ok(())
    }

    /// What the sender took back is not kept.
    pub fn recall_message(&self, id: MessageId) -> Result<()> {
        self.erase_placeholders_of("id = ?", [id])?;
        self.run("UPDATE messages SET recalled = 1, text = NULL, quote = NULL WHERE id = ?", [id])?;
        self.log_holds_erased_text.set(true);
        Ok(())
    }

    pub fn message(&self, id: MessageId) -> Result<Option<Record>> {
        Ok(self.records("m.id = ?", [id])?.pop())
    }

    /// Those of `ids` that are still in the party's chats, and still have their text.
    pub fn messages_among(&self, party: &str, ids: &[MessageId]) -> Result<Vec<Record>> {
        let condition = "m.id IN (SELECT value FROM json_each(?)) AND +m.party = ? AND text IS NOT NULL";
        self.records(condition, params![Json(ids), party])
    }

    /// Whether the party sent this message, and it still has its text.
    pub fn their_message(&self, party: &str, id: MessageId) -> Result<bool> {
        Ok(!self
            .records("m.id = ? AND m.party = ? AND author = 'them' AND text IS NOT NULL", params![id, party])?
            .is_empty())
    }

    pub fn message_by_key(&self, chat: ChatId, key: &str) -> Result<Option<Record>> {
        Ok(self.records("m.chat = ? AND key = ?", params![chat, key])?.pop())
    }

    /// The attachments that came in one with the message of this key.
    pub fn parts_of(&self, chat: ChatId, key: &str) -> Result<Vec<Record>> {
        let (first, last) = Message::keys_of_parts(key);
        self.records("m.chat = ? AND key BETWEEN ? AND ?", params![chat, first, last])
    }

    /// What the other side said in a turn and has not taken back.
    pub fn messages_of(&self, turn: TurnId) -> Result<Vec<Record>> {
        self.records("turn = ? AND author = 'them' AND NOT recalled ORDER BY m.id", [turn])
    }

    /// What the other side said in a channel's open turns, newest first.
    pub fn unanswered_on(&self, channel: &str, most: usize) -> Result<Vec<Record>> {
        let condition = "turn IN (SELECT id FROM turns WHERE state NOT IN ('closed', 'blocked'))
                         AND +channel = ? AND author = 'them' AND +text IS NOT NULL ORDER BY +m.id DESC LIMIT ?";
        self.records(condition, params![channel, most as i64])
    }

    pub fn unerased_messages_of(&self, turn: TurnId) -> Result<Vec<Record>> {
        self.records("turn = ? AND author = 'them' AND text IS NOT NULL ORDER BY m.id", [turn])
    }

    /// A turn's reply as it showed in the chat.
    pub fn reply_of(&self, turn: TurnId) -> Result<Option<Record>> {
        Ok(self.records("turn = ? AND author != 'them' AND kind != 'note' ORDER BY m.id LIMIT 1", [turn])?.pop())
    }

    /// What the owner told the agent for a turn.
    pub fn note_of(&self, turn: TurnId) -> Result<Option<Record>> {
        Ok(self.records("turn = ? AND kind = 'note' AND author = 'owner'", [turn])?.pop())
    }

    /// The latest messages with a party that still have their text, oldest first.
    pub fn history(&self, party: &str, most: usize) -> Result<Vec<Record>> {
        self.latest_records("m.party = ? AND text IS NOT NULL", params![party, most as i64])
    }

    /// The same, of those stored after `after`.
    pub fn messages_after(&self, party: &str, after: MessageId, most: usize) -> Result<Vec<Record>> {
        self.latest_records("m.party = ? AND m.id > ? AND text IS NOT NULL", params![party, after, most as i64])
    }

    /// The party's summary, with an excerpt of what the owner has answered alone since it was written.
    pub fn current_summary(&self, party: &str) -> Result<Option<String>> {
        let sql = "SELECT summary, coalesce(summarised, 0) FROM people WHERE party = ? AND summary IS NOT NULL";
        let (stored, through) = self.one(sql, [party], |row| row.plain.try_into())?.unwrap_or((None, MessageId(0)));
        Ok(up_to_date(stored, &merge(self.messages_after(party, through, LATEST_SINCE_SUMMARY)?)))
    }

    /// A message of the party with up to `reach` on either side, oldest first.
    pub fn messages_around(&self, party: &str, id: MessageId, reach: usize) -> Result<Vec<Record>> {
        let values = params![party, id, reach as i64];
        let mut records = self.latest_records("m.party = ? AND m.id < ?", values)?;
        records.extend(self.records("m.party = ? AND m.id >= ? ORDER BY m.id LIMIT ? + 1", values)?);
        Ok(records)
    }

    /// It may have been erased.
    pub fn first_message_of(&self, party: &str) -> Result<Option<MessageId>> {
        self.one("SELECT id FROM messages WHERE party = ? ORDER BY id LIMIT 1", [party], |row| row.get(0))
    }

    pub fn party_of_message(&self, id: MessageId) -> Result<Option<String>> {
        self.one("SELECT party FROM messages WHERE id = ?", [id], |row| row.get(0))
    }

    pub fn ids_of_messages_in(&self, turn: TurnId) -> Result<Vec<MessageId>> {
        self.all("SELECT id FROM messages WHERE turn = ?", [turn], |row| row.get(0))
    }

    /// The latest messages with anyone, oldest first.
    pub fn latest_messages(&self, most: usize) -> Result<Vec<Record>> {
        self.latest_records("1", [most as i64])
    }

    pub fn forgotten_at(&self, party: &str) -> Result<Option<Timestamp>> {
        self.one("SELECT forgotten_at FROM people WHERE party = ? AND forgotten_at IS NOT NULL", [party], |row| {
            time(row, "forgotten_at")
        })
    }
}
