//! What is remembered about each person.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use super::Store;
use super::columns::{Json, Millis, maybe_json};
use crate::domain::ids::FactId;
use crate::domain::memory::{Claim, Fact, Relation, Stance};
use crate::domain::redact::{Placeholder, Redactor};
use crate::domain::summary::is_excerpt;
use crate::system::named_row::NamedRow;

impl Store {
    pub(super) fn ensure_person(&self, party: &str) -> Result<()> {
        self.run("INSERT OR IGNORE INTO people (party) VALUES (?)", [party])?;
        Ok(())
    }

    pub fn summary_and_stance(&self, party: &str) -> Result<(Option<String>, Stance)> {
        let found = self.one("SELECT * FROM people WHERE party = ?", [party], |row| {
            Ok((row.get("summary")?, maybe_json(row, "stance")?.unwrap_or_default()))
        })?;
        Ok(found.unwrap_or_default())
    }

    /// `None` leaves a part as it is.
    pub fn remember(&self, party: &str, summary: Option<&str>, stance: Option<&Stance>, now: Timestamp) -> Result<()> {
        self.ensure_person(party)?;
        let sql = "UPDATE people SET summary = coalesce(?, summary), stance = coalesce(?, stance), updated_at = ? WHERE party = ?";
        self.run(sql, params![summary, stance.map(Json), Millis(now), party])?;
        if summary.is_some() {
            self.run("UPDATE people SET summarised = (SELECT max(id) FROM messages) WHERE party = ?", [party])?;
        }
        Ok(())
    }

    /// A summary that only quotes the latest messages would keep the words of one that was edited or taken back.
    pub fn drop_excerpt(&self, party: &str) -> Result<()> {
        if self.summary_and_stance(party)?.0.is_some_and(|summary| is_excerpt(&summary)) {
            self.run("UPDATE people SET summary = NULL WHERE party = ?", [party])?;
        }
        Ok(())
    }

    pub fn facts(&self, party: &str) -> Result<Vec<Fact>> {
        self.all("SELECT * FROM facts WHERE party = ? ORDER BY id", [party], |row| {
            Ok(Fact {
                id: row.get("id")?,
                topic: row.get("topic")?,
                text: row.get("text")?,
                message: row.get("message")?,
                disputed: row.get("disputed")?,
            })
        })
    }

    pub fn add_fact(&self, party: &str, claim: &Claim) -> Result<FactId> {
        let id = self.insert(
            "INSERT INTO facts (party, topic, text, message) VALUES (?, ?, ?, ?)",
            params![party, claim.topic, claim.text, claim.message],
        )?;
        Ok(FactId(id))
    }

    pub fn set_disputed(&self, fact: FactId, disputed: bool) -> Result<()> {
        self.run("UPDATE facts SET disputed = ? WHERE id = ?", params![disputed, fact])?;
        Ok(())
    }

    pub fn remove_fact(&self, fact: FactId) -> Result<()> {
        self.run("DELETE FROM facts WHERE id = ?", [fact])?;
        Ok(())
    }

    pub fn relations(&self, party: &str) -> Result<Vec<Relation>> {
        self.all("SELECT * FROM relations WHERE ?1 IN (person, other) ORDER BY person, other", [party], |row| {
            Ok(Relation { person: row.get("person")?, relation: row.get("relation")?, other: row.get("other")? })
        })
    }

    /// `None` removes the relation.
    pub fn relate(&self, person: &str, relation: Option<&str>, other: &str) -> Result<()> {
        match relation {
            Some(relation) => {
                self.run("INSERT OR REPLACE INTO relations VALUES (?, ?, ?)", [person, relation, other])?
            }
            None => self.run("DELETE FROM relations WHERE person = ? AND other = ?", [person, other])?,
        };
        Ok(())
    }

    pub fn redactor(&self, party: &str) -> Result<Redactor> {
        let read = |row: &NamedRow| {
            Ok(Placeholder { name: row.get("name")?, kind: row.get("kind")?, value: row.get("value")? })
        };
        Ok(Redactor::new(self.all("SELECT * FROM placeholders WHERE party = ?", [party], read)?))
    }

    pub fn add_placeholders(&self, party: &str, placeholders: &[Placeholder], now: Timestamp) -> Result<()> {
        for Placeholder { name, kind, value } in placeholders {
            self.run(
                "INSERT INTO placeholders VALUES (?, ?, ?, ?, ?)",
                params![party, name, kind, value, Millis(now)],
            )?;
        }
        Ok(())
    }
}
