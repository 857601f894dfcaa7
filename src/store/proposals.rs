//! Relationships in force, and proposals to change them.

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::params;
use serde::Serialize;

use super::Store;
use super::columns::{Millis, stored_as_word, time};
use crate::domain::ids::ProposalId;
use crate::domain::policy::Relationship;
use crate::domain::words::word_enum;

word_enum! {
    pub enum ProposalStatus {
        Open = "open",
        Applied = "applied",
        Declined = "declined",
        /// The relationship has changed since.
        Outdated = "outdated",
    }
}

stored_as_word!(ProposalStatus);

#[derive(Debug, Clone, Serialize)]
pub struct Proposal {
    pub id: ProposalId,
    pub person: String,
    pub from: Option<Relationship>,
    pub to: Relationship,
    pub source: String,
    #[serde(skip)]
    pub nonce: String,
    pub status: ProposalStatus,
    pub at: Timestamp,
}

impl Proposal {
    /// What the owner signs. The nonce ties a signature to this proposal in this store.
    pub fn statement(&self) -> String {
        let from = self.from.map_or("none", Relationship::word);
        format!(
            "understudy proposal {}\nperson: {}\nfrom: {from}\nto: {}\nnonce: {}\n",
            self.id, self.person, self.to, self.nonce
        )
    }
}

/// A relationship in force. When two people become one, the lesser holds: a signed one before any other,
/// and then the more distant, so that moving a handle does not spare a signature.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Standing {
    unsigned: bool,
    pub in_force: Relationship,
    pub configured: Option<Relationship>,
}

impl Store {
    pub(super) fn standing(&self, party: &str) -> Result<Option<Standing>> {
        let (Some(in_force), configured) = self.relationship(party)? else { return Ok(None) };
        let sql = "SELECT 1 FROM proposals WHERE party = ? AND wanted = ? AND status = 'applied'";
        let is_applied = self.has_row(sql, params![party, in_force])?;
        Ok(Some(Standing { unsigned: !is_applied && configured == Some(in_force), in_force, configured }))
    }

    /// The relationship in force, and the one that the config held when last seen.
    pub fn relationship(&self, party: &str) -> Result<(Option<Relationship>, Option<Relationship>)> {
        let found = self.one("SELECT relationship, configured FROM people WHERE party = ?", [party], |row| {
            Ok((row.get(0)?, row.get(1)?))
        })?;
        Ok(found.unwrap_or_default())
    }

    pub fn set_relationship(
        &self,
        party: &str,
        in_force: Option<Relationship>,
        configured: Option<Relationship>,
    ) -> Result<()> {
        self.ensure_person(party)?;
        self.run(
            "UPDATE people SET relationship = ?, configured = ? WHERE party = ?",
            params![in_force, configured, party],
        )?;
        self.run(
            "UPDATE proposals SET status = 'outdated' WHERE party = ? AND status = 'open' AND current IS NOT ?",
            params![party, in_force],
        )?;
        Ok(())
    }

    pub fn proposals(&self) -> Result<Vec<Proposal>> {
        self.all("SELECT * FROM proposals ORDER BY id", [], |row| {
            Ok(Proposal {
                id: row.get("id")?,
                person: row.get("party")?,
                from: row.get("current")?,
                to: row.get("wanted")?,
                source: row.get("source")?,
                nonce: row.get("nonce")?,
                status: row.get("status")?,
                at: time(row, "at")?,
            })
        })
    }

    pub fn proposal(&self, id: ProposalId) -> Result<Proposal> {
        self.proposals()?
            .into_iter()
            .find(|proposal| proposal.id == id)
            .with_context(|| format!("there is no proposal {id}"))
    }

    pub fn add_proposal(
        &self,
        party: &str,
        from: Option<Relationship>,
        to: Relationship,
        source: &str,
        now: Timestamp,
    ) -> Result<ProposalId> {
        let id = self.insert(
            "INSERT INTO proposals (party, current, wanted, source, nonce, status, at) VALUES (?, ?, ?, ?, lower(hex(randomblob(16))), 'open', ?)",
            params![party, from, to, source, Millis(now)],
        )?;
        Ok(ProposalId(id))
    }

    pub fn close_proposal(&self, id: ProposalId, status: ProposalStatus) -> Result<()> {
        self.run("UPDATE proposals SET status = ? WHERE id = ?", params![status, id])?;
        Ok(())
    }
}
