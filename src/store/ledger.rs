//! The ledger of steps.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Params, params};
use serde::Serialize;
use serde_json::Value;

use super::columns::{Json, Millis, time};
use super::{Store, Turn};
use crate::domain::lifecycle::Actor;

#[derive(Debug, Clone, Serialize)]
pub struct LedgerRow {
    pub at: Timestamp,
    pub turn: Option<i64>,
    pub person: Option<String>,
    pub channel: Option<String>,
    pub step: String,
    pub actor: Actor,
    pub detail: Value,
}

impl Store {
    pub fn note(&self, turn: &Turn, step: &str, actor: Actor, detail: Value, now: Timestamp) -> Result<()> {
        tracing::info!(turn = turn.id, step, %actor, %detail);
        self.add_row(Some(turn.id), Some(turn.chat), step, actor, detail, now)
    }

    /// A step that belongs to no turn.
    pub fn note_event(&self, chat: Option<i64>, step: &str, actor: Actor, detail: Value, now: Timestamp) -> Result<()> {
        tracing::info!(chat, step, %actor, %detail);
        self.add_row(None, chat, step, actor, detail, now)
    }

    fn add_row(
        &self,
        turn: Option<i64>,
        chat: Option<i64>,
        step: &str,
        actor: Actor,
        detail: Value,
        now: Timestamp,
    ) -> Result<()> {
        let values = params![Millis(now), turn, chat, step, actor, Json(detail)];
        self.run("INSERT INTO ledger (at, turn, chat, step, actor, detail) VALUES (?, ?, ?, ?, ?, ?)", values)?;
        Ok(())
    }

    fn ledger_rows(&self, condition: &str, values: impl Params) -> Result<Vec<LedgerRow>> {
        let sql = format!(
            "SELECT l.*, party, channel FROM ledger l LEFT JOIN chats ON chats.id = l.chat WHERE {condition} ORDER BY l.id"
        );
        self.all(&sql, values, |row| {
            Ok(LedgerRow {
                at: time(row, "at")?,
                turn: row.get("turn")?,
                person: row.get("party")?,
                channel: row.get("channel")?,
                step: row.get("step")?,
                actor: row.get("actor")?,
                detail: row.get::<_, Json<Value>>("detail")?.0,
            })
        })
    }

    pub fn ledger_of(&self, turn: i64) -> Result<Vec<LedgerRow>> {
        self.ledger_rows("turn = ?", [turn])
    }

    pub fn latest_ledger(&self, most: usize) -> Result<Vec<LedgerRow>> {
        self.ledger_rows("l.id IN (SELECT id FROM ledger ORDER BY id DESC LIMIT ?)", [most as i64])
    }

    pub fn ledger_of_task(&self, task: i64) -> Result<Vec<LedgerRow>> {
        self.ledger_rows("step = 'task' AND json_extract(detail, '$.task') = ?", [task])
    }
}
