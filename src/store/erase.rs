//! Erasing text. The ledger holds none, so it stays whole.

use anyhow::{Result, ensure};
use jiff::Timestamp;
use rusqlite::{Params, params};

use super::Store;
use super::columns::Millis;

/// A task with no values has no prompt to confirm, and can never run.
const TASK_WITHOUT_TEXT: &str =
    "fields = '{}', requester = NULL, progress = json_remove(progress, '$.message', '$.prompts')";

impl Store {
    /// Erases everything said to or by a party, and all that was drawn from it.
    pub fn forget(&self, party: &str, now: Timestamp) -> Result<()> {
        self.ensure_person(party)?;
        self.run(
            "UPDATE people SET summary = NULL, stance = NULL, forgotten_at = ? WHERE party = ?",
            params![Millis(now), party],
        )?;
        // In a group they are known by a handle.
        const IN_GROUPS: &str =
            "SELECT id FROM messages WHERE sender IN (SELECT handle FROM chats WHERE party = ?1 AND NOT is_group)";
        self.erase_placeholders_of(&format!("id IN ({IN_GROUPS})"), [party])?;
        for sql in [
            &format!(
                "UPDATE people SET summary = NULL, stance = NULL WHERE party IN (SELECT party FROM messages WHERE id IN ({IN_GROUPS}))"
            ),
            &format!("DELETE FROM facts WHERE message IN ({IN_GROUPS})"),
            &format!(
                "UPDATE turns SET sender = NULL, products = NULL WHERE id IN (SELECT turn FROM messages WHERE id IN ({IN_GROUPS}))"
            ),
            &format!(
                "UPDATE attempts SET before = '' WHERE status != 'pending' AND chat IN (SELECT chat FROM messages WHERE id IN ({IN_GROUPS}))"
            ),
            &format!(
                "UPDATE messages SET text = NULL, quote = NULL, sender = NULL WHERE party = ?1 OR id IN ({IN_GROUPS})"
            ),
            "UPDATE attempts SET text = '', before = '', check_at = iif(status = 'pending', 0, NULL) WHERE party = ?1",
            "UPDATE turns SET sender = NULL, products = NULL WHERE party = ?1",
            &format!(
                "UPDATE tasks SET {TASK_WITHOUT_TEXT} WHERE party = ?1 OR requester IN (SELECT handle FROM chats WHERE party = ?1 AND NOT is_group)"
            ),
            "UPDATE chats SET pasted = NULL WHERE party = ?1",
            "DELETE FROM facts WHERE party = ?1",
            "DELETE FROM placeholders WHERE party = ?1",
            "DELETE FROM relations WHERE ?1 IN (person, other)",
        ] {
            self.run(sql, [party])?;
        }
        self.seal_anchors()
    }

    /// Erases what was said before `cutoff`, except in turns that are still open. Facts stay.
    pub fn expire(&self, cutoff: Timestamp) -> Result<usize> {
        const OPEN: &str = "SELECT id FROM turns WHERE state NOT IN ('closed', 'blocked')";
        let cutoff = [Millis(cutoff)];
        let run = |sql: &str| self.run(sql, rusqlite::params_from_iter(&cutoff));
        let old = format!("text IS NOT NULL AND at < ? AND coalesce(turn, 0) NOT IN ({OPEN})");
        self.erase_placeholders_of(&old, rusqlite::params_from_iter(&cutoff))?;
        let erased = run(&format!("UPDATE messages SET text = NULL, quote = NULL WHERE {old}"))?;
        run(&format!(
            "UPDATE attempts SET text = '', before = '', check_at = NULL WHERE at < ? AND text != '' AND turn NOT IN ({OPEN})"
        ))?;
        run(&format!(
            "UPDATE turns SET products = NULL WHERE created_at < ? AND products IS NOT NULL AND id NOT IN ({OPEN})"
        ))?;
        run("UPDATE people SET summary = NULL, stance = NULL WHERE updated_at < ?")?;
        run(&format!("UPDATE tasks SET {TASK_WITHOUT_TEXT} WHERE updated_at < ? AND fields != '{{}}'"))?;
        run(
            "DELETE FROM placeholders WHERE made_at < ?1 AND party NOT IN (SELECT party FROM messages WHERE text IS NOT NULL)",
        )?;
        if erased > 0 {
            self.seal_anchors()?;
        }
        Ok(erased)
    }

    /// Erases the private values that the chosen messages hold. A placeholder's name stays, so that it
    /// never comes to stand for another value.
    pub(super) fn erase_placeholders_of(&self, messages: &str, values: impl Params) -> Result<()> {
        let sql = format!(
            "SELECT party, concat_ws(char(10), sender, text, quote) FROM messages
             WHERE {messages} AND +party IN (SELECT party FROM placeholders WHERE value != '')"
        );
        let mut texts = self.all(&sql, values, |row| Ok((row.get::<_, String>(0)?, row.get::<_, String>(1)?)))?;
        texts.sort_unstable();
        for of_party in texts.chunk_by(|one, next| one.0 == next.0) {
            let (party, redactor) = (&of_party[0].0, self.redactor(&of_party[0].0)?);
            for held in of_party.iter().flat_map(|(_, text)| redactor.held_in(text)) {
                self.run("UPDATE placeholders SET value = '' WHERE party = ? AND name = ?", [party, &held.name])?;
            }
        }
        Ok(())
    }

    /// Takes out of every anchor the texts that the messages no longer have.
    fn seal_anchors(&self) -> Result<()> {
        for mut chat in self.chats()? {
            let Some(anchor) = &mut chat.anchor else { continue };
            let before = anchor.clone();
            let kept = |key: &str| {
                self.one(
                    "SELECT 1 FROM messages WHERE chat = ? AND key = ? AND text IS NOT NULL",
                    params![chat.id, key],
                    |_| Ok(()),
                )
            };
            anchor.seal(|key| !matches!(kept(key), Ok(Some(()))));
            if *anchor != before {
                self.save_chat(&chat)?;
            }
        }
        Ok(())
    }

    /// Empties the write-ahead log, where erased text would linger. Not within a transaction.
    pub fn scrub(&self) -> Result<()> {
        let busy: bool = self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
        ensure!(!busy, "another program is reading the database, so erased text may linger in its log; try again");
        Ok(())
    }
}
