//! Chats that the owner has answered alone, until an agent has read them.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use super::Store;
use super::columns::Millis;
use crate::domain::ids::{ChatId, MessageId};

pub struct DueCatchUp {
    pub chat: ChatId,
    pub party: String,
    pub channel: String,
    /// The newest message that needs no reading.
    pub covered: MessageId,
    pub tries: u32,
}

impl Store {
    /// Sets one for `due`, or moves it there. It comes no sooner than `gap` after the last.
    pub fn plan_catch_up(&self, chat: ChatId, due: Timestamp, gap: jiff::SignedDuration) -> Result<()> {
        self.run(
            "INSERT INTO catch_ups (chat, covered, due_at)
             SELECT id, coalesce((SELECT summarised FROM people WHERE party = chats.party AND summary IS NOT NULL), 0), ?2
             FROM chats WHERE id = ?1
             ON CONFLICT DO UPDATE SET
                 covered = iif(due_at IS NULL AND tries = 0, max(covered, excluded.covered), covered),
                 due_at = max(?2, coalesce(asked_at + ?3, 0)), tries = 0",
            params![chat, Millis(due), gap.as_secs() * 1000],
        )?;
        Ok(())
    }

    /// The longest overdue first.
    pub fn due_catch_ups(&self, now: Timestamp) -> Result<Vec<DueCatchUp>> {
        let sql = "SELECT chat, party, channel, covered, tries FROM catch_ups CROSS JOIN chats ON id = chat
                   WHERE due_at <= ? ORDER BY due_at";
        self.all(sql, [Millis(now)], |row| {
            let (chat, party, channel, covered, tries) = row.plain.try_into()?;
            Ok(DueCatchUp { chat, party, channel, covered, tries })
        })
    }

    /// Counts a try before it is made. If nothing comes of it, the next is at `again`.
    pub fn try_catch_up(&self, chat: ChatId, now: Timestamp, again: Option<Timestamp>) -> Result<()> {
        let sql = "UPDATE catch_ups SET tries = tries + 1, asked_at = ?, due_at = ? WHERE chat = ?";
        self.run(sql, params![Millis(now), again.map(Millis), chat]).map(drop)
    }

    /// The party's messages up to `covered` need no more reading. Any that are left are due at `next`, unless the
    /// owner has written again during the try, which has set a time of its own.
    pub fn advance_catch_up(&self, chat: ChatId, covered: MessageId, next: Option<Timestamp>) -> Result<()> {
        let sql = "UPDATE catch_ups SET due_at = ?, tries = 0 WHERE chat = ? AND tries > 0";
        self.run(sql, params![next.map(Millis), chat])?;
        let sql = "UPDATE catch_ups SET covered = max(covered, ?)
                   WHERE chat IN (SELECT id FROM chats WHERE party = (SELECT party FROM chats WHERE id = ?))";
        self.run(sql, params![covered, chat]).map(drop)
    }

    /// Nothing that the chat holds so far is to be read.
    pub fn drop_catch_up(&self, chat: ChatId) -> Result<()> {
        let sql =
            "UPDATE catch_ups SET covered = (SELECT max(id) FROM messages), due_at = NULL, tries = 0 WHERE chat = ?";
        self.run(sql, [chat]).map(drop)
    }
}
