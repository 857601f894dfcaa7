//! The drafts that wait for the owner: held for approval, or blocked.

use anyhow::Result;
use serde::Serialize;

use super::history::one_line;
use crate::domain::ids::{TurnId, VersionedId};
use crate::domain::lifecycle::Reason;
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
    /// Why it is held or blocked.
    pub hold: String,
    /// `approve` does not take such a draft.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocked: Option<Reason>,
}

impl HeldDraft {
    pub fn of(store: &Store, turn: &Turn) -> Result<Self> {
        Ok(Self {
            id: VersionedId { id: turn.id, version: turn.draft_version() }.to_string(),
            turn: turn.id,
            person: turn.party.clone(),
            channel: turn.address.channel.clone(),
            messages: store.messages_of(turn.id)?.iter().map(one_line).collect(),
            draft: turn.draft_text().to_owned(),
            hold: turn.hold().map(wording::alerts::hold).or(why_blocked(store, turn)?).unwrap_or_default(),
            blocked: turn.reason(),
        })
    }
}

/// The held ones first.
pub fn drafts(store: &Store) -> Result<Vec<HeldDraft>> {
    let turns = store.unsettled_turns()?;
    turns.iter().filter(|turn| turn.has_a_draft_to_decide()).map(|turn| HeldDraft::of(store, turn)).collect()
}

pub fn why_blocked(store: &Store, turn: &Turn) -> Result<Option<String>> {
    let steps = if turn.reason().is_some() { store.ledger_of(turn.id)? } else { Vec::new() };
    Ok(steps.iter().rfind(|row| row.step == "blocked").and_then(|row| row.detail["why"].as_str()).map(str::to_owned))
}

/// The code of the draft as it now stands. An earlier one's decides nothing.
pub fn code_of_draft(store: &Store, turn: &Turn) -> Result<Option<String>> {
    // An approval on the command line can be taken back from the phone until the reply goes.
    if !turn.has_a_blocked_draft() && turn.check_held(turn.version()).is_err() {
        return Ok(None);
    }
    let code = store.latest_alert_of_draft(turn.id)?.map(|alert| store.code_of(alert)).transpose()?.flatten();
    Ok(code.filter(|code| code.version == turn.draft_version()).map(|code| code.code))
}
