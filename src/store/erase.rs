//! Erasing text. The ledger holds none, so it stays whole.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use rusqlite::{Params, params};

use super::Store;
use super::columns::Millis;
use super::opening::{BEFORE_UPGRADE, UNFINISHED};
use crate::domain::ids::MessageId;
use crate::system::paths;

/// The flag of a database whose file may still hold pieces of someone who was forgotten.
const TO_REWRITE: &str = "to-rewrite";
/// A task with no values has no prompt to confirm, and can never run.
pub(super) const TASK_WITHOUT_TEXT: &str = "fields = '{}', requester = NULL, confirmer = NULL,
    progress = json_remove(progress, '$.message', '$.prompts', '$.extra', '$.lookup', '$.note')";

/// The condition for those in `table`. Its one value is the party.
pub(super) fn rows_of_a_party(table: &str) -> &'static str {
    match table {
        "questions" | "follow_ups" => "chat IN (SELECT id FROM chats WHERE party = ?)",
        "task_events" => "task IN (SELECT id FROM tasks WHERE party = ?)",
        _ => "party = ?",
    }
}

impl Store {
    /// Erases what was said before `cutoff`, except in turns that are still open. Facts and instructions stay.
    pub fn expire(&self, cutoff: Timestamp) -> Result<usize> {
        const OPEN: &str = "SELECT id FROM turns WHERE state NOT IN ('closed', 'blocked')";
        let cutoff = [Millis(cutoff)];
        let run = |sql: &str| self.run(sql, rusqlite::params_from_iter(&cutoff));
        let old = format!("text IS NOT NULL AND at < ? AND coalesce(turn, 0) NOT IN ({OPEN})");
        self.erase_placeholders_of(&old, rusqlite::params_from_iter(&cutoff))?;
        self.spare_the_index(&old, rusqlite::params_from_iter(&cutoff))?;
        let erased = run(&format!("UPDATE messages SET text = NULL, quote = NULL WHERE {old}"))?;
        run(&format!(
            "UPDATE attempts SET text = '', before = '', check_at = NULL WHERE at < ? AND text != '' AND turn NOT IN ({OPEN})"
        ))?;
        run(&format!(
            "UPDATE turns SET products = NULL WHERE created_at < ? AND products IS NOT NULL AND id NOT IN ({OPEN})"
        ))?;
        run("UPDATE questions SET text = NULL WHERE asked_at < ? AND text IS NOT NULL AND status != 'open'")?;
        run("UPDATE follow_ups SET about = '' WHERE due_at < ? AND about != '' AND status != 'pending'")?;
        run("UPDATE away SET text = '' WHERE since < ? AND text != ''")?;
        run("DELETE FROM corrections WHERE at < ?")?;
        run("UPDATE people SET summary = NULL, stance = NULL WHERE updated_at < ?")?;
        run("DELETE FROM task_events WHERE task IN (SELECT id FROM tasks WHERE updated_at < ?)")?;
        let has_text = "(fields != '{}' OR progress ->> 'note' IS NOT NULL)";
        run(&format!("UPDATE tasks SET {TASK_WITHOUT_TEXT} WHERE updated_at < ? AND {has_text}"))?;
        run(
            "DELETE FROM placeholders WHERE made_at < ?1 AND party NOT IN (SELECT party FROM messages WHERE text IS NOT NULL)",
        )?;
        if erased > 0 {
            self.seal_anchors(&HashSet::new())?;
        }
        Ok(erased)
    }

    /// Erases the private values that the chosen messages hold. A placeholder's name stays, so that it
    /// never comes to stand for another value.
    pub(super) fn erase_placeholders_of(&self, messages: &str, values: impl Params) -> Result<()> {
        let sql = format!(
            "SELECT party, concat_ws(char(10), sender, text, quote) FROM messages
             WHERE {messages} AND +party IN (SELECT party FROM placeholders WHERE value != '')"
        );
        let mut texts = self.all(&sql, values, |row| Ok((row.get::<_, String>(0)?, row.get::<_, String>(1)?)))?;
        texts.sort_unstable();
        for of_party in texts.chunk_by(|one, next| one.0 == next.0) {
            let (party, redactor) = (&of_party[0].0, self.redactor(&of_party[0].0)?);
            for held in of_party.iter().flat_map(|(_, text)| redactor.held_in(text)) {
                self.run("UPDATE placeholders SET value = '' WHERE party = ? AND name = ?", [party, &held.name])?;
            }
        }
        Ok(())
    }

    /// Takes out of every anchor the texts that the messages no longer have, or have `changed`.
    pub(super) fn seal_anchors(&self, changed: &HashSet<MessageId>) -> Result<()> {
        for mut chat in self.chats()? {
            let Some(anchor) = &mut chat.anchor else { continue };
            let before = anchor.clone();
            let kept = |key: &str| {
                self.one(
                    "SELECT id FROM messages WHERE chat = ? AND key = ? AND text IS NOT NULL",
                    params![chat.id, key],
                    |row| row.get::<_, MessageId>(0),
                )
            };
            anchor.seal(|key| !matches!(kept(key), Ok(Some(id)) if !changed.contains(&id)));
            if *anchor != before {
                self.save_chat(&chat)?;
            }
        }
        Ok(())
    }

    pub(super) fn rewrite_later(&self) -> Result<()> {
        self.set_flag(TO_REWRITE, true)
    }

    /// Once someone is forgotten, removes the copies in the data folder and writes the file anew: where
    /// SQLite has moved a row between pages, erasing the row leaves the older bytes. Within a
    /// transaction, this is left for the next call.
    pub fn finish_erasing(&self) -> Result<()> {
        if !self.connection.is_autocommit() || !self.flag(TO_REWRITE)? {
            return Ok(());
        }
        if let Some(folder) = self.connection.path().and_then(|file| Path::new(file).parent()) {
            for entry in std::fs::read_dir(folder)? {
                let entry = entry?;
                if [BEFORE_UPGRADE, UNFINISHED].iter().any(|copy| entry.file_name().to_string_lossy().starts_with(copy))
                {
                    paths::remove(&entry.path())?;
                }
            }
        }
        let unwritten = "the database cannot be written anew, so erased text may linger in it; try again";
        self.connection.execute_batch("VACUUM").context(unwritten)?;
        self.scrub()?;
        self.set_flag(TO_REWRITE, false)
    }

    /// Empties the write-ahead log, where erased text would linger. Not within a transaction.
    pub fn scrub(&self) -> Result<()> {
        let busy: bool = self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
        ensure!(!busy, "another program is reading the database, so erased text may linger in its log; try again");
        Ok(())
    }
}
