//! Where turns stand. Front ends see a turn only through these types.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use crate::domain::lifecycle::{Outcome, Reason, State, Wait};
use crate::store::{Store, Turn};

#[derive(Debug, Serialize)]
pub struct TurnStatus {
    pub turn: i64,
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
            state: turn.state,
            outcome: turn.outcome,
            reason: turn.reason,
            waiting: turn.waiting,
            until: turn.not_before.filter(|_| turn.waiting.is_some()),
            hold: turn.progress.hold.clone().filter(|_| turn.waiting == Some(Wait::Approval)),
            attempted: turn.attempted,
            request_id: turn.request_id.clone(),
        }
    }

    pub fn is_unfinished(&self) -> bool {
        self.state == State::Blocked
            || self.attempted
            || self.waiting.is_some_and(|wait| !wait.is_brief() && wait != Wait::Takeover)
    }
}

/// Those that wait for an external agent's draft.
pub fn waiting_turns(store: &Store) -> Result<Vec<TurnStatus>> {
    Ok(store
        .open_turns()?
        .iter()
        .filter(|turn| turn.waiting == Some(Wait::ExternalDraft))
        .map(TurnStatus::of)
        .collect())
}
