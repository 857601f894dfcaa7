//! What is known of each listed person or group.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::config::Config;
use crate::domain::identity::is_set_aside_from;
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
        let (summary, agent_notes) = (store.current_summary(&party.id)?, store.summary_and_stance(&party.id)?.1);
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

/// The id, listed or not, and what was set aside from it and may be the same person or group.
pub fn ids_to_forget(store: &Store, config: &Config, id: &str) -> Result<BTreeSet<String>> {
    let listed = config.party(id).ok();
    let chats = store.chats()?.into_iter().filter(|chat| {
        let may_be_the_same = listed.is_none_or(|party| party.group == chat.address.group);
        chat.party == id || is_set_aside_from(&chat.party, id) && config.party(&chat.party).is_err() && may_be_the_same
    });
    let ids: BTreeSet<String> = chats.map(|chat| chat.party).chain(listed.map(|party| party.id.clone())).collect();
    ensure!(!ids.is_empty(), "nothing is stored under the id `{id}`");
    Ok(ids)
}
