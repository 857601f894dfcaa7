//! Filling the search index, a step at a time. A trigger takes out each text that is erased or changed.
//!
//! The index holds a token for each term of a message: a digest of the term and the chat. So a search reads only its
//! own chats' part of the index however much else is stored, a chat that moves to another id needs no new entries, and
//! nothing that anyone wrote can be read as FTS5 syntax.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use rusqlite::{Params, params};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Mark, Store};
use crate::domain::ids::{ChatId, MessageId};
use crate::domain::message::Kind;
use crate::domain::search_terms::terms;

/// A search reads fewer than this as they are, which costs less than a commit for each.
const WORTH_A_STEP: Amount = Amount { messages: 50, bytes: 10_000 };
const STEP: Amount = Amount { messages: 400, bytes: 30_000 };
/// Taking more than this out one by one takes longer than the daemon may stand still.
const MOST_ERASED_SINGLY: usize = 2000;
const TOKEN_LENGTH: usize = 7;

/// Whichever is reached first.
#[derive(Clone, Copy)]
pub struct Amount {
    pub messages: usize,
    pub bytes: usize,
}

/// A message as the index takes it.
pub(super) struct Unindexed {
    pub id: MessageId,
    chat: ChatId,
    /// Empty if there is nothing to find it by.
    pub text: String,
}

pub(super) fn token(chat: ChatId, term: &str) -> String {
    let digest = xxh3_64_with_seed(term.as_bytes(), chat.0.cast_unsigned());
    (0..TOKEN_LENGTH).filter_map(|place| char::from_digit((digest >> (5 * place) & 31) as u32, 32)).collect()
}

impl Store {
    /// All messages up to this one are in the index, but for those in `messages_to_index`.
    pub(super) fn indexed_through(&self) -> Result<MessageId> {
        Ok(MessageId(self.mark(Mark::Indexed)?.unwrap_or(0)))
    }

    /// Whether enough waits for a step to be worth its commit.
    pub fn is_index_behind(&self) -> Result<bool> {
        let sql = "SELECT count(*) >= ?2 OR total(bytes) >= ?3 FROM (
                       SELECT octet_length(text) AS bytes FROM messages WHERE id > ?1
                       UNION ALL SELECT octet_length(text) FROM messages_to_index CROSS JOIN messages ON id = message
                       LIMIT ?2)";
        let values = params![self.indexed_through()?, WORTH_A_STEP.messages as i64, WORTH_A_STEP.bytes as i64];
        Ok(self.one(sql, values, |row| row.get(0))?.unwrap_or(false))
    }

    /// The messages and the mark are committed together, so a crash costs one step.
    pub fn index_a_step(&self) -> Result<()> {
        self.write(|| {
            let (through, mut waiting) = (self.indexed_through()?, Vec::new());
            let changed = "messages_to_index CROSS JOIN messages ON id = message ORDER BY message";
            if self.read_unindexed(changed, [], STEP, |message| waiting.push(message))? {
                self.read_unindexed("messages WHERE id > ? ORDER BY id", [through], STEP, |message| {
                    waiting.push(message)
                })?;
            }
            let Some(last) = waiting.last().map(|message| message.id) else { return Ok(()) };
            for Unindexed { id, chat, text } in waiting {
                let tokens: BTreeSet<String> = terms(&text).iter().map(|term| token(chat, term)).collect();
                if !tokens.is_empty() {
                    let sql = "INSERT INTO message_index (rowid, tokens) VALUES (?, ?)";
                    self.run(sql, params![id, Vec::from_iter(tokens).join(" ")])?;
                }
            }
            self.run("DELETE FROM messages_to_index WHERE message <= ?", [last])?;
            self.set_mark(Mark::Indexed, through.max(last).0)
        })
    }

    /// Gives `take` the messages of `source` until it has had `most`. True if that was all of them.
    pub(super) fn read_unindexed(
        &self,
        source: &str,
        values: impl Params,
        most: Amount,
        mut take: impl FnMut(Unindexed),
    ) -> Result<bool> {
        let mut statement = self.connection.prepare_cached(&format!("SELECT id, chat, kind, text FROM {source}"))?;
        let (mut rows, mut messages, mut bytes) = (statement.query(values)?, 0, 0);
        while let Some(row) = rows.next()? {
            if messages >= most.messages || bytes >= most.bytes {
                return Ok(false);
            }
            let (id, chat, kind, text) = <(_, _, Kind, Option<String>)>::try_from(row)?;
            let text = text.filter(|_| kind.is_spoken()).unwrap_or_default();
            (messages, bytes) = (messages + 1, bytes + text.len());
            take(Unindexed { id, chat, text });
        }
        Ok(true)
    }

    /// Before the messages that meet `condition` are erased. If they are many, the index is dropped and filled anew.
    pub(super) fn spare_the_index(&self, condition: &str, values: impl Params) -> Result<()> {
        let through = self.indexed_through()?;
        let many = format!(
            "SELECT 1 FROM messages WHERE {condition} AND text IS NOT NULL AND +id <= {through}
             LIMIT 1 OFFSET {MOST_ERASED_SINGLY}"
        );
        if !self.connection.prepare(&many)?.exists(values)? {
            return Ok(());
        }
        let sql = "SELECT sql FROM sqlite_schema WHERE name = 'message_index'";
        let create: String = self.one(sql, [], |row| row.get(0))?.context("the search index is missing")?;
        self.connection.execute_batch(&format!(
            "DROP TABLE message_index; {create};
             INSERT INTO message_index (message_index, rank) VALUES ('secure-delete', 1);
             DELETE FROM messages_to_index"
        ))?;
        self.remove_mark(Mark::Indexed)
    }
}
