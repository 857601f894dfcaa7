//! Follow-ups, from being set until their turn begins.

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::{Params, params};

use super::Store;
use super::columns::{Millis, address, stored_as_word, time};
use crate::domain::follow_up::{FollowUp, FollowUpStatus};
use crate::domain::ids::{ChatId, FollowUpId, TurnId};

stored_as_word!(FollowUpStatus);

impl Store {
    fn follow_ups(&self, condition: &str, values: impl Params) -> Result<Vec<FollowUp>> {
        let sql = format!(
            "SELECT f.*, party, channel, handle, is_group FROM follow_ups f CROSS JOIN chats ON chats.id = f.chat
             WHERE {condition} ORDER BY due_at"
        );
        self.all(&sql, values, |row| {
            Ok(FollowUp {
                id: row.get("id")?,
                chat: row.get("chat")?,
                address: address(row)?,
                party: row.get("party")?,
                about: row.get("about")?,
                due_at: time(row, "due_at")?,
                by_owner: row.get::<_, Option<TurnId>>("set_in")?.is_none(),
                status: row.get("status")?,
            })
        })
    }

    pub fn follow_up(&self, id: FollowUpId) -> Result<FollowUp> {
        self.follow_ups("f.id = ?", [id])?.pop().with_context(|| format!("there is no follow-up {id}"))
    }

    pub fn pending_follow_ups(&self) -> Result<Vec<FollowUp>> {
        self.follow_ups("status = 'pending'", [])
    }

    pub fn follow_ups_due(&self, now: Timestamp) -> Result<Vec<FollowUp>> {
        self.follow_ups("status = 'pending' AND due_at <= ?", [Millis(now)])
    }

    /// One that is `set_in` no turn is the owner's.
    pub fn add_follow_up(
        &self,
        chat: ChatId,
        about: &str,
        due_at: Timestamp,
        set_in: Option<TurnId>,
    ) -> Result<FollowUp> {
        let id = self.insert(
            "INSERT INTO follow_ups (chat, about, due_at, set_in, status) VALUES (?, ?, ?, ?, ?)",
            params![chat, about, Millis(due_at), set_in, FollowUpStatus::Pending],
        )?;
        self.follow_up(FollowUpId(id))
    }

    pub fn settle_follow_up(&self, id: FollowUpId, status: FollowUpStatus, turn: Option<TurnId>) -> Result<()> {
        self.run("UPDATE follow_ups SET status = ?, turn = ? WHERE id = ?", params![status, turn, id]).map(drop)
    }

    /// The turn of the party's latest follow-up that may have gone, or still may.
    pub fn latest_follow_up_turn(&self, party: &str) -> Result<Option<TurnId>> {
        let sql = "SELECT t.id FROM follow_ups f CROSS JOIN turns t ON t.id = f.turn
                   WHERE t.party = ? AND (state != 'closed' OR outcome IN ('answered', 'pasted')) ORDER BY t.id DESC LIMIT 1";
        self.one(sql, [party], |row| row.get(0))
    }

    /// Whether the other side has written to the agent since a turn's send, or since it began if it has had none.
    /// A message can be read late, so its own time must agree, to within a minute between the two clocks.
    pub fn has_written_since(&self, party: &str, turn: TurnId) -> Result<bool> {
        let sql = "SELECT 1 FROM ledger l CROSS JOIN messages m ON m.id = l.detail ->> 'message'
                   WHERE l.id > (SELECT coalesce(max(iif(step = 'attempt', id, NULL)), min(id)) FROM ledger WHERE turn = ?2)
                   AND l.step = 'received' AND m.party = ?1
                   AND (m.approximate OR m.at + 60000 > (SELECT coalesce(max(at), 0) FROM attempts WHERE turn = ?2))
                   LIMIT 1";
        self.has_row(sql, params![party, turn])
    }
}
