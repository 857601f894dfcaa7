//! The drafts that wait for the owner's approval.

use anyhow::Result;
use serde::Serialize;

use super::history::one_line;
use crate::domain::ids::TurnId;
use crate::domain::turn::Turn;
use crate::store::Store;
use crate::wording;

#[derive(Debug, Serialize)]
pub struct HeldDraft {
    /// What `approve` takes: the turn, with a version from its second held draft on.
    pub id: String,
    pub turn: TurnId,
    pub person: String,
    pub channel: String,
    /// What it answers, each on one line.
    pub messages: Vec<String>,
    pub draft: String,
    /// Why it is held.
    pub hold: String,
}

impl HeldDraft {
    fn of(store: &Store, turn: Turn) -> Result<Self> {
        let version = turn.version();
        Ok(Self {
            id: if version > 0 { format!("{}.{version}", turn.id) } else { turn.id.to_string() },
            turn: turn.id,
            person: turn.party.clone(),
            channel: turn.address.channel.clone(),
            messages: store.messages_of(turn.id)?.iter().map(one_line).collect(),
            draft: turn.draft_text().to_owned(),
            hold: turn.hold().map(wording::alerts::hold).unwrap_or_default(),
        })
    }
}

pub fn held_drafts(store: &Store) -> Result<Vec<HeldDraft>> {
    let held = store.open_turns()?.into_iter().filter(|turn| turn.hold().is_some());
    held.map(|turn| HeldDraft::of(store, turn)).collect()
}
