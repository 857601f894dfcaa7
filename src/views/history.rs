//! One person's messages from every channel.

use anyhow::Result;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::turns::TurnStatus;
use crate::config::Config;
use crate::domain::context::Entry;
use crate::domain::history::{Record, merge};
use crate::domain::ids::TurnId;
use crate::domain::lifecycle::{Outcome, State};
use crate::domain::message::Kind;
use crate::store::Store;

/// A message, and where its turn stands.
#[derive(Debug, Serialize)]
pub struct HistoryLine {
    #[serde(skip)]
    pub record: Record,
    #[serde(flatten)]
    pub entry: Entry,
    pub turn: Option<TurnId>,
    pub state: Option<State>,
    pub outcome: Option<Outcome>,
}

/// The latest messages, oldest first. Someone taken off the list is known for as long as any are stored.
pub fn history(store: &Store, config: &Config, person: &str, most: usize, zone: &TimeZone) -> Result<Vec<HistoryLine>> {
    let records = merge(store.history(person, most)?);
    if records.is_empty() {
        config.party(person)?;
    }
    let line = |record: Record| {
        let turn = record.turn.map(|turn| TurnStatus::read(store, turn)).transpose()?;
        Ok(HistoryLine {
            entry: Entry::new(record.clone(), zone),
            turn: record.turn,
            state: turn.as_ref().map(|turn| turn.state),
            outcome: turn.and_then(|turn| turn.outcome),
            record,
        })
    };
    records.into_iter().map(line).collect()
}

/// A message on one line.
pub fn one_line(record: &Record) -> String {
    let message = &record.message;
    let sender = message.sender.as_ref().map(|sender| format!("{sender}: ")).unwrap_or_default();
    let kind = match message.kind {
        _ if record.recalled => "[taken back]".to_owned(),
        Kind::Text if message.text.is_empty() => "[erased]".to_owned(),
        Kind::Text => String::new(),
        other => format!("[{other}] "),
    };
    format!("{sender}{kind}{}", message.text.replace('\n', " ⏎ "))
}
