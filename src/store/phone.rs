//! What makes a command from the phone count once: its code, and the rows already seen.

use anyhow::{Result, bail};
use jiff::Timestamp;
use rusqlite::{Params, params};

use super::Store;
use super::columns::Millis;
use crate::domain::ids::{AlertId, TaskId, TurnId};
use crate::domain::phone::make_code;

/// How far apart the two rows of one message to oneself can be dated.
const TWIN_MILLISECONDS: i64 = 20_000;
/// How many codes of each kind that may be settled are still known as codes.
const LATEST_CODES: i64 = 50;

pub struct Code {
    pub code: String,
    pub alert: AlertId,
    pub version: u32,
    pub used: bool,
}

impl Store {
    /// One that no alert and no question has ever had.
    pub fn new_code(&self, mut random: fastrand::Rng) -> Result<String> {
        for _ in 0..1000 {
            let code = make_code(|count| random.usize(..count));
            if self.code(&code)?.is_none() && self.question_by_code(&code)?.is_none() {
                return Ok(code);
            }
        }
        bail!("every code has been used")
    }

    pub fn add_code(&self, alert: AlertId, version: u32, random: fastrand::Rng) -> Result<()> {
        let values = params![self.new_code(random)?, alert, version];
        self.run("INSERT INTO codes (code, alert, version) VALUES (?, ?, ?)", values).map(drop)
    }

    fn find_code(&self, condition: &str, values: impl Params) -> Result<Option<Code>> {
        self.one(&format!("SELECT * FROM codes WHERE {condition}"), values, |row| {
            Ok(Code {
                code: row.get("code")?,
                alert: row.get("alert")?,
                version: row.get("version")?,
                used: row.get("used")?,
            })
        })
    }

    pub fn code(&self, code: &str) -> Result<Option<Code>> {
        self.find_code("code = ?", [code])
    }

    pub fn code_of(&self, alert: AlertId) -> Result<Option<Code>> {
        self.find_code("alert = ?", [alert])
    }

    /// Those of all that is open, and the latest others.
    pub fn codes_in_use(&self) -> Result<Vec<String>> {
        let sql = "SELECT code FROM questions WHERE status = 'open'
                   UNION SELECT code FROM (SELECT code FROM questions ORDER BY id DESC LIMIT ?1)
                   UNION SELECT code FROM codes WHERE NOT used
                   UNION SELECT code FROM (SELECT code FROM codes ORDER BY alert DESC LIMIT ?1)";
        self.all(sql, [LATEST_CODES], |row| row.get(0))
    }

    /// The alert that last told of this turn's being held or blocked.
    pub fn latest_alert_of_draft(&self, turn: TurnId) -> Result<Option<AlertId>> {
        let sql = "SELECT id FROM alerts WHERE turn = ? AND notice IN ('draft-held', 'turn-blocked') ORDER BY id DESC LIMIT 1";
        self.one(sql, [turn], |row| row.get(0))
    }

    pub fn latest_code_of_task(&self, task: TaskId) -> Result<Option<Code>> {
        self.find_code("(SELECT task FROM alerts WHERE id = alert) = ? ORDER BY alert DESC LIMIT 1", [task])
    }

    pub fn use_code(&self, code: &str) -> Result<()> {
        self.run("UPDATE codes SET used = 1 WHERE code = ?", [code])?;
        Ok(())
    }

    /// Records a command's row. False if it was replayed, or is the twin of one in the other direction.
    pub fn is_first_sighting(&self, digest: &str, at: Timestamp, from_me: bool) -> Result<bool> {
        let row = params![digest, Millis(at), from_me];
        if self.run("INSERT OR IGNORE INTO phone_commands VALUES (?, ?, ?, 0)", row)? == 0 {
            return Ok(false);
        }
        let twins = self.run(
            "UPDATE phone_commands SET paired = 1 WHERE rowid = (
                 SELECT rowid FROM phone_commands
                 WHERE digest = ?1 AND abs(at - ?2) <= ?4 AND from_me != ?3 AND NOT paired ORDER BY at DESC LIMIT 1)",
            params![digest, Millis(at), from_me, TWIN_MILLISECONDS],
        )?;
        if twins > 0 {
            self.run("UPDATE phone_commands SET paired = 1 WHERE digest = ? AND at = ? AND from_me = ?", row)?;
        }
        Ok(twins == 0)
    }
}
