//! What is known of each listed person or group.

use anyhow::Result;
use serde::Serialize;

use crate::domain::memory::{Fact, Relation, Stance};
use crate::domain::policy::{Mode, Party, Relationship};
use crate::store::Store;

#[derive(Debug, Serialize)]
pub struct PersonDetail {
    pub id: String,
    pub group: bool,
    /// The one in force, which may not be the config's.
    pub relationship: Option<Relationship>,
    pub mode: Mode,
    pub channels: Vec<String>,
    pub profile: String,
    pub summary: Option<String>,
    #[serde(rename = "state")]
    pub agent_notes: Stance,
    pub facts: Vec<Fact>,
    pub relations: Vec<Relation>,
}

impl PersonDetail {
    pub fn read(store: &Store, party: &Party) -> Result<Self> {
        let (summary, agent_notes) = store.summary_and_stance(&party.id)?;
        Ok(Self {
            id: party.id.clone(),
            group: party.group,
            relationship: store.relationship(&party.id)?.0.or(party.relationship),
            mode: party.mode,
            channels: party.addresses.iter().map(|address| address.channel.clone()).collect(),
            profile: party.profile.clone(),
            summary,
            agent_notes,
            facts: store.facts(&party.id)?,
            relations: store.relations(&party.id)?,
        })
    }
}
