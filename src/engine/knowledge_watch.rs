//! Has the calendars read when they are due, and tells the owner of each note or calendar that is not in use.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::alerts::{self, About};
use super::port::{Call, Effect, Outside};
use super::scope::Resources;
use crate::domain::cause::Cause;
use crate::domain::knowledge::Fault;
use crate::knowledge::Reading;

/// A turn reads the notes for itself. This look is only for the owner's sake.
const LOOK_AGAIN: Duration = Duration::from_secs(5);
/// `doctor` lists them all.
const MOST_ALERTS: usize = 5;

#[derive(Default)]
pub struct KnowledgeWatch {
    look_at: Duration,
    being_read: usize,
    was_awaited: bool,
    /// The keys of the alerts that stand, which spare the store a write at each look.
    told: HashSet<String>,
}

impl KnowledgeWatch {
    pub fn is_idle(&self) -> bool {
        self.being_read == 0
    }

    pub fn look_soon(&mut self) {
        self.look_at = Duration::ZERO;
    }

    pub fn take(&mut self, reading: &Reading, resources: &Resources) {
        resources.config.knowledge.calendars.take(reading);
        self.being_read = self.being_read.saturating_sub(1);
        self.look_soon();
    }

    /// True if turns that waited for a calendar can go on.
    pub fn advance(&mut self, resources: &Resources, outside: &mut dyn Outside) -> Result<bool> {
        let Resources { config, clock, store, .. } = resources;
        let (calendars, local) = (&config.knowledge.calendars, clock.local());
        for source in calendars.ask_for_due(&local) {
            self.being_read += 1;
            outside.start(Effect::Call(Call::ReadCalendar(source, local.clone()).into()), config);
        }
        if clock.elapsed() >= self.look_at {
            let mut faults = calendars.faults(&local);
            if let Some(notes) = &config.knowledge.notes {
                faults.extend(notes.survey(&store.ids_passed_on()?).faults);
            }
            let mut told = HashSet::new();
            let more = faults.len().checked_sub(MOST_ALERTS).filter(|count| *count > 0);
            for fault in faults.into_iter().take(MOST_ALERTS).chain(more.map(|count| Fault::More { count })) {
                // Once a day, for as long as it lasts.
                let key = format!("{}:{:x}", local.date(), xxh3_64(&serde_json::to_vec(&fault)?));
                if !self.told.contains(&key) {
                    alerts::raise(&resources.scope(), About::Daemon, &key, Cause::Knowledge(fault))?;
                }
                told.insert(key);
            }
            (self.told, self.look_at) = (told, clock.elapsed() + LOOK_AGAIN);
        }
        let is_awaited = calendars.are_awaited(&local);
        Ok(std::mem::replace(&mut self.was_awaited, is_awaited) && !is_awaited)
    }
}
