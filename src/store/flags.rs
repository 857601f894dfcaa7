//! Switches that outlive a restart.

use anyhow::Result;

use super::Store;
use super::marks::Mark;

fn pause_flag(party: Option<&str>) -> String {
    party.map_or_else(|| "paused".to_owned(), |party| format!("paused:{party}"))
}

impl Store {
    pub fn flag(&self, name: &str) -> Result<bool> {
        self.has_row("SELECT 1 FROM flags WHERE name = ?", [name])
    }

    pub fn set_flag(&self, name: &str, on: bool) -> Result<()> {
        let sql = if on { "INSERT OR IGNORE INTO flags VALUES (?)" } else { "DELETE FROM flags WHERE name = ?" };
        self.run(sql, [name]).map(drop)
    }

    /// Whether this party has a pause of its own, or with `None`, whether everyone is paused.
    pub fn has_pause(&self, party: Option<&str>) -> Result<bool> {
        self.flag(&pause_flag(party))
    }

    /// Either way, it no longer ends by itself.
    pub fn set_pause(&self, party: Option<&str>, on: bool) -> Result<()> {
        self.remove_mark(Mark::PauseEnds(party))?;
        self.set_flag(&pause_flag(party), on)
    }

    /// Of two pauses, the longer holds.
    pub(super) fn copy_pause(&self, from: &str, to: &str) -> Result<()> {
        if !self.has_pause(Some(from))? {
            return Ok(());
        }
        let mut end = self.marked_time(Mark::PauseEnds(Some(from)))?;
        if self.has_pause(Some(to))? {
            end = end.zip(self.marked_time(Mark::PauseEnds(Some(to)))?).map(|(one, other)| one.max(other));
        }
        self.set_pause(Some(to), true)?;
        end.map_or(Ok(()), |end| self.mark_time(Mark::PauseEnds(Some(to)), end))
    }

    pub fn is_paused(&self, party: &str) -> Result<bool> {
        Ok(self.has_pause(None)? || self.has_pause(Some(party))?)
    }
}
