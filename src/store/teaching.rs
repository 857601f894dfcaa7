//! Standing instructions, the owner's corrections to drafts, and the agent's last reading.

use anyhow::Result;
use rusqlite::{Params, params};

use super::Store;
use super::columns::{Millis, stored_as_word, time};
use crate::domain::ids::{ChatId, InstructionId, MessageId, TurnId, VersionedId};
use crate::domain::teaching::{Instruction, Overruled, Ruling};
use crate::domain::traces::{Source, Traces};

stored_as_word!(Ruling);

/// A reading from before so many turns says little of the next.
const TURNS_FOR_A_READING: i64 = 10;

impl Store {
    /// Oldest first.
    pub fn instructions(&self) -> Result<Vec<Instruction>> {
        self.all("SELECT * FROM instructions ORDER BY id", [], |row| {
            Ok(Instruction { id: row.get("id")?, person: row.get("party")?, text: row.get("text")? })
        })
    }

    pub fn add_instruction(&self, party: Option<&str>, text: &str) -> Result<InstructionId> {
        self.insert("INSERT INTO instructions (party, text) VALUES (?, ?)", params![party, text]).map(InstructionId)
    }

    pub fn remove_instruction(&self, id: InstructionId) -> Result<()> {
        self.run("DELETE FROM instructions WHERE id = ?", [id]).map(drop)
    }

    /// One for other chats may name someone who is forgotten, or have come of their chat.
    pub(super) fn cut_traces_from_instructions(&self, traces: &Traces) -> Result<()> {
        for Instruction { id, text, .. } in self.instructions()? {
            if let Some(rest) = traces.cut_from(&text, Source::Person(MessageId(i64::MAX))) {
                self.run("UPDATE instructions SET text = ? WHERE id = ?", params![rest, id])?;
            }
        }
        Ok(())
    }

    pub fn add_correction(&self, chat: ChatId, correction: &Overruled) -> Result<()> {
        let Overruled { id, party, at, through, draft, ruling, words } = correction;
        self.run(
            "INSERT INTO corrections (turn, version, chat, party, at, through, draft, ruling, words)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![id.id, id.version, chat, party, Millis(*at), through, draft, ruling, words],
        )
        .map(drop)
    }

    /// The latest `most`, oldest first.
    fn corrections(&self, condition: &str, values: impl Params, most: usize) -> Result<Vec<Overruled>> {
        let sql = format!("SELECT * FROM corrections c WHERE {condition} ORDER BY id DESC LIMIT {most}");
        let mut found = self.all(&sql, values, |row| {
            Ok(Overruled {
                id: VersionedId { id: row.get("turn")?, version: row.get("version")? },
                party: row.get("party")?,
                at: time(row, "at")?,
                through: row.get("through")?,
                draft: row.get("draft")?,
                ruling: row.get("ruling")?,
                words: row.get("words")?,
            })
        })?;
        found.reverse();
        Ok(found)
    }

    /// Those of a party's other turns. A draft may repeat a message that has been taken back since.
    pub fn corrections_to_learn_from(&self, party: &str, beside: TurnId, most: usize) -> Result<Vec<Overruled>> {
        let condition =
            "party = ? AND turn != ? AND NOT EXISTS (SELECT 1 FROM messages WHERE turn = c.turn AND recalled)";
        self.corrections(condition, params![party, beside], most)
    }

    /// With no party, everyone's.
    pub fn corrections_with_a_reason(&self, party: Option<&str>, most: usize) -> Result<Vec<Overruled>> {
        self.corrections("coalesce(party = ?, 1) AND ruling != 'edited' AND words != ''", [party], most)
    }

    /// With no version, that of the turn's latest draft to have one.
    pub fn correction_of(&self, turn: TurnId, version: Option<u32>) -> Result<Option<Overruled>> {
        Ok(self.corrections("turn = ? AND coalesce(version = ?, 1)", params![turn, version], 1)?.pop())
    }

    /// The party's latest closed turn that still has an agent's reading.
    pub fn last_turn_with_a_reading(&self, party: &str) -> Result<Option<TurnId>> {
        let sql = "SELECT id FROM (SELECT id, state, products FROM turns WHERE party = ? ORDER BY id DESC LIMIT ?)
                   WHERE state = 'closed' AND json_type(products, '$.notes.reading') = 'object' ORDER BY id DESC";
        self.one(sql, params![party, TURNS_FOR_A_READING], |row| row.get(0))
    }
}
