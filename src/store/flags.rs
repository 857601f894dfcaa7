//! Switches that outlive a restart.

use anyhow::Result;

use super::Store;

fn pause_flag(party: Option<&str>) -> String {
    party.map_or_else(|| "paused".to_owned(), |party| format!("paused:{party}"))
}

impl Store {
    pub fn flag(&self, name: &str) -> Result<bool> {
        Ok(self.one("SELECT 1 FROM flags WHERE name = ?", [name], |_| Ok(()))?.is_some())
    }

    pub fn set_flag(&self, name: &str, on: bool) -> Result<()> {
        let sql = if on { "INSERT OR IGNORE INTO flags VALUES (?)" } else { "DELETE FROM flags WHERE name = ?" };
        self.run(sql, [name]).map(drop)
    }

    /// Whether this party has a pause of its own, or with `None`, whether everyone is paused.
    pub fn has_pause(&self, party: Option<&str>) -> Result<bool> {
        self.flag(&pause_flag(party))
    }

    pub fn set_pause(&self, party: Option<&str>, on: bool) -> Result<()> {
        self.set_flag(&pause_flag(party), on)
    }

    pub fn is_paused(&self, party: &str) -> Result<bool> {
        Ok(self.has_pause(None)? || self.has_pause(Some(party))?)
    }
}
