//! Alerts for the owner, and how far each has got by each route.

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::{Params, params};
use serde::Serialize;

use super::Store;
use super::columns::{Json, Millis, stored_as_word, time};
use crate::domain::cause::Cause;
use crate::domain::ids::{AlertId, TaskId, TurnId};
use crate::domain::notice::Notice;
use crate::domain::push::RouteKind;
use crate::domain::question::Matter;
use crate::domain::words::word_enum;

#[derive(Debug, Clone)]
pub struct Alert {
    pub at: Timestamp,
    pub notice: Notice,
    pub person: Option<String>,
    pub turn: Option<TurnId>,
    pub task: Option<TaskId>,
    /// Fixed words that, unlike `cause`, may leave the machine.
    pub topic: Option<String>,
    pub cause: Cause,
}

word_enum! {
    pub enum PushStatus {
        Waiting = "waiting",
        /// A try has begun, and has no outcome yet.
        Pushing = "pushing",
        Pushed = "pushed",
        Unknown = "unknown",
        /// Too old, or about something that has been settled since.
        Dropped = "dropped",
        /// It is a part of a try at another alert of the same event.
        Joining = "joining",
        /// Another alert of the same event has told it.
        Joined = "joined",
    }
}

stored_as_word!(PushStatus);

pub struct DuePush {
    pub alert: AlertId,
    pub status: PushStatus,
    pub tries: u32,
}

#[derive(Debug, Serialize)]
pub struct RouteStatus {
    pub route: String,
    pub waiting: u32,
    /// Why the latest try did not succeed.
    pub fault: Option<String>,
}

fn urgency(cause: &Cause) -> u8 {
    match cause {
        cause if cause.matter() == Some(Matter::Distress) => 2,
        cause => u8::from(cause.notice() == Notice::Urgent),
    }
}

impl Store {
    /// Stores an alert for `routes` and gives its id, unless one with the same `key` was stored before.
    pub fn add_alert(&self, key: &str, alert: &Alert, routes: &[RouteKind]) -> Result<Option<AlertId>> {
        let Alert { at, notice, person, turn, task, topic, cause } = alert;
        // Looking first spares a write, since a cause that lasts is told again and again.
        if self.has_row("SELECT 1 FROM alerts WHERE key = ?", [key])? {
            return Ok(None);
        }
        self.write(|| {
            let id = self.insert(
                "INSERT INTO alerts (key, at, notice, party, turn, task, topic, cause) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                params![key, Millis(*at), notice, person, turn, task, topic, Json(cause)],
            )?;
            for route in routes {
                self.run(
                    "INSERT INTO pushes (alert, route, status, next_at, urgency) VALUES (?, ?, ?, 0, ?)",
                    params![id, route.word(), PushStatus::Waiting, urgency(cause)],
                )?;
            }
            Ok(Some(AlertId(id)))
        })
    }

    fn alerts(&self, condition: &str, values: impl Params) -> Result<Vec<Alert>> {
        self.all(&format!("SELECT * FROM alerts WHERE {condition}"), values, |row| {
            Ok(Alert {
                at: time(row, "at")?,
                notice: row.get("notice")?,
                person: row.get("party")?,
                turn: row.get("turn")?,
                task: row.get("task")?,
                topic: row.get("topic")?,
                cause: row.get::<_, Json<_>>("cause")?.0,
            })
        })
    }

    pub fn alert(&self, id: AlertId) -> Result<Alert> {
        self.alerts("id = ?", [id])?.pop().context("an alert has no row")
    }

    /// Oldest first, without digests and the answers to commands.
    pub fn latest_alerts(&self, most: usize) -> Result<Vec<Alert>> {
        let mut alerts = self.alerts("notice NOT IN ('answer', 'digest') ORDER BY id DESC LIMIT ?", [most as i64])?;
        alerts.reverse();
        Ok(alerts)
    }

    /// The same, without those that went as a part of another.
    pub fn latest_events(&self, most: usize) -> Result<Vec<Alert>> {
        let condition =
            "notice NOT IN ('answer', 'digest')
                         AND NOT EXISTS (SELECT 1 FROM pushes WHERE alert = id AND status = 'joined') ORDER BY id DESC LIMIT ?";
        Ok(self.alerts(condition, [most as i64])?.into_iter().rev().collect())
    }

    /// Those about `party`, or about anyone, that have yet to go by `route`. The oldest is first.
    pub fn unpushed_alerts(&self, route: &str, party: Option<&str>) -> Result<Vec<(AlertId, PushStatus)>> {
        let sql = "SELECT alert, status FROM pushes INDEXED BY pushes_due CROSS JOIN alerts ON alerts.id = alert
                   WHERE route = ?1 AND next_at IS NOT NULL AND (?2 IS NULL OR party = ?2) ORDER BY alert";
        self.all(sql, params![route, party], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// The urgent alerts that some route has yet to try.
    pub fn untried_urgent_alerts(&self) -> Result<Vec<Alert>> {
        self.alerts("id IN (SELECT alert FROM pushes WHERE next_at IS NOT NULL AND urgency > 0 AND tries = 0)", [])
    }

    /// The first push that is due among the urgent ones, or among the rest. One due after `horizon` shows that
    /// the clock was set back. Alerts up to `after` are passed over.
    pub fn due_push(
        &self,
        route: &str,
        urgent: bool,
        after: AlertId,
        now: Timestamp,
        horizon: Timestamp,
    ) -> Result<Option<DuePush>> {
        let sql = "SELECT * FROM pushes INDEXED BY pushes_due
                   WHERE route = ?1 AND urgency BETWEEN ?2 AND 2 * ?2 AND alert > ?5
                     AND next_at IS NOT NULL AND next_at NOT BETWEEN ?3 + 1 AND ?4
                   ORDER BY urgency DESC, alert LIMIT 1";
        self.one(sql, params![route, urgent, Millis(now), Millis(horizon), after], |row| {
            Ok(DuePush { alert: row.get("alert")?, status: row.get("status")?, tries: row.get("tries")? })
        })
    }

    pub fn set_push(
        &self,
        (alert, route): (AlertId, &str),
        status: PushStatus,
        next_at: Option<Timestamp>,
        fault: Option<&str>,
    ) -> Result<()> {
        self.run(
            "UPDATE pushes SET status = ?1, next_at = ?2, fault = iif(?1 = 'pushing', fault, ?3),
             tries = tries + (?1 = 'pushing') WHERE alert = ?4 AND route = ?5",
            params![status, next_at.map(Millis), fault, alert, route],
        )?;
        Ok(())
    }

    /// Once a route works again, what waits for it need not sit out its back-off.
    pub fn hasten_pushes(&self, route: &str) -> Result<()> {
        self.run("UPDATE pushes SET next_at = 0 WHERE route = ? AND next_at > 0", [route])?;
        Ok(())
    }

    pub fn route_status(&self, route: &str) -> Result<RouteStatus> {
        let count = "SELECT count(*) FROM pushes WHERE route = ? AND next_at IS NOT NULL";
        let latest = "SELECT fault FROM pushes WHERE route = ? AND tries > 0 ORDER BY alert DESC LIMIT 1";
        Ok(RouteStatus {
            route: route.to_owned(),
            waiting: self.one(count, [route], |row| row.get(0))?.unwrap_or(0),
            fault: self.one(latest, [route], |row| row.get(0))?.flatten(),
        })
    }
}
