//! Turns. A turn's state changes only together with its ledger row.

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::{Params, Row, params};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::columns::{Json, Millis, address, maybe_time, time};
use super::{Chat, Store};
use crate::domain::answer::Answer;
use crate::domain::context::Redraft;
use crate::domain::lifecycle::{Actor, Outcome, Reason, Standing, State, Step, Wait, advance};
use crate::domain::message::Address;
use crate::domain::policy::Mode;

#[derive(Debug, Clone)]
pub struct Turn {
    pub id: i64,
    pub chat: i64,
    pub address: Address,
    pub party: String,
    pub sender: Option<String>,
    pub state: State,
    pub outcome: Option<Outcome>,
    pub reason: Option<Reason>,
    pub mode: Mode,
    pub request_id: Option<String>,
    pub created_at: Timestamp,
    pub waiting: Option<Wait>,
    pub not_before: Option<Timestamp>,
    pub progress: Progress,
    /// It has an attempt that may have gone out.
    pub attempted: bool,
}

/// What a turn has produced so far.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// Unsigned.
    pub draft: Option<String>,
    /// The owner wrote the draft, so no agent writes it again.
    pub by_owner: bool,
    /// The daemon wrote the draft, about a task.
    pub template: bool,
    /// Its messages have had their effect on a task, so a later one starts a turn of its own.
    pub sealed: bool,
    /// The task whose values the draft may quote.
    pub task: Option<i64>,
    /// Recognises a repeated request after its text has been erased.
    pub request_digest: Option<String>,
    pub answer: Option<Answer>,
    pub redraft: Option<Redraft>,
    pub hold: Option<String>,
    /// How many of its drafts have been held for the owner.
    pub holds: u32,
    pub approved: bool,
    /// Goes up whenever the turn's messages change, which outdates any draft under way.
    pub revision: u32,
    /// The latest attempt to this party when the context was loaded.
    pub after_attempt: Option<i64>,
    pub redrafts: u32,
    pub stale: u32,
    pub failures: u32,
    pub obstacles: u32,
    /// Answers that could not be used.
    pub nonsense: u32,
    /// The revision that an external agent last loaded.
    pub shown: Option<u32>,
    /// How often the chat turned out to have moved on just before the send.
    pub overtaken: u32,
    /// Reading its messages took away the chat's unread mark.
    pub marked_read: bool,
}

impl Progress {
    /// An approval or a hold is of one draft, and goes with it.
    pub fn drop_draft(&mut self) {
        (self.draft, self.answer, self.redraft, self.hold) = (None, None, None, None);
        (self.by_owner, self.approved, self.template) = (false, false, false);
    }
}

impl Turn {
    pub fn is_open(&self) -> bool {
        !matches!(self.state, State::Closed | State::Blocked)
    }
}

fn turn(row: &Row) -> rusqlite::Result<Turn> {
    Ok(Turn {
        id: row.get("id")?,
        chat: row.get("chat")?,
        address: address(row)?,
        party: row.get("party")?,
        sender: row.get("sender")?,
        state: row.get("state")?,
        outcome: row.get("outcome")?,
        reason: row.get("reason")?,
        mode: row.get("mode")?,
        request_id: row.get("request_id")?,
        created_at: time(row, "created_at")?,
        waiting: row.get("waiting")?,
        not_before: maybe_time(row, "not_before")?,
        progress: row.get::<_, Json<Progress>>("progress")?.0,
        attempted: row.get("attempted")?,
    })
}

impl Store {
    fn turns(&self, condition: &str, values: impl Params) -> Result<Vec<Turn>> {
        let sql = format!(
            "SELECT t.*, channel, handle, is_group,
                    EXISTS (SELECT 1 FROM attempts WHERE turn = t.id AND status != 'not-sent') AS attempted
             FROM turns t CROSS JOIN chats ON chats.id = t.chat WHERE {condition} ORDER BY t.id"
        );
        self.all(&sql, values, turn)
    }

    pub fn turn(&self, id: i64) -> Result<Turn> {
        self.turns("t.id = ?", [id])?.pop().with_context(|| format!("there is no turn {id}"))
    }

    pub fn turn_by_request(&self, request_id: &str) -> Result<Option<Turn>> {
        Ok(self.turns("request_id = ?", [request_id])?.pop())
    }

    pub fn open_turns(&self) -> Result<Vec<Turn>> {
        self.turns("state NOT IN ('closed', 'blocked')", [])
    }

    pub fn blocked_turns(&self) -> Result<Vec<Turn>> {
        self.turns("state = 'blocked'", [])
    }

    /// The chat's turns that are open or blocked.
    pub fn unsettled_in(&self, chat: i64) -> Result<Vec<Turn>> {
        self.turns("t.chat = ? AND state != 'closed'", [chat])
    }

    pub fn begin_turn(
        &self,
        chat: &Chat,
        sender: Option<&str>,
        mode: Mode,
        request_id: Option<&str>,
        now: Timestamp,
    ) -> Result<Turn> {
        self.write(|| {
            self.run(
                "INSERT INTO turns (chat, party, sender, state, mode, request_id, created_at, progress) VALUES (?, ?, ?, ?, ?, ?, ?, '{}')",
                params![chat.id, chat.party, sender, State::Queued, mode, request_id, Millis(now)],
            )?;
            let turn = self.turn(self.connection.last_insert_rowid())?;
            let actor = if request_id.is_some() { Actor::Manual } else { Actor::Machine };
            self.note(&turn, State::Queued.word(), actor, json!({"mode": mode}), now)?;
            Ok(turn)
        })
    }

    /// Takes a step, or refuses it if the turn is not entitled to.
    pub fn step(&self, turn: &mut Turn, step: Step, actor: Actor, mut detail: Value, now: Timestamp) -> Result<()> {
        self.write(|| {
            // The stored state decides, in case the caller's copy is old.
            let stored = self.turn(turn.id)?;
            turn.state = advance(Standing { state: stored.state, attempted: stored.attempted }, step)?;
            (turn.outcome, turn.reason, turn.waiting, turn.not_before) = (None, None, None, None);
            match step {
                Step::Close(outcome) => (turn.outcome, detail["outcome"]) = (Some(outcome), json!(outcome)),
                Step::Block(reason) => (turn.reason, detail["reason"]) = (Some(reason), json!(reason)),
                _ => {}
            }
            self.run(
                "UPDATE turns SET state = ?, outcome = ?, reason = ? WHERE id = ?",
                params![turn.state, turn.outcome, turn.reason, turn.id],
            )?;
            self.save_progress(turn)?;
            self.note(turn, turn.state.word(), actor, detail, now)
        })
    }

    /// Saves everything about a turn but its state.
    pub fn save_progress(&self, turn: &Turn) -> Result<()> {
        let values = params![turn.waiting, turn.not_before.map(Millis), Json(&turn.progress), turn.mode, turn.id];
        self.run("UPDATE turns SET waiting = ?, not_before = ?, progress = ?, mode = ? WHERE id = ?", values)?;
        Ok(())
    }
}
