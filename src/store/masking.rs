//! Taking a verification code out of what was stored before it was known to be one.

use anyhow::Result;
use rusqlite::params;
use serde_json::Value;

use super::Store;
use super::erase::rows_of_a_party;
use crate::domain::ids::MessageId;
use crate::domain::redact::map_text;

/// Where a message's words can have gone: the table, the column, whether that holds JSON, and which rows may change.
/// What is still to be sent or looked for stays as it is.
const NOTES: [(&str, &str, bool, &str); 11] = [
    ("instructions", "text", false, "1"),
    ("corrections", "draft", false, "1"),
    ("corrections", "words", false, "1"),
    ("task_events", "detail", true, "1"),
    ("questions", "text", false, "1"),
    ("follow_ups", "about", false, "1"),
    ("people", "summary", false, "1"),
    ("people", "stance", true, "1"),
    ("facts", "text", false, "message IS NOT NULL"),
    ("turns", "products", true, "state = 'closed'"),
    ("attempts", "text", false, "status IN ('confirmed', 'not-sent')"),
];

impl Store {
    pub fn mask_message(&self, id: MessageId, text: &str, quote: Option<&str>) -> Result<()> {
        self.run("UPDATE messages SET text = ?, quote = ? WHERE id = ?", params![text, quote, id])?;
        self.log_holds_erased_text.set(true);
        Ok(())
    }

    /// Applies `mask` to the `latest` of each thing that was drawn from a party's messages.
    pub fn mask_in_notes(&self, party: &str, latest: usize, mask: impl Fn(&str) -> String) -> Result<()> {
        for (table, column, is_json, chosen) in NOTES {
            let whose = rows_of_a_party(table);
            let sql = format!(
                "SELECT rowid, {column} FROM {table} WHERE {whose} AND {column} IS NOT NULL AND {chosen}
                 ORDER BY rowid DESC LIMIT {latest}"
            );
            for (row, old) in self.all(&sql, [party], |row| Ok((row.get::<_, i64>(0)?, row.get::<_, String>(1)?)))? {
                let new = if is_json {
                    map_text(&serde_json::from_str::<Value>(&old)?, &mask)?.to_string()
                } else {
                    mask(&old)
                };
                self.run(&format!("UPDATE {table} SET {column} = ? WHERE rowid = ?"), params![new, row])?;
            }
        }
        // `before` may hold the anchor as it stood. Without it, a sent reply is not looked at again.
        self.run(
            "UPDATE attempts SET before = '', check_at = NULL
             WHERE party = ? AND before != '' AND status IN ('confirmed', 'not-sent')",
            [party],
        )?;
        Ok(())
    }

    /// Empties the write-ahead log if a message has lost some of its text since this was last done. Not within a transaction.
    pub(super) fn scrub_erased_text(&self) {
        if self.log_holds_erased_text.take() {
            self.scrub().unwrap_or_else(|error| tracing::warn!("{error:#}"));
        }
    }
}
