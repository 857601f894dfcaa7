//! Moving what is stored from one id to another.

use anyhow::Result;
use rusqlite::params;

use super::Store;
use crate::domain::ids::ChatId;

impl Store {
    /// Whether there is anything under this id that the owner could miss.
    pub fn holds_anything_of(&self, party: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM messages WHERE party = ?1 AND text IS NOT NULL
                   UNION ALL SELECT 1 FROM facts WHERE party = ?1
                   UNION ALL SELECT 1 FROM instructions WHERE party = ?1
                   UNION ALL SELECT 1 FROM relations WHERE ?1 IN (person, other)
                   UNION ALL SELECT 1 FROM people WHERE party = ?1 AND (summary IS NOT NULL OR relationship != configured)";
        Ok(self.has_row(sql, [party])? || self.has_pause(Some(party))?)
    }

    /// Gives one chat of `from` to the unused id `to`, with the facts drawn from it. What the owner
    /// decided about `from` holds for both.
    pub fn part_chat(&self, chat: ChatId, from: &str, to: &str) -> Result<()> {
        let values = params![chat, from, to];
        let has_text = "SELECT 1 FROM messages WHERE chat = ? AND text IS NOT NULL";
        if self.has_row(has_text, [chat])? {
            // These mix all the chats of an id, and are made again from what stays.
            self.run("UPDATE people SET summary = NULL, stance = NULL WHERE party = ?", [from])?;
            self.run("UPDATE placeholders SET value = '' WHERE party = ?", [from])?;
            self.run("DELETE FROM corrections WHERE party = ?", [from])?;
            self.run("UPDATE turns SET products = json_remove(products, '$.notes.reading') WHERE party = ?", [from])?;
        }
        for table in ["messages", "turns", "attempts", "tasks", "corrections"] {
            self.run(&format!("UPDATE {table} SET party = ?3 WHERE party = ?2 AND chat = ?1"), values)?;
        }
        for sql in [
            "UPDATE chats SET party = ?3 WHERE party = ?2 AND id = ?1",
            "UPDATE facts SET party = ?3 WHERE party = ?2 AND message IN (SELECT id FROM messages WHERE chat = ?1)",
            "UPDATE alerts SET party = ?3 WHERE party = ?2
             AND (turn IN (SELECT id FROM turns WHERE chat = ?1) OR task IN (SELECT id FROM tasks WHERE chat = ?1))",
        ] {
            self.run(sql, values)?;
        }
        self.run(
            "INSERT INTO people (party, relationship, configured, forgotten_at)
             SELECT ?2, relationship, configured, forgotten_at FROM people WHERE party = ?1",
            [from, to],
        )?;
        self.copy_pause(from, to)
    }

    /// Gives all that `from` has to `to`, which may have things of its own.
    pub fn move_party(&self, from: &str, to: &str) -> Result<()> {
        let standings = [self.standing(to)?, self.standing(from)?];
        for table in
            ["chats", "messages", "turns", "attempts", "tasks", "facts", "proposals", "instructions", "corrections"]
        {
            self.run(&format!("UPDATE {table} SET party = ?2 WHERE party = ?1"), [from, to])?;
        }
        // Outside a group, a task knows people by their ids.
        let own = "chat IN (SELECT id FROM chats WHERE party = ?2 AND NOT is_group)";
        for column in ["requester", "confirmer"] {
            self.run(&format!("UPDATE tasks SET {column} = ?2 WHERE {column} = ?1 AND {own}"), [from, to])?;
        }
        let sql = format!(
            "UPDATE task_events SET who = ?2 WHERE who = ?1 AND message IN (SELECT id FROM messages WHERE {own})"
        );
        self.run(&sql, [from, to])?;
        // Two sets of placeholders would give one value two names.
        if !self.has_row("SELECT 1 FROM placeholders WHERE party = ?", [to])? {
            self.run("UPDATE placeholders SET party = ?2 WHERE party = ?1", [from, to])?;
        }
        for sql in [
            // An alert's key holds the id, and says what the owner has been told already.
            "UPDATE OR IGNORE alerts SET key = replace(key, ':[' || json_quote(?1) || ',', ':[' || json_quote(?2) || ',')
             WHERE party = ?1",
            "UPDATE alerts SET party = ?2 WHERE party = ?1",
            "UPDATE OR IGNORE relations SET person = ?2 WHERE person = ?1 AND other != ?2",
            "UPDATE OR IGNORE relations SET other = ?2 WHERE other = ?1 AND person != ?2",
            "INSERT INTO people (party, summary, summarised, stance, forgotten_at, updated_at)
             SELECT ?2, summary, summarised, stance, forgotten_at, updated_at FROM people WHERE party = ?1
             ON CONFLICT DO UPDATE SET
                 summary = nullif(concat_ws(char(10), summary, excluded.summary), ''),
                 stance = coalesce(stance, excluded.stance),
                 forgotten_at = coalesce(forgotten_at, excluded.forgotten_at),
                 updated_at = coalesce(max(updated_at, excluded.updated_at), updated_at, excluded.updated_at)",
        ] {
            self.run(sql, [from, to])?;
        }
        for sql in [
            "DELETE FROM relations WHERE ?1 IN (person, other)",
            "DELETE FROM placeholders WHERE party = ?1",
            "DELETE FROM people WHERE party = ?1",
        ] {
            self.run(sql, [from])?;
        }
        if let Some(standing) = standings.into_iter().flatten().min() {
            self.set_relationship(to, Some(standing.in_force), standing.configured)?;
        }
        self.copy_pause(from, to)?;
        self.set_pause(Some(from), false)
    }
}
