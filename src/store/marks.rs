//! Numbers that the store keeps about itself and the machine.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use super::Store;
use super::columns::time;
use crate::domain::exchange::Erasure;
use crate::domain::typed::plain;

#[derive(Clone, Copy)]
pub enum Mark<'a> {
    /// Random, to tell this store's alerts from another's.
    Tag,
    /// Which file on the disk this is. A copy is another.
    File,
    /// Where the ledger ended when this was found to be a copy. It is there until the engine has acted on that.
    Copy,
    /// When the engine last took up a copy.
    RestoredAt,
    /// The latest task in that copy.
    RestoredTask,
    /// How far the search index has got among the messages.
    Indexed,
    ClockSeen,
    ClockLead,
    ClockProbation,
    /// When the daily digest was last considered, and when one last went.
    DigestConsidered,
    DigestSent,
    /// When a pause began that no digest has covered yet, of this party or of everyone.
    UntoldPause(Option<&'a str>),
    /// When the owner last said `resume`, for this party or for everyone.
    Resumed(Option<&'a str>),
    /// When the pause of this party, or of everyone, ends by itself.
    PauseEnds(Option<&'a str>),
    /// When this id, in any letter case, ceased to mean the person whom it did.
    PassedOn(&'a str),
    /// A digest of the name of the file that `/remember` last wrote.
    LastNote,
    /// When this channel was last to make this erasure.
    Erasure(&'a str, &'a Erasure),
}

impl Mark<'_> {
    fn name(self) -> String {
        match self {
            Self::LastNote => "last-note".into(),
            Self::Erasure(channel, it) => format!("erasure:{}:{}:{channel}", u8::from(it.only_replies), it.sha256),
            Self::Tag => "tag".into(),
            Self::File => "file".into(),
            Self::Copy => "copy".into(),
            Self::RestoredAt => "restored-at".into(),
            Self::RestoredTask => "restored-task".into(),
            Self::Indexed => "indexed".into(),
            Self::ClockSeen => "clock-seen".into(),
            Self::ClockLead => "clock-lead".into(),
            Self::ClockProbation => "clock-probation".into(),
            Self::DigestConsidered => "digest-considered".into(),
            Self::DigestSent => "digest-sent".into(),
            Self::UntoldPause(party) => format!("untold-pause:{}", party.unwrap_or_default()),
            Self::Resumed(party) => format!("resumed:{}", party.unwrap_or_default()),
            Self::PauseEnds(party) => format!("pause-ends:{}", party.unwrap_or_default()),
            Self::PassedOn(id) => format!("passed-on:{}", plain(id)),
        }
    }
}

impl Store {
    pub fn mark(&self, mark: Mark) -> Result<Option<i64>> {
        self.one("SELECT value FROM marks WHERE name = ?", [mark.name()], |row| row.get(0))
    }

    pub fn set_mark(&self, mark: Mark, value: i64) -> Result<()> {
        self.run("INSERT OR REPLACE INTO marks VALUES (?, ?)", params![mark.name(), value]).map(drop)
    }

    pub fn remove_mark(&self, mark: Mark) -> Result<()> {
        self.run("DELETE FROM marks WHERE name = ?", [mark.name()]).map(drop)
    }

    pub fn marked_time(&self, mark: Mark) -> Result<Option<Timestamp>> {
        Ok(self.mark(mark)?.map(Timestamp::from_millisecond).transpose()?)
    }

    /// Of the timed pauses. No party stands for everyone.
    pub fn pause_ends(&self) -> Result<Vec<(Option<String>, Timestamp)>> {
        let sql = "SELECT nullif(substr(name, 12), '') AS party, value FROM marks
                   WHERE name >= 'pause-ends:' AND name < 'pause-ends;'";
        self.all(sql, [], |row| Ok((row.get("party")?, time(row, "value")?)))
    }

    /// Each id in plain form, with its [`Mark::PassedOn`].
    pub fn ids_passed_on(&self) -> Result<Vec<(String, Timestamp)>> {
        let sql = "SELECT substr(name, 11) AS id, value FROM marks WHERE name >= 'passed-on:' AND name < 'passed-on;'";
        self.all(sql, [], |row| Ok((row.get("id")?, time(row, "value")?)))
    }

    pub fn erasures(&self, channel: &str) -> Result<Vec<Erasure>> {
        let sql = "SELECT substr(name, 9, 1) = '1' AS only_replies, substr(name, 11, 64) AS sha256, value FROM marks
                   WHERE name >= 'erasure:' AND name < 'erasure;' AND substr(name, 76) = ? ORDER BY name";
        self.all(sql, [channel], |row| {
            Ok(Erasure { sha256: row.get("sha256")?, only_replies: row.get("only_replies")?, at: time(row, "value")? })
        })
    }

    pub fn mark_time(&self, mark: Mark, time: Timestamp) -> Result<()> {
        self.set_mark(mark, time.as_millisecond())
    }
}
