//! Writes rows into a `chat.db`, as Messages would.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Connection, params};

use crate::system::foreign_db::APPLE_EPOCH;

/// Only the tables and columns that every macOS since 2015 has.
const OLDEST_SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS handle (ROWID INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL, service TEXT NOT NULL, UNIQUE (id, service));
    CREATE TABLE IF NOT EXISTS chat (ROWID INTEGER PRIMARY KEY AUTOINCREMENT, guid TEXT UNIQUE NOT NULL, style INTEGER, chat_identifier TEXT);
    CREATE TABLE IF NOT EXISTS message (ROWID INTEGER PRIMARY KEY AUTOINCREMENT, guid TEXT UNIQUE NOT NULL, text TEXT, attributedBody BLOB,
        handle_id INTEGER DEFAULT 0, service TEXT, error INTEGER DEFAULT 0, date INTEGER, is_delivered INTEGER DEFAULT 0,
        is_from_me INTEGER DEFAULT 0, is_sent INTEGER DEFAULT 0, cache_has_attachments INTEGER DEFAULT 0);
    CREATE TABLE IF NOT EXISTS chat_message_join (chat_id INTEGER, message_id INTEGER, PRIMARY KEY (chat_id, message_id));
    CREATE INDEX IF NOT EXISTS chat_message_join_idx_message_id_only ON chat_message_join (message_id);
    CREATE TABLE IF NOT EXISTS attachment (ROWID INTEGER PRIMARY KEY AUTOINCREMENT, mime_type TEXT, transfer_name TEXT,
        filename TEXT, transfer_state INTEGER DEFAULT 0);
    CREATE TABLE IF NOT EXISTS message_attachment_join (message_id INTEGER, attachment_id INTEGER, UNIQUE (message_id, attachment_id));";

/// Those of later systems that change what a row means.
const LATER_COLUMNS: [(&str, &str); 3] = [
    (
        "message",
        "subject thread_originator_guid reply_to_guid is_auto_reply is_audio_message schedule_type schedule_state",
    ),
    ("chat", "display_name group_id is_filtered is_blackholed"),
    ("attachment", "guid original_guid"),
];

pub struct MessagesApp(pub Connection);

impl MessagesApp {
    /// Opens a database of any macOS, or creates one.
    pub fn open(path: &Path) -> Result<Self> {
        let connection = Connection::open(path)?;
        connection.busy_timeout(std::time::Duration::from_secs(10))?;
        connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF;")?;
        connection.execute_batch(OLDEST_SCHEMA)?;
        Ok(Self(connection))
    }

    /// Upgrades a database that `open` created.
    pub fn add_later_columns(&self) -> Result<()> {
        for (table, columns) in LATER_COLUMNS {
            for column in columns.split(' ') {
                self.0.execute_batch(&format!("ALTER TABLE {table} ADD COLUMN {column}"))?;
            }
        }
        Ok(())
    }

    /// Adds a row that is in no chat yet, and gives its id. The text is only in the archived body.
    pub fn insert(&self, handle: &str, from_me: bool, text: &str, at: Timestamp) -> Result<i64> {
        self.0.execute("INSERT OR IGNORE INTO handle (id, service) VALUES (?, 'iMessage')", [handle])?;
        let date = (at.as_nanosecond() - i128::from(APPLE_EPOCH) * 1_000_000_000) as i64;
        self.0.execute(
            "INSERT INTO message (guid, attributedBody, handle_id, service, date, is_from_me, is_sent, is_delivered)
             VALUES (hex(randomblob(16)), ?1, (SELECT ROWID FROM handle WHERE id = ?2), 'iMessage', ?3, ?4, ?4, 1)",
            params![archived(text), handle, date, from_me],
        )?;
        Ok(self.0.last_insert_rowid())
    }

    pub fn join(&self, row: i64, chat_guid: &str) -> Result<()> {
        let style = if chat_guid.contains(";+;") { 43 } else { 45 };
        self.0.execute(
            "INSERT OR IGNORE INTO chat (guid, style, chat_identifier) VALUES (?, ?, ?)",
            params![chat_guid, style, chat_guid.rsplit(';').next()],
        )?;
        self.0.execute(
            "INSERT INTO chat_message_join (chat_id, message_id) SELECT ROWID, ? FROM chat WHERE guid = ?",
            params![row, chat_guid],
        )?;
        Ok(())
    }

    /// As one that has finished downloading.
    pub fn attach(&self, row: i64, mime: Option<&str>, path: &str) -> Result<()> {
        self.0.execute(
            "INSERT INTO attachment (mime_type, transfer_name, filename, transfer_state) VALUES (?, ?, ?, 5)",
            params![mime, path.rsplit('/').next(), path],
        )?;
        let id = self.0.last_insert_rowid();
        self.0.execute("INSERT INTO message_attachment_join VALUES (?, ?)", [row, id])?;
        self.0.execute("UPDATE message SET cache_has_attachments = 1 WHERE ROWID = ?", [row])?;
        Ok(())
    }

    /// A message in the one-to-one chat with `handle`.
    pub fn add(&self, handle: &str, from_me: bool, text: &str, at: Timestamp) -> Result<i64> {
        let row = self.insert(handle, from_me, text, at)?;
        self.join(row, &format!("iMessage;-;{handle}"))?;
        Ok(row)
    }
}

/// The start of a typedstream that holds `text`.
pub fn archived(text: &str) -> Vec<u8> {
    [
        &b"\x04\x0bstreamtyped\x81\xe8\x03\x84\x01@\x84\x84\x84\x08NSString\x01\x94\x84\x01+"[..],
        &with_length(text),
        b"\x86",
    ]
    .concat()
}

/// The body of a voice message that Messages has transcribed.
pub fn transcribed(transcript: &str) -> Vec<u8> {
    let string = |text: &str| [&b"\x92\x84\x96\x96"[..], &with_length(text), b"\x86"].concat();
    [archived("\u{FFFC}"), string("IMAudioTranscription"), string(transcript)].concat()
}

fn with_length(text: &str) -> Vec<u8> {
    let length = match text.len() {
        short @ 0..0x80 => vec![short as u8],
        long @ 0x80..0x8000 => [&[0x81][..], &(long as u16).to_le_bytes()].concat(),
        huge => [&[0x82][..], &(huge as u32).to_le_bytes()].concat(),
    };
    [&length, text.as_bytes()].concat()
}
