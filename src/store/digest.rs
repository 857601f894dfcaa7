//! What a digest looks up. Each query reads back from the newest row of an index, and stops early.

use anyhow::Result;
use rusqlite::params;

use super::Store;
use crate::domain::history::Record;
use crate::domain::ids::{ChatId, TaskId, TurnId};

impl Store {
    /// The turns that the party's own messages began, newest first.
    pub fn latest_turns_from(&self, party: &str, most: usize) -> Result<Vec<TurnId>> {
        let sql = "SELECT id FROM turns INDEXED BY turns_by_party
                   WHERE party = ? AND request_id IS NULL ORDER BY id DESC LIMIT ?";
        self.all(sql, params![party, most as i64], |row| row.get(0))
    }

    /// The newest one that its mode left without a reply, or that was skipped once its unread mark was gone.
    pub fn unanswered_turn(&self, chat: ChatId, before: Option<TurnId>) -> Result<Option<TurnId>> {
        let sql = "SELECT id FROM turns INDEXED BY turns_unanswered
                   WHERE chat = ? AND id < ? AND (outcome IN ('observed', 'dry-run', 'pasted')
                                                  OR outcome = 'skipped' AND json_extract(progress, '$.marked_read'))
                   ORDER BY id DESC LIMIT 1";
        self.one(sql, params![chat, before.unwrap_or(TurnId(i64::MAX))], |row| row.get(0))
    }

    pub fn last_turn_sent_in(&self, chat: ChatId) -> Result<Option<TurnId>> {
        let sql = "SELECT turn FROM attempts WHERE chat = ? AND status = 'confirmed' ORDER BY id DESC LIMIT 1";
        self.one(sql, [chat], |row| row.get(0))
    }

    pub fn owners_last_message(&self, chat: ChatId) -> Result<Option<Record>> {
        let sql = "SELECT id FROM messages INDEXED BY messages_by_owner
                   WHERE chat = ? AND author = 'owner' AND NOT recalled AND kind NOT IN ('time', 'notice', 'reaction', 'note')
                   ORDER BY id DESC LIMIT 1";
        self.one(sql, [chat], |row| row.get(0))?.map_or(Ok(None), |id| self.message(id))
    }

    /// The code that decides this version of a turn's draft, or of a task.
    pub fn unused_code(&self, turn: Option<TurnId>, task: Option<TaskId>, version: u32) -> Result<Option<String>> {
        let sql = "SELECT code FROM alerts CROSS JOIN codes ON codes.alert = alerts.id
                   WHERE turn IS ? AND task IS ? AND version = ? AND NOT used ORDER BY alerts.id DESC LIMIT 1";
        self.one(sql, params![turn, task, version], |row| row.get(0))
    }

    /// The parties that have a `Mark::UntoldPause`, with `None` for everyone.
    pub fn untold_pauses(&self) -> Result<Vec<Option<String>>> {
        let sql = "SELECT nullif(substr(name, length('untold-pause:') + 1), '') FROM marks
                   WHERE name >= 'untold-pause:' AND name < 'untold-pause;'";
        self.all(sql, [], |row| row.get(0))
    }
}
