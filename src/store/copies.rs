//! Knowing that the database is a restored copy. There are three signs: `backup` writes no write-ahead
//! log, a copied file is another file, and one copied over the old is behind what the lock has seen.

use std::path::Path;

use anyhow::Result;
use rusqlite::params;

use super::Store;
use super::lock::FileId;
use super::marks::Mark;
use crate::domain::ids::{TaskId, TurnId};

/// It carries the finding over an upgrade, since older formats have no marks.
const FOUND: &str = "found-to-be-a-copy";

impl Store {
    /// Before anything else is written, which would take these signs away.
    pub(super) fn look_for_signs_of_a_copy(&self, witnessed: i64) -> Result<()> {
        let journal: String = self.connection.query_row("PRAGMA journal_mode", [], |row| row.get(0))?;
        if journal != "wal" || self.ledger_end()? < witnessed { self.set_flag(FOUND, true) } else { Ok(()) }
    }

    /// Records which file this is, and leaves `Mark::Copy` for the engine if it is a copy.
    pub(super) fn settle_in(&self, path: &Path) -> Result<()> {
        let (file, recorded) = (FileId::lasting(path)?, self.mark(Mark::File)?);
        let is_a_copy = self.flag(FOUND)? || recorded.is_some_and(|recorded| recorded != file);
        if recorded == Some(file) && !is_a_copy {
            return Ok(());
        }
        self.write(|| {
            if is_a_copy {
                self.set_mark(Mark::Copy, self.ledger_end()?)?;
            }
            self.set_flag(FOUND, false)?;
            self.set_mark(Mark::File, file)
        })
    }

    /// Whether the owner has had a word on this turn since the ledger ended at `end`.
    pub fn is_turn_decided_after(&self, turn: TurnId, end: i64) -> Result<bool> {
        let sql = "SELECT 1 FROM ledger WHERE turn = ? AND id > ? AND actor = 'manual'";
        self.has_row(sql, params![turn, end])
    }

    pub fn is_task_decided_after(&self, task: TaskId, end: i64) -> Result<bool> {
        let sql = "SELECT 1 FROM ledger
                   WHERE step = 'task' AND json_extract(detail, '$.task') = ? AND id > ? AND actor = 'manual'";
        self.has_row(sql, params![task, end])
    }
}
