//! The drafts that wait for the owner's approval.

use anyhow::Result;
use serde::Serialize;

use super::history::one_line;
use crate::domain::lifecycle::Wait;
use crate::store::{Store, Turn};

#[derive(Debug, Serialize)]
pub struct HeldDraft {
    /// What `approve` takes: the turn, with a version from its second held draft on.
    pub id: String,
    pub turn: i64,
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
        let version = turn.progress.holds.saturating_sub(1);
        Ok(Self {
            id: if version > 0 { format!("{}.{version}", turn.id) } else { turn.id.to_string() },
            turn: turn.id,
            person: turn.party,
            channel: turn.address.channel,
            messages: store.messages_of(turn.id)?.iter().map(one_line).collect(),
            draft: turn.progress.draft.unwrap_or_default(),
            hold: turn.progress.hold.unwrap_or_default(),
        })
    }
}

pub fn held_drafts(store: &Store) -> Result<Vec<HeldDraft>> {
    let held = store.open_turns()?.into_iter().filter(|turn| turn.waiting == Some(Wait::Approval));
    held.map(|turn| HeldDraft::of(store, turn)).collect()
}
