//! The owner's rows whose fate is open. Messages changes them in place, which a cursor does not see.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::database::Row;

const MOST: usize = 200;
/// How long a row that is on its way may still fail. Groups and SMS may never say that it arrived.
const MAY_FAIL_FOR: SignedDuration = SignedDuration::from_hours(1);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    /// Scheduled or failed, so not stored.
    Unsent,
    /// Stored at once, since the agent must not talk over the owner.
    OnItsWay,
    /// Stored, and taken back when it failed.
    Withdrawn,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Unsettled {
    pub guid: String,
    pub fate: Fate,
    pub since: Timestamp,
    /// When it is to go, if that is still to come.
    pub due: Option<Timestamp>,
}

impl Unsettled {
    pub fn of(row: &Row, now: Timestamp) -> Option<Self> {
        let fate = match () {
            () if !row.from_me || !row.kind.is_spoken() => return None,
            () if row.has_not_gone(now) => Fate::Unsent,
            () if row.sent && row.delivered => return None,
            () => Fate::OnItsWay,
        };
        Some(Self { guid: row.guid.clone(), fate, since: now, due: row.due(now) })
    }

    pub fn has_settled(&self, row: &Row, now: Timestamp) -> bool {
        row.sent && row.delivered || now > self.since + MAY_FAIL_FOR
    }

    /// When a row went that had not. One that is tried again may keep its first date.
    pub fn went_at(&self, row: &Row, now: Timestamp) -> Timestamp {
        row.at.filter(|at| self.since < *at && *at <= now).unwrap_or(now)
    }
}

/// Keeps the latest, and gives up first those that will most likely arrive.
pub fn bound(rows: &mut Vec<Unsettled>) {
    while rows.len() > MOST {
        rows.remove(rows.iter().position(|row| row.fate == Fate::OnItsWay).unwrap_or(0));
    }
}
