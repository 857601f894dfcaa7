//! Alerts, with their causes put into words.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use crate::domain::cause::Cause;
use crate::domain::ids::{TaskId, TurnId};
use crate::domain::language::Language;
use crate::domain::notice::Notice;
use crate::store::{Alert, Store};
use crate::wording;

#[derive(Debug, Serialize)]
pub struct AlertLine {
    pub at: Timestamp,
    pub notice: Notice,
    pub person: Option<String>,
    pub turn: Option<TurnId>,
    pub task: Option<TaskId>,
    pub topic: Option<String>,
    pub detail: String,
    #[serde(skip)]
    pub cause: Cause,
}

/// One for each event, oldest first, without digests and the answers to commands.
pub fn latest_alerts(store: &Store, most: usize) -> Result<Vec<AlertLine>> {
    let line = |Alert { at, notice, person, turn, task, topic, cause }| AlertLine {
        at,
        notice,
        person,
        turn,
        task,
        topic,
        detail: wording::alerts::cause(Language::English, &cause),
        cause,
    };
    Ok(store.latest_events(most)?.into_iter().map(line).collect())
}
