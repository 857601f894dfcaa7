//! Send attempts, each on disk before its key is pressed.

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::{Params, params};

use super::Store;
use super::columns::{Millis, address, time};
use crate::domain::ids::{AttemptId, ChatId, MessageId, TurnId};
use crate::domain::send::{Attempt, SendStatus};
use crate::domain::turn::{Turn, Writer};

impl Store {
    fn attempts(&self, condition: &str, values: impl Params) -> Result<Vec<Attempt>> {
        let sql = format!(
            "SELECT a.*, channel, handle, is_group FROM attempts a CROSS JOIN chats ON chats.id = a.chat WHERE {condition}"
        );
        self.all(&sql, values, |row| {
            Ok(Attempt {
                id: row.get("id")?,
                turn: row.get("turn")?,
                request_id: row.get("request_id")?,
                address: address(row)?,
                text: row.get("text")?,
                before: row.get("before")?,
                status: row.get("status")?,
                at: time(row, "at")?,
                checks: row.get("checks")?,
            })
        })
    }

    /// It is due to be looked for at once, which is what happens if the process dies now.
    pub fn begin_attempt(&self, turn: &Turn, text: &str, before: &str, now: Timestamp) -> Result<Attempt> {
        // The time keeps ids apart for a bridge that outlives this store.
        let request_id = format!("{}-{}-{}", now.as_millisecond(), turn.id, self.attempts_of(turn.id)?.len() + 1);
        let id = self.insert(
            "INSERT INTO attempts (request_id, turn, chat, party, text, before, status, at, check_at, of_tasks) VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0, ?)",
            params![request_id, turn.id, turn.chat, turn.party, text, before, SendStatus::Pending, Millis(now), turn.writer() == Some(Writer::Workflow)],
        )?;
        self.attempt(AttemptId(id))
    }

    pub fn attempt(&self, id: AttemptId) -> Result<Attempt> {
        self.attempts("a.id = ?", [id])?.pop().context("an attempt has no row")
    }

    pub fn attempts_of(&self, turn: TurnId) -> Result<Vec<Attempt>> {
        self.attempts("turn = ? ORDER BY a.id", [turn])
    }

    pub fn settle_attempt(&self, id: AttemptId, status: SendStatus, check_at: Option<Timestamp>) -> Result<()> {
        self.run(
            "UPDATE attempts SET status = ?, checks = checks + 1, check_at = ? WHERE id = ?",
            params![status, check_at.map(Millis), id],
        )?;
        Ok(())
    }

    pub fn attempts_to_check(&self, now: Timestamp) -> Result<Vec<Attempt>> {
        self.attempts("check_at <= ? ORDER BY check_at", [Millis(now)])
    }

    /// Attempts in a chat that no stored message is known to be, newest first.
    pub fn unseen_attempts(&self, chat: ChatId) -> Result<Vec<Attempt>> {
        self.attempts("a.id IN (SELECT id FROM attempts WHERE chat = ? ORDER BY id DESC LIMIT 50) AND message IS NULL ORDER BY a.id DESC", [chat])
    }

    /// An unknown send that has now shown is due to be looked at again.
    pub fn link_attempt(&self, id: AttemptId, message: MessageId) -> Result<()> {
        self.run(
            "UPDATE attempts SET message = ?, check_at = iif(status = 'unknown', 0, check_at) WHERE id = ?",
            params![message, id],
        )?;
        Ok(())
    }

    /// When replies may have gone to a chat, newest first: the daemon's words about tasks, or else the rest.
    /// The very latest counts either way, for the gap after it.
    pub fn sends_in_chat(&self, chat: ChatId, of_tasks: bool, most: usize) -> Result<Vec<Timestamp>> {
        let sent = "FROM attempts WHERE chat = ?1 AND status != 'not-sent'";
        let sql =
            format!("SELECT at {sent} AND (of_tasks = ?2 OR id = (SELECT max(id) {sent})) ORDER BY id DESC LIMIT ?3");
        self.all(&sql, params![chat, of_tasks, most as i64], |row| time(row, "at"))
    }

    pub fn sends_on_channel(&self, channel: &str, since: Timestamp) -> Result<Vec<Timestamp>> {
        let sql = "SELECT at FROM attempts CROSS JOIN chats ON chats.id = chat WHERE at > ? AND channel = ? AND NOT of_tasks AND status != 'not-sent' ORDER BY at DESC";
        self.all(sql, params![Millis(since), channel], |row| time(row, "at"))
    }

    /// What may have gone to a party lately, newest first.
    pub fn replies_to(&self, party: &str, most: usize) -> Result<Vec<Attempt>> {
        self.attempts("a.party = ? AND status != 'not-sent' ORDER BY a.id DESC LIMIT ?", params![party, most as i64])
    }
}
