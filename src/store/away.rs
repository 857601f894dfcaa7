//! The owner's absence.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use super::Store;
use super::columns::{Millis, time};
use crate::domain::away::Away;

impl Store {
    /// It may be over.
    pub fn away(&self) -> Result<Option<Away>> {
        self.one("SELECT * FROM away", [], |row| Ok(Away { text: row.get("text")?, until: time(row, "until")? }))
    }

    pub fn set_away(&self, Away { text, until }: &Away, now: Timestamp) -> Result<()> {
        self.end_away()?;
        self.run("INSERT INTO away VALUES (?, ?, ?)", params![text, Millis(now), Millis(*until)]).map(drop)
    }

    pub fn end_away(&self) -> Result<()> {
        self.run("DELETE FROM away", []).map(drop)
    }
}
