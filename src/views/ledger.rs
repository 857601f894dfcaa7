//! What became of a message, and what the ledger's rows say.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::turns::TurnDetail;
use crate::domain::history::Author;
use crate::domain::ids::{MessageId, TaskId, TurnId};
use crate::domain::task::TaskState;
use crate::store::{LedgerRow, Store};

#[derive(Debug)]
pub enum Timeline {
    Turn(Box<TurnDetail>),
    NoTurn(NoTurn),
}

/// A message that began no turn.
#[derive(Debug, Serialize)]
pub struct NoTurn {
    pub message: MessageId,
    /// Always null, for programs that look at `turn` in every line.
    pub turn: Option<TurnId>,
    pub why: &'static str,
}

impl Timeline {
    pub fn of_message(store: &Store, id: MessageId) -> Result<Self> {
        let record = store.message(id)?.with_context(|| format!("there is no message {id}"))?;
        if let Some(turn) = record.turn {
            return Ok(Self::Turn(Box::new(TurnDetail::read(store, turn)?)));
        }
        let why = match record.author {
            Author::Owner | Author::Agent => "it is on your own side",
            _ if record.message.history => "it is from before the chat was listed or re-anchored",
            _ if !record.message.kind.is_spoken() => "it is a reaction or a notice",
            _ if record.address.group => "it does not mention the agent",
            _ => "it is an echo of the agent's own reply",
        };
        Ok(Self::NoTurn(NoTurn { message: id, turn: None, why }))
    }
}

/// The names of the signals that were seen when a turn's reply was read back.
pub fn signals_seen(steps: &[LedgerRow]) -> Vec<String> {
    #[derive(Deserialize)]
    struct ReadBack {
        signals: BTreeMap<String, Value>,
    }
    let rows = steps.iter().filter(|row| row.step == "read-back");
    let signals = rows.filter_map(|row| ReadBack::deserialize(&row.detail).ok()).flat_map(|found| found.signals);
    signals.filter(|(_, seen)| *seen == true).map(|(name, _)| name).collect()
}

/// A task's state at each of its steps.
pub fn task_states(store: &Store, task: TaskId) -> Result<Vec<TaskState>> {
    #[derive(Deserialize)]
    struct Step {
        state: TaskState,
    }
    Ok(store.ledger_of_task(task)?.iter().filter_map(|row| Some(Step::deserialize(&row.detail).ok()?.state)).collect())
}
