//! Writes a notification store with the real schema, as macOS would.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use plist::{Dictionary, Value};
use rusqlite::{Connection, params};

use crate::system::foreign_db::APPLE_EPOCH;

pub struct NotificationCentre {
    pub connection: Connection,
    random: fastrand::Rng,
}

impl NotificationCentre {
    pub fn create(path: &Path) -> Result<Self> {
        let connection = Connection::open(path)?;
        // No AUTOINCREMENT, so row ids are reused just as in the real one.
        connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
             CREATE TABLE IF NOT EXISTS dbinfo (key VARCHAR, value VARCHAR);
             CREATE TABLE IF NOT EXISTS app (app_id INTEGER PRIMARY KEY, identifier VARCHAR);
             CREATE TABLE IF NOT EXISTS record (rec_id INTEGER PRIMARY KEY, app_id INTEGER, uuid BLOB, data BLOB, request_date REAL,
                 request_last_date REAL, delivered_date REAL, presented Bool, style INTEGER, snooze_fire_date REAL);
             INSERT OR IGNORE INTO app VALUES (1, 'com.tencent.xinwechat');",
        )?;
        Ok(Self { connection, random: fastrand::Rng::with_seed(1) })
    }

    /// Gives the new row's id.
    pub fn post(&mut self, title: Option<&str>, delivered: Timestamp) -> Result<i64> {
        let (uuid, date) =
            (self.random.u128(..).to_be_bytes(), delivered.as_duration().as_secs_f64() - APPLE_EPOCH as f64);
        let mut request = Dictionary::from_iter([("body", "你收到了一条消息")]);
        request.extend(title.map(|title| ("titl".to_owned(), title.into())));
        let fields: [(&str, Value); 4] = [
            ("app", "com.tencent.xinWeChat".into()),
            ("date", date.into()),
            ("uuid", Value::Data(uuid.into())),
            ("req", request.into()),
        ];
        let mut payload = Vec::new();
        Value::Dictionary(Dictionary::from_iter(fields)).to_writer_binary(&mut payload)?;
        self.connection.execute(
            "INSERT INTO record (app_id, uuid, data, delivered_date, presented, style) VALUES (1, ?, ?, ?, 1, 1)",
            params![uuid, payload, date],
        )?;
        Ok(self.connection.last_insert_rowid())
    }

    /// As happens when the chat is opened.
    pub fn withdraw(&self, row: i64) -> Result<()> {
        self.connection.execute("DELETE FROM record WHERE rec_id = ?", [row])?;
        Ok(())
    }
}
