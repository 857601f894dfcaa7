//! What each calendar last said, and when it is to be read again. Unless all of them are fresh, nobody can tell when
//! the owner is free.

use std::sync::{Mutex, MutexGuard, PoisonError};

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use tokio::task::JoinSet;

use super::source::Source;
use super::stamp::Stamp;
use crate::domain::knowledge::audience::{Audience, Reader};
use crate::domain::knowledge::busy::{self, Appointment};
use crate::domain::knowledge::{Fault, Known};
use crate::system::runtime;

const READ_AGAIN: SignedDuration = SignedDuration::from_mins(15);
const TRY_AGAIN: SignedDuration = SignedDuration::from_mins(1);
const STALE: SignedDuration = SignedDuration::from_hours(1);
/// How long a turn waits for a calendar that is being read, before it goes on without.
const WORTH_WAITING: SignedDuration = SignedDuration::from_secs(10);

pub struct Calendars {
    busy_for: Audience,
    titles_for: Audience,
    all: Mutex<Vec<Calendar>>,
}

/// One try at reading a calendar.
#[derive(Clone)]
pub struct Reading {
    source: Source,
    at: Timestamp,
    /// It places whole days, and times that name no zone.
    zone: TimeZone,
    stamp: Option<Stamp>,
    found: Result<Vec<Appointment>, String>,
}

struct Calendar {
    source: Source,
    asked_at: Option<Timestamp>,
    good: Option<Reading>,
    /// The last try, if it failed.
    failed: Option<Reading>,
}

impl Reading {
    pub async fn of(source: Source, now: ZonedDateTime) -> Self {
        let stamp = source.stamp();
        let found = source.appointments(&now).await.map_err(|error| format!("{error:#}"));
        Self { source, at: now.timestamp(), zone: now.time_zone().clone(), stamp, found }
    }

    pub fn failed(source: Source, now: &ZonedDateTime, why: &str) -> Self {
        Self {
            stamp: source.stamp(),
            source,
            at: now.timestamp(),
            zone: now.time_zone().clone(),
            found: Err(why.into()),
        }
    }

    fn holds(&self, now: &ZonedDateTime, age: SignedDuration) -> bool {
        // A clock that was set back a little changes nothing.
        now.timestamp().duration_since(self.at).abs() < age
            && self.zone == *now.time_zone()
            && self.stamp == self.source.stamp()
    }
}

impl Calendar {
    fn appointments(&self, now: &ZonedDateTime) -> Option<&Vec<Appointment>> {
        self.good.as_ref().filter(|good| good.holds(now, STALE))?.found.as_ref().ok()
    }

    /// Why it cannot be used, if a try of late says so.
    fn fault(&self, now: &ZonedDateTime) -> Option<&String> {
        let failed = self.failed.as_ref().filter(|failed| failed.holds(now, READ_AGAIN))?;
        failed.found.as_ref().err().filter(|_| self.appointments(now).is_none())
    }
}

impl Calendars {
    pub(super) fn new(sources: Vec<Source>, busy_for: Audience, titles_for: Audience) -> Self {
        let unread = |source| Calendar { source, asked_at: None, good: None, failed: None };
        Self { busy_for, titles_for, all: Mutex::new(sources.into_iter().map(unread).collect()) }
    }

    fn all(&self) -> MutexGuard<'_, Vec<Calendar>> {
        self.all.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn audience(&self) -> &Audience {
        &self.busy_for
    }

    /// Reads them all, and waits for it. It is for a process with no engine, and panics in async code.
    pub fn load(&self, now: &ZonedDateTime) {
        runtime::wait(self.read_all(now)).iter().for_each(|reading| self.take(reading));
    }

    /// Tries each afresh, and gives the number of its appointments or why it cannot be read. Nothing is kept.
    pub async fn examine(&self, now: &ZonedDateTime) -> Vec<Result<usize, String>> {
        let count = |reading: Reading| {
            let end = reading.at + reading.source.ahead;
            reading.found.map(|found| found.iter().filter(|appointment| appointment.start < end).count())
        };
        self.read_all(now).await.into_iter().map(count).collect()
    }

    async fn read_all(&self, now: &ZonedDateTime) -> Vec<Reading> {
        let mut tasks = JoinSet::new();
        for (place, calendar) in self.all().iter().enumerate() {
            let reading = Reading::of(calendar.source.clone(), now.clone());
            tasks.spawn(async move { (place, reading.await) });
        }
        let mut readings = tasks.join_all().await;
        readings.sort_by_key(|(place, _)| *place);
        readings.into_iter().map(|(_, reading)| reading).collect()
    }

    /// Those to read now. None is given again until its reading has been taken.
    pub fn ask_for_due(&self, now: &ZonedDateTime) -> Vec<Source> {
        let ask = |calendar: &mut Calendar| {
            let (last, age) =
                if calendar.failed.is_some() { (&calendar.failed, TRY_AGAIN) } else { (&calendar.good, READ_AGAIN) };
            let is_due = calendar.asked_at.is_none() && !last.as_ref().is_some_and(|last| last.holds(now, age));
            is_due.then(|| {
                calendar.asked_at = Some(now.timestamp());
                calendar.source.clone()
            })
        };
        self.all().iter_mut().filter_map(ask).collect()
    }

    pub fn take(&self, reading: &Reading) {
        for calendar in self.all().iter_mut().filter(|calendar| calendar.source == reading.source) {
            let (reading, is_good) = (Some(reading.clone()), reading.found.is_ok());
            calendar.asked_at = None;
            if is_good {
                (calendar.good, calendar.failed) = (reading, None);
            } else {
                // A server may be away for a moment, while a file is what it is.
                calendar.good.take_if(|good| good.source.is_a_file());
                calendar.failed = reading;
            }
        }
    }

    /// Whether one that has nothing to give is being read, and may be expected soon.
    pub fn are_awaited(&self, now: &ZonedDateTime) -> bool {
        self.all().iter().any(|calendar| {
            calendar.asked_at.is_some_and(|at| now.timestamp().duration_since(at).abs() < WORTH_WAITING)
                && calendar.appointments(now).is_none()
                && calendar.fault(now).is_none()
        })
    }

    pub fn faults(&self, now: &ZonedDateTime) -> Vec<Fault> {
        let fault =
            |(number, calendar): (_, &Calendar)| Some(Fault::Calendar { number, why: calendar.fault(now)?.clone() });
        (1..).zip(self.all().iter()).filter_map(fault).collect()
    }

    /// What `reader` may be told of them, in `room` characters.
    pub fn told_to(&self, reader: Reader, now: &ZonedDateTime, room: usize) -> Known {
        let all = self.all();
        let Some(first) = all.first().filter(|_| self.busy_for.takes_in(reader)) else { return Known::default() };
        let Some(lists) = all.iter().map(|calendar| calendar.appointments(now).cloned()).collect::<Option<Vec<_>>>()
        else {
            return Known { busy_unknown: true, ..Known::default() };
        };
        let window = now.timestamp()..now.timestamp() + first.source.ahead;
        let (spans, until) =
            busy::spans(lists.concat(), window, self.titles_for.takes_in(reader), room, now.time_zone());
        Known { busy: Some(spans), busy_known_until: Some(until), ..Known::default() }
    }
}
