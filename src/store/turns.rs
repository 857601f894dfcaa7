//! Turns.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use rusqlite::{Params, params};

use super::columns::{Json, Millis, address, maybe_json, maybe_time, time};
use super::{Chat, Store};
use crate::domain::ids::{ChatId, TurnId};
use crate::domain::ledger::Entry;
use crate::domain::lifecycle::{Actor, State, Wait};
use crate::domain::policy::Mode;
use crate::domain::turn::{Draft, Products, Stage, Turn, Waiting};
use crate::system::named_row::NamedRow;

fn turn(row: &NamedRow) -> rusqlite::Result<Turn> {
    let mut products: Products = maybe_json(row, "products")?.unwrap_or_default();
    let (notes, ending, until) =
        (products.notes.take(), (row.get("outcome")?, row.get("reason")?), maybe_time(row, "not_before")?);
    let stage = Stage::restore(row.get("state")?, ending, row.get("attempted")?, products);
    Ok(Turn {
        id: row.get("id")?,
        chat: row.get("chat")?,
        address: address(row)?,
        party: row.get("party")?,
        sender: row.get("sender")?,
        mode: row.get("mode")?,
        request_id: row.get("request_id")?,
        created_at: time(row, "created_at")?,
        stage: stage.ok_or_else(|| rusqlite::Error::InvalidColumnName("outcome or reason".into()))?,
        notes,
        waiting: row.get::<_, Option<Wait>>("waiting")?.map(|reason| Waiting { reason, until }),
        progress: row.get::<_, Json<_>>("progress")?.0,
        journal: Vec::new(),
    })
}

impl Store {
    /// Whether a turn is attempted is read from the attempts alone, so that the two cannot disagree.
    fn turns(&self, condition: &str, values: impl Params) -> Result<Vec<Turn>> {
        let sql = format!(
            "SELECT t.*, channel, handle, is_group,
                    EXISTS (SELECT 1 FROM attempts WHERE turn = t.id AND status != 'not-sent') AS attempted
             FROM turns t CROSS JOIN chats ON chats.id = t.chat WHERE {condition} ORDER BY t.id"
        );
        self.all(&sql, values, turn)
    }

    pub fn turn(&self, id: TurnId) -> Result<Turn> {
        self.turns("t.id = ?", [id])?.pop().with_context(|| format!("there is no turn {id}"))
    }

    pub fn turn_by_request(&self, request_id: &str) -> Result<Option<Turn>> {
        Ok(self.turns("request_id = ?", [request_id])?.pop())
    }

    pub fn open_turns(&self) -> Result<Vec<Turn>> {
        self.turns("state NOT IN ('closed', 'blocked')", [])
    }

    pub fn open_turn(&self, id: TurnId) -> Result<Option<Turn>> {
        Ok(self.turns("t.id = ?", [id])?.pop().filter(Turn::is_open))
    }

    pub fn open_turn_ids(&self) -> Result<Vec<TurnId>> {
        self.all("SELECT id FROM turns WHERE state NOT IN ('closed', 'blocked')", [], |row| row.get(0))
    }

    /// The turns that have been begun or saved since the last call, whether or not that was committed.
    pub fn take_saved_turns(&self) -> BTreeSet<TurnId> {
        self.saved_turns.take()
    }

    pub fn blocked_turns(&self) -> Result<Vec<Turn>> {
        self.turns("state = 'blocked'", [])
    }

    /// The open turns, then the blocked ones.
    pub fn unsettled_turns(&self) -> Result<Vec<Turn>> {
        Ok([self.open_turns()?, self.blocked_turns()?].concat())
    }

    /// The chat's turns that are open or blocked.
    pub fn unsettled_in(&self, chat: ChatId) -> Result<Vec<Turn>> {
        self.turns("t.chat = ? AND state != 'closed'", [chat])
    }

    pub fn unsettled_from(&self, chat: ChatId, sender: Option<&str>) -> Result<Vec<Turn>> {
        self.turns("t.chat = ? AND sender IS ? AND state != 'closed'", params![chat, sender])
    }

    /// The sender's last few, oldest first, unless they are long past.
    pub fn last_turns_with(&self, chat: ChatId, sender: Option<&str>) -> Result<Vec<Turn>> {
        let latest = "SELECT id FROM turns WHERE id > (SELECT max(id) - 5000 FROM turns) AND +chat = ? AND sender IS ?
                      AND (request_id IS NULL OR progress ->> 'asked' IS NOT NULL) ORDER BY id DESC LIMIT 3";
        self.turns(&format!("t.id IN ({latest})"), params![chat, sender])
    }

    /// A turn that answers no message is `given` a request id, and its draft unless an agent is to write it.
    pub fn begin_turn(
        &self,
        chat: &Chat,
        sender: Option<&str>,
        mode: Mode,
        given: Option<(&str, Option<Draft>)>,
        now: Timestamp,
    ) -> Result<Turn> {
        let (request_id, given) = given.unzip();
        let products = Stage::Queued { given: given.flatten() }.products(None).map(Json);
        self.write(|| {
            let id = self.insert(
                "INSERT INTO turns (chat, party, sender, state, mode, request_id, created_at, products, progress)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, '{}')",
                params![chat.id, chat.party, sender, State::Queued, mode, request_id, Millis(now), products],
            )?;
            self.saved_turns.borrow_mut().insert(TurnId(id));
            let actor = if request_id.is_some() { Actor::Manual } else { Actor::Machine };
            self.add_entry(Some(TurnId(id)), Some(chat.id), actor, &Entry::Queued { mode }, now)?;
            self.turn(TurnId(id))
        })
    }

    /// For a turn that the daemon has begun in order to ask one member of a group something.
    pub fn save_sender(&self, turn: &Turn) -> Result<()> {
        self.run("UPDATE turns SET sender = ? WHERE id = ?", params![turn.sender, turn.id]).map(drop)
    }

    /// Whatever copy of it the caller holds, a turn that has closed stays closed.
    pub fn save_turn(&self, turn: &Turn) -> Result<()> {
        let saved = self.run(
            "UPDATE turns SET state = ?1, outcome = ?2, reason = ?3, mode = ?4, waiting = ?5, not_before = ?6,
                              products = ?7, progress = ?8
             WHERE id = ?9 AND (state != 'closed' OR outcome = ?2)",
            params![
                turn.state(),
                turn.outcome(),
                turn.reason(),
                turn.mode,
                turn.waits_for(),
                turn.waits_until().map(Millis),
                turn.stage.products(turn.notes.clone()).map(Json),
                Json(&turn.progress),
                turn.id
            ],
        )?;
        ensure!(saved == 1, "turn {} has closed", turn.id);
        self.saved_turns.borrow_mut().insert(turn.id);
        Ok(())
    }
}
