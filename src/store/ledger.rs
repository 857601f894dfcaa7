//! The ledger of steps.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Params, params};
use serde::Serialize;
use serde_json::Value;

use super::Store;
use super::columns::{Json, Millis, time};
use crate::domain::ids::{ChatId, TaskId, TurnId};
use crate::domain::ledger::Entry;
use crate::domain::lifecycle::Actor;

#[derive(Debug, Clone, Serialize)]
pub struct LedgerRow {
    pub at: Timestamp,
    pub turn: Option<TurnId>,
    pub person: Option<String>,
    pub channel: Option<String>,
    pub step: String,
    pub actor: Actor,
    pub detail: Value,
}

impl Store {
    pub fn add_entry(
        &self,
        turn: Option<TurnId>,
        chat: Option<ChatId>,
        actor: Actor,
        entry: &Entry,
        now: Timestamp,
    ) -> Result<()> {
        let mut detail = serde_json::to_value(entry)?;
        let step = detail.as_object_mut().and_then(|fields| fields.remove("step")).unwrap_or_default();
        let (step, chat_alone) = (step.as_str(), chat.filter(|_| turn.is_none()));
        tracing::info!(turn = turn.map(|id| id.0), chat = chat_alone.map(|id| id.0), step, %actor, %detail);
        let values = params![Millis(now), turn, chat, step, actor, Json(&detail)];
        self.run("INSERT INTO ledger (at, turn, chat, step, actor, detail) VALUES (?, ?, ?, ?, ?, ?)", values).map(drop)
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

    pub fn ledger_of(&self, turn: TurnId) -> Result<Vec<LedgerRow>> {
        self.ledger_rows("turn = ?", [turn])
    }

    pub fn latest_ledger(&self, most: usize) -> Result<Vec<LedgerRow>> {
        self.ledger_rows("l.id IN (SELECT id FROM ledger ORDER BY id DESC LIMIT ?)", [most as i64])
    }

    pub fn ledger_of_task(&self, task: TaskId) -> Result<Vec<LedgerRow>> {
        self.ledger_rows("step = 'task' AND json_extract(detail, '$.task') = ?", [task])
    }
}
