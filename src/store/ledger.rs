//! The ledger of steps, and the alerts for the owner.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Params, params};
use serde::Serialize;
use serde_json::Value;

use super::columns::{Json, Millis, time};
use super::{Store, Turn};
use crate::domain::lifecycle::Actor;
use crate::domain::notice::Notice;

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

#[derive(Debug, Clone, Serialize)]
pub struct Alert {
    pub at: Timestamp,
    pub notice: Notice,
    pub person: Option<String>,
    pub turn: Option<i64>,
    pub detail: String,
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

    /// Stores an alert, unless one with the same `key` was stored before.
    pub fn alert(&self, key: &str, alert: &Alert) -> Result<()> {
        let Alert { at, notice, person, turn, detail } = alert;
        let values = params![format!("{notice}:{key}"), Millis(*at), notice, person, turn, detail];
        if self.run(
            "INSERT OR IGNORE INTO alerts (key, at, notice, party, turn, detail) VALUES (?, ?, ?, ?, ?, ?)",
            values,
        )? > 0
        {
            tracing::warn!(%notice, person, turn, detail);
        }
        Ok(())
    }

    /// Oldest first.
    pub fn latest_alerts(&self, most: usize) -> Result<Vec<Alert>> {
        self.all("SELECT * FROM (SELECT * FROM alerts ORDER BY id DESC LIMIT ?) ORDER BY id", [most as i64], |row| {
            Ok(Alert {
                at: time(row, "at")?,
                notice: row.get("notice")?,
                person: row.get("party")?,
                turn: row.get("turn")?,
                detail: row.get("detail")?,
            })
        })
    }
}
