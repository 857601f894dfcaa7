//! How far the voice messages and pictures of open turns have come.

use anyhow::Result;
use rusqlite::params;

use super::Store;
use crate::domain::ids::{MessageId, TurnId};
use crate::domain::media::Media;
use crate::domain::message::Message;

/// Word for word the condition of the index `messages_with_files`.
const HELD: &str = "media IN ('awaited', 'kept', 'shown')";

/// A message that has a file in its turn's folder, or waits for one.
#[derive(Debug, Clone, Copy)]
pub struct Held {
    pub message: MessageId,
    pub turn: TurnId,
    pub media: Media,
    /// Its turn is open, and it has been neither taken back nor erased.
    pub is_needed: bool,
}

impl Store {
    pub fn held_media(&self) -> Result<Vec<Held>> {
        let sql = format!(
            "SELECT m.id, turn, media, text IS NOT NULL AND state NOT IN ('closed', 'blocked')
             FROM messages m CROSS JOIN turns ON turns.id = turn WHERE {HELD} AND turn IS NOT NULL"
        );
        self.all(&sql, [], |row| {
            Ok(Held { message: row.get(0)?, turn: row.get(1)?, media: row.get(2)?, is_needed: row.get(3)? })
        })
    }

    pub fn media_held_by(&self, turn: TurnId) -> Result<Vec<Media>> {
        let sql = format!("SELECT media FROM messages WHERE {HELD} AND turn = ? AND text IS NOT NULL");
        self.all(&sql, [turn], |row| row.get(0))
    }

    pub fn set_media(&self, id: MessageId, media: Option<Media>) -> Result<()> {
        self.run("UPDATE messages SET media = ? WHERE id = ?", params![media, id]).map(drop)
    }

    /// What a message has turned out to be, once its attachment has come.
    pub fn set_medium(&self, id: MessageId, message: &Message) -> Result<()> {
        let values = params![message.kind, message.doubtful, id];
        self.run("UPDATE messages SET kind = ?, doubtful = ? WHERE id = ?", values).map(drop)
    }

    /// Gives how often that has now been begun.
    pub fn begin_opening(&self, id: MessageId) -> Result<u32> {
        self.write(|| {
            self.run("UPDATE messages SET openings = openings + 1 WHERE id = ?", [id])?;
            Ok(self.one("SELECT openings FROM messages WHERE id = ?", [id], |row| row.get(0))?.unwrap_or(0))
        })
    }
}
