//! Storing a channel's health, and telling the owner when it is poor.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use crate::domain::cause::Cause;
use crate::domain::exchange::Reading;
use crate::domain::health::Condition;
use crate::domain::ledger::Entry;
use crate::domain::lifecycle::Actor;
use crate::engine::alerts::{self, About};
use crate::engine::scope::Scope;
use crate::store::ChannelStatus;

/// A scan that finds nothing is written down at most this often.
const SCAN_RECORD: SignedDuration = SignedDuration::from_secs(30);

/// The status after a reading, if that is worth a write.
pub fn changed_status(old: &ChannelStatus, reading: &Reading, now: Timestamp) -> Option<ChannelStatus> {
    let health = reading.health.as_ref().filter(|health| **health != old.health);
    let unrecorded = reading.scanned && old.last_scan.is_none_or(|last| now.duration_since(last).abs() >= SCAN_RECORD);
    (health.is_some() || reading.cursor.is_some() || reading.triggered || unrecorded).then(|| ChannelStatus {
        name: old.name.clone(),
        cursor: reading.cursor.clone().or_else(|| old.cursor.clone()),
        health: health.unwrap_or(&old.health).clone(),
        last_trigger: if reading.triggered { Some(now) } else { old.last_trigger },
        last_scan: if reading.scanned { Some(now) } else { old.last_scan },
    })
}

pub fn save_status(scope: &Scope, old: &ChannelStatus, new: &ChannelStatus) -> Result<()> {
    scope.store.save_channel(new)?;
    let ChannelStatus { name, health, .. } = new;
    let condition = health.condition;
    if condition != old.health.condition {
        let actor = if health.is_down() { Actor::Unavailable } else { Actor::Machine };
        scope.record(None, actor, &Entry::Channel { channel: name.clone(), condition })?;
    }
    // It outlasts a lock or a sleep, which hide the login screen and do not end the logout.
    let logout = format!("logged-out:{name}");
    if old.health.is_down() && !health.is_down() {
        scope.store.set_flag(&logout, false)?;
    }
    if *health == old.health
        || condition < Condition::Degraded
        || health.is_logged_out() && scope.store.flag(&logout)?
    {
        return Ok(());
    }
    let key = if health.is_logged_out() {
        scope.store.set_flag(&logout, true)?;
        scope.now().to_string()
    } else {
        // A screen that locks ten times a day is told once.
        format!("{}:{}", scope.local.date(), health.detail.replace(|c: char| c.is_ascii_digit(), ""))
    };
    let cause = Cause::Channel { channel: name.clone(), health: health.clone() };
    alerts::raise(scope, About::Daemon, format!("{name}: {condition}:{key}"), cause)
}
