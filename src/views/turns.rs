//! Where turns stand. Front ends see a turn only through these types.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::domain::answer::Impression;
use crate::domain::history::Record;
use crate::domain::ids::TurnId;
use crate::domain::lifecycle::{Outcome, Reason, State, Wait};
use crate::domain::turn::Turn;
use crate::store::{LedgerRow, Store};
use crate::wording;

#[derive(Debug, Serialize, Deserialize)]
pub struct TurnStatus {
    pub turn: TurnId,
    pub person: String,
    pub channel: String,
    pub state: State,
    pub outcome: Option<Outcome>,
    pub reason: Option<Reason>,
    pub waiting: Option<Wait>,
    pub until: Option<Timestamp>,
    pub hold: Option<String>,
    pub attempted: bool,
    pub request_id: Option<String>,
}

impl TurnStatus {
    pub fn of(turn: &Turn) -> Self {
        Self {
            turn: turn.id,
            person: turn.party.clone(),
            channel: turn.address.channel.clone(),
            state: turn.state(),
            outcome: turn.outcome(),
            reason: turn.reason(),
            waiting: turn.waits_for(),
            until: turn.waits_until(),
            hold: turn.hold().map(wording::alerts::hold),
            attempted: turn.is_attempted(),
            request_id: turn.request_id.clone(),
        }
    }

    pub fn read(store: &Store, turn: TurnId) -> Result<Self> {
        Ok(Self::of(&store.turn(turn)?))
    }

    /// It is open, and waits for nothing that takes long.
    pub fn is_moving(&self) -> bool {
        !matches!(self.state, State::Closed | State::Blocked) && self.waiting.is_none_or(Wait::is_brief)
    }

    pub fn is_unfinished(&self) -> bool {
        self.state == State::Blocked
            || self.attempted
            || self.waiting.is_some_and(|wait| !wait.is_brief() && wait != Wait::Takeover)
    }
}

/// A turn with all that went into it and came of it.
#[derive(Debug)]
pub struct TurnDetail {
    pub status: TurnStatus,
    pub messages: Vec<Record>,
    pub draft: Option<String>,
    /// The agent's reading of the other side.
    pub reading: Option<Impression>,
    pub steps: Vec<LedgerRow>,
}

impl TurnDetail {
    pub fn read(store: &Store, id: TurnId) -> Result<Self> {
        let turn = store.turn(id)?;
        Ok(Self {
            status: TurnStatus::of(&turn),
            messages: store.messages_of(id)?,
            draft: turn.stage.draft().map(|draft| draft.text.clone()),
            reading: turn.notes.and_then(|notes| notes.reading),
            steps: store.ledger_of(id)?,
        })
    }
}

/// The blocked turns, then the open ones.
pub fn unclosed_turns(store: &Store) -> Result<Vec<TurnStatus>> {
    Ok(store.blocked_turns()?.iter().chain(&store.open_turns()?).map(TurnStatus::of).collect())
}

/// Those that wait for an external agent's draft.
pub fn waiting_turns(store: &Store) -> Result<Vec<TurnStatus>> {
    Ok(store
        .open_turns()?
        .iter()
        .filter(|turn| turn.waits_for() == Some(Wait::ExternalDraft))
        .map(TurnStatus::of)
        .collect())
}
