//! Storing a channel's report, and only then acting on it.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use jiff::SignedDuration;
use serde_json::json;

use super::Daemon;
use super::desk::Desk;
use super::lane::{Done, Job, POLL, Report, Sending};
use crate::channel::{Leftover, Reading};
use crate::domain::health::Condition;
use crate::domain::lifecycle::Actor;
use crate::domain::notice::Notice;
use crate::store::{Alert, ChannelStatus, Chat};

const MOST_WITHDRAWALS: u32 = 4;
/// A sweep that finds nothing is written down at most this often.
const SWEEP_RECORD: SignedDuration = SignedDuration::from_secs(30);

impl Daemon {
    pub(super) fn take_report(&mut self, report: &Report) -> Result<()> {
        let _span = report.done.turn().map(|id| tracing::info_span!("turn", id).entered());
        let (desk, lane) = (self.desk(), &self.lanes[report.lane]);
        let status = report.reading.as_ref().and_then(|reading| changed_status(&lane.status, reading, &desk));
        let has_news = report.reading.as_ref().is_some_and(|reading| {
            !reading.updates.is_empty() || !reading.unread_triggers.is_empty() || !reading.phone_messages.is_empty()
        });
        let (mut attempt, mut chats) = (None, Vec::new());
        let eventful = status.is_some() || has_news || !matches!(report.done, Done::Read);
        if eventful {
            self.store.write(|| {
                match &report.done {
                    Done::Read => {}
                    Done::Prepared(sending, prepared, leftover) => {
                        attempt = desk.take_prepared(sending, prepared, *leftover)?
                    }
                    Done::Refused(attempt, refusal, leftover) => desk
                        .take_leftover(&attempt.address, *leftover)
                        .and_then(|()| desk.take_refusal(attempt, refusal))?,
                    Done::Looked(attempt, submitted, finding) => {
                        desk.take_finding(attempt, submitted.as_ref(), finding)?
                    }
                    Done::Withdrawn(address, Leftover::Possible) if lane.failed_withdrawals >= MOST_WITHDRAWALS => {
                        desk.take_leftover(address, Leftover::Stuck)?
                    }
                    Done::Withdrawn(address, leftover) => desk.take_leftover(address, *leftover)?,
                }
                chats = report
                    .reading
                    .as_ref()
                    .map(|reading| desk.take_reading(reading, &lane.status, status.as_ref()))
                    .transpose()?
                    .unwrap_or_default();
                Ok(())
            })?;
        }

        if has_news {
            self.halt_paused_sends();
        }
        let now = self.clock.elapsed();
        self.dirty |= eventful;
        let lane = &mut self.lanes[report.lane];
        (lane.working_since, lane.sending) = (None, None);
        if let Some(status) = status {
            Arc::make_mut(&mut lane.view).cursor.clone_from(&status.cursor);
            lane.status = status;
        }
        for chat in chats {
            if let Some(listed) =
                Arc::make_mut(&mut lane.view).chats.iter_mut().find(|listed| listed.address == chat.address)
            {
                (listed.cursor, listed.anchor) = (chat.cursor, chat.anchor);
            }
        }
        if let Some(reading) = &report.reading {
            self.dirty |= (lane.more, lane.busy) != (reading.more, reading.busy) || !lane.has_read;
            (lane.more, lane.busy) = (reading.more, reading.busy);
            // A bridge that is still connecting has said nothing yet.
            lane.has_read |= reading.health.is_some() || !reading.more || reading.busy;
            lane.next_read = if reading.more && eventful && !reading.busy { now } else { now + POLL };
        }
        match (&report.done, attempt) {
            (Done::Prepared(sending, ..), Some(attempt)) => {
                self.start(report.lane, Job::Submit(sending.clone(), attempt))
            }
            (Done::Prepared(sending, ..), None) if report.reading.is_none() => self.clear_box(report.lane, sending),
            (Done::Withdrawn(_, Leftover::Possible), _) if lane.failed_withdrawals < MOST_WITHDRAWALS => {
                lane.failed_withdrawals += u32::from(lane.can_send());
                lane.withdraw_at = now + Duration::from_secs([0, 2, 4, 8, 8][lane.failed_withdrawals as usize]);
            }
            (Done::Withdrawn(..), _) => lane.failed_withdrawals = 0,
            _ => {}
        }
        Ok(())
    }

    pub(super) fn clear_box(&mut self, lane: usize, sending: &Sending) {
        let reply = &sending.outgoing.reply;
        self.start(lane, Job::Withdraw(reply.to().clone(), reply.text().to_owned()));
    }
}

fn changed_status(old: &ChannelStatus, reading: &Reading, desk: &Desk) -> Option<ChannelStatus> {
    let now = desk.now();
    let health = reading.health.as_ref().filter(|health| **health != old.health);
    let sweep_unrecorded =
        reading.scanned && old.last_sweep.is_none_or(|last| now.duration_since(last).abs() >= SWEEP_RECORD);
    (health.is_some() || reading.cursor.is_some() || reading.triggered || sweep_unrecorded).then(|| ChannelStatus {
        name: old.name.clone(),
        cursor: reading.cursor.clone().or_else(|| old.cursor.clone()),
        health: health.unwrap_or(&old.health).clone(),
        last_knock: if reading.triggered { Some(now) } else { old.last_knock },
        last_sweep: if reading.scanned { Some(now) } else { old.last_sweep },
    })
}

impl Desk<'_> {
    fn take_reading(&self, reading: &Reading, old: &ChannelStatus, new: Option<&ChannelStatus>) -> Result<Vec<Chat>> {
        if let Some(new) = new {
            self.store.save_channel(new)?;
            let (name, condition) = (&new.name, new.health.condition);
            if condition != old.health.condition {
                let actor = if new.health.is_down() { Actor::Unavailable } else { Actor::Machine };
                self.store.note_event(
                    None,
                    "channel",
                    actor,
                    json!({"channel": name, "condition": condition}),
                    self.now(),
                )?;
            }
            // It outlasts a lock or a sleep, which hide the login screen and do not end the logout.
            let logout = format!("logged-out:{name}");
            if !new.health.is_down() && old.health.is_down() {
                self.store.set_flag(&logout, false)?;
            }
            if new.health != old.health && condition >= Condition::Degraded {
                let topic = format!("{name}: {condition}");
                // A screen that locks ten times a day is told once.
                let cause = new.health.detail.replace(|c: char| c.is_ascii_digit(), "");
                let (mut notice, mut occasion) =
                    (Notice::ChannelDown, format!("{topic}:{}:{cause}", self.local.date()));
                if condition == Condition::LoggedOut {
                    (notice, occasion) = (Notice::LoggedOut, format!("{topic}:{}", self.now()));
                }
                if notice != Notice::LoggedOut || !self.store.flag(&logout)? {
                    self.raise(
                        &occasion,
                        &Alert { topic: Some(topic), ..self.alert(notice, &format!("{name}: {}", new.health)) },
                    )?;
                }
                if notice == Notice::LoggedOut {
                    self.store.set_flag(&logout, true)?;
                }
            }
        }
        for party in reading.unread_triggers.iter().filter_map(|address| self.config.party_at(address)) {
            let hour = self.local.strftime("%F %H").to_string();
            self.tell_about(
                Some(&party.id),
                Notice::Knocked,
                &hour,
                &format!("they wrote on {}, which cannot be read now", old.name),
            )?;
        }
        let chats =
            reading.updates.iter().filter_map(|update| self.take_update(update).transpose()).collect::<Result<_>>()?;
        // After the messages, so that a draft which they make stale is not approved.
        reading.phone_messages.iter().try_for_each(|note| self.take_note(note))?;
        Ok(chats)
    }
}
