//! From an iCalendar file to the appointments in a stretch of time. What cannot be worked out is an error, never a
//! free hour.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use calcard::icalendar::{
    ICalendar, ICalendarComponentType as Kind, ICalendarFreeBusyType, ICalendarParameterName as Parameter,
    ICalendarParameterValue, ICalendarProperty as Property, ICalendarValue as Value,
};
use calcard::{Entry, Parser};
use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::events::{Event, Length, Moment, period, usual_length};
use super::repeats::{self, Allowance, BAD_RULE};
use super::stamp;
use super::zones::Zones;
use crate::domain::knowledge::busy::Appointment;
use crate::domain::limits::DAY;
use crate::domain::text::shorten;

const LONGEST_TITLE: usize = 200;
/// No two zones' clocks differ by more.
const SLACK: SignedDuration = SignedDuration::from_hours(27);

/// `local` places whole days, and times for which the calendar names no zone.
pub fn appointments(bytes: &[u8], window: &Range<Timestamp>, local: &TimeZone) -> Result<Vec<Appointment>> {
    ensure!(!bytes.starts_with(b"PK\x03\x04"), "it is a zip file, so unzip it and name the `.ics` files inside");
    // Some programs fold a line in the middle of a character.
    let unfolded = |_| stamp::text_of(&regex::bytes::Regex::new(r"\r?\n[ \t]")?.replace_all(bytes, &b""[..]));
    let text = stamp::text_of(bytes).or_else(unfolded)?;
    let as_saved = stamp::text_of(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes).into_owned());
    let mut event_lines = (1..)
        .zip(as_saved.lines())
        .filter(|(_, line)| line.trim_end().eq_ignore_ascii_case("BEGIN:VEVENT"))
        .map(|(number, _)| number);
    let count = |wanted| text.lines().filter(|line| line.trim().eq_ignore_ascii_case(wanted)).count();
    let begun = count("BEGIN:VCALENDAR");
    ensure!(begun > 0, "it is not an iCalendar file, such as an `.ics` export");
    ensure!(count("END:VCALENDAR") >= begun, "it is cut off before its end");
    // To the crate, a space at a line's end is part of the value.
    let text: String =
        text.trim().replace("\n ", "").replace("\n\t", "").lines().flat_map(|line| [line.trim_end(), "\r\n"]).collect();
    let (mut parser, mut found, mut allowance) = (Parser::new(&text), Vec::new(), Allowance::default());
    loop {
        match parser.entry() {
            Entry::ICalendar(calendar) => {
                let zones = Zones::of(&calendar, local);
                Gathering { zones, window, allowance: &mut allowance, found: &mut found }
                    .take(&calendar, &mut event_lines)?
            }
            // Some servers add a remark after the end.
            Entry::InvalidLine(line) if line.starts_with("X-") => {}
            Entry::Eof => return Ok(found),
            _ => bail!("it is not an iCalendar file, such as an `.ics` export"),
        }
    }
}

struct Gathering<'a> {
    zones: Zones<'a>,
    window: &'a Range<Timestamp>,
    allowance: &'a mut Allowance,
    found: &'a mut Vec<Appointment>,
}

/// The occurrences that EXDATE or RECURRENCE-ID take out of a series.
#[derive(Default)]
struct Exceptions {
    days: HashSet<Date>,
    times: HashSet<Timestamp>,
}

/// From one occurrence on, `event` stands for the rest of the series, which it moves by `shift`.
struct Onwards<'a> {
    from: Timestamp,
    shift: SignedDuration,
    length: Length,
    event: Event<'a>,
}

impl Exceptions {
    fn add(&mut self, exception: &Moment, start: &Moment) {
        if exception.is_a_day || start.is_a_day && exception.written.time() == Time::MIN {
            self.days.insert(exception.written.date());
        } else if start.is_a_day {
            self.days.insert(start.zone.to_datetime(exception.at()).date());
        } else {
            self.times.insert(exception.at());
        }
    }

    fn hold(&self, occurrence: &Moment) -> bool {
        self.days.contains(&occurrence.written.date()) || self.times.contains(&occurrence.at())
    }
}

impl Gathering<'_> {
    /// `event_lines` gives the line on which each event begins, which is how an error names it: a title may be private.
    fn take(&mut self, calendar: &ICalendar, event_lines: impl Iterator<Item = usize>) -> Result<()> {
        let events = calendar.components.iter().filter(|component| component.component_type == Kind::VEvent);
        let lines: Vec<_> = events.zip(event_lines).collect();
        let place_of = |event: &Event| {
            let line = lines.iter().find(|(other, _)| std::ptr::eq(*other, event.0)).map_or(1, |(_, line)| *line);
            format!("from line {line}")
        };
        let mut by_uid = BTreeMap::<_, Vec<Event>>::new();
        for (place, component) in calendar.components.iter().enumerate() {
            match component.component_type {
                Kind::VEvent => by_uid.entry(component.uid().ok_or(place)).or_default().push(Event(component)),
                Kind::VFreebusy => self.take_free_busy(Event(component))?,
                _ => {}
            }
        }
        for events in by_uid.into_values() {
            let (changes, series): (Vec<Event>, Vec<Event>) =
                latest_versions(events).partition(|event| event.0.is_recurrence_override());
            self.allowance.spend(series.len().saturating_sub(1) * changes.len())?;
            for event in series.iter().filter(|event| event.takes_time()) {
                if !self.is_far_off(*event) {
                    self.take_series(*event, &changes).with_context(|| place_of(event))?;
                }
            }
            for change in changes.iter().filter(|change| change.takes_time()) {
                if !self.is_far_off(*change) {
                    self.take_change(*change, series.first().copied()).with_context(|| place_of(change))?;
                }
            }
        }
        Ok(())
    }

    /// Such an event is not looked into, so a flaw in one of years ago does no harm.
    fn is_far_off(&self, event: Event) -> bool {
        let start = event.written(&Property::Dtstart);
        let written = |at| TimeZone::UTC.to_datetime(at);
        !event.0.is_recurrent()
            && (start.is_some_and(|start| start > written(self.window.end + SLACK))
                || event.over_by().is_some_and(|end| end < written(self.window.start - SLACK)))
    }

    fn take_free_busy(&mut self, list: Event) -> Result<()> {
        let free = ICalendarParameterValue::Fbtype(ICalendarFreeBusyType::Free);
        for entry in
            list.0.properties(&Property::Freebusy).filter(|entry| entry.parameter(&Parameter::Fbtype) != Some(&free))
        {
            for value in &entry.values {
                let (start, length) = period(value, entry, self.zones.local, &self.zones)?;
                self.add(&start, length.unwrap_or(usual_length(&start)), None)?;
            }
        }
        Ok(())
    }

    fn take_change(&mut self, change: Event, series: Option<Event>) -> Result<()> {
        let start = change.start(&self.zones)?;
        let inherited = || series?.length(&series?.start(&self.zones).ok()?, &self.zones).ok()?;
        let length = change.length(&start, &self.zones)?.or_else(inherited).unwrap_or(usual_length(&start));
        self.add(&start, length, title(change, series.unwrap_or(change)))
    }

    fn take_series(&mut self, event: Event, changes: &[Event]) -> Result<()> {
        let zones = &self.zones;
        let start = event.start(zones)?;
        let length = event.length(&start, zones)?.unwrap_or(usual_length(&start));
        let (exceptions, onwards) = self.exceptions(event, &start, length, changes)?;
        let reach = |length: Length| length.days.saturating_add(length.rest);
        let moved = onwards.iter().map(|change| change.shift.abs().saturating_add(reach(change.length))).max();
        let margin = moved.unwrap_or_default().saturating_add(DAY);
        let [first, last] = [self.window.start, self.window.end].map(|at| start.zone.to_datetime(at));
        let window = first.saturating_sub(margin.saturating_add(reach(length)))..last.saturating_add(margin);

        let mut occurrences = vec![(start.clone(), None)];
        for entry in event.0.properties(&Property::Rrule).filter(|entry| !entry.values.is_empty()) {
            let Some(Value::RecurrenceRule(rule)) = entry.values.first() else { bail!(BAD_RULE) };
            let dates = repeats::dates(rule, &start, &window, self.allowance)?.into_iter();
            let wanted = dates.filter(|date| *date != start.written && *date >= window.start);
            occurrences.extend(wanted.map(|date| (start.moved_to(date), None)));
        }
        for entry in event.0.properties(&Property::Rdate) {
            for value in entry.values.iter().filter(|value| value.as_text() != Some("")) {
                let (at, length) = period(value, entry, &start.zone, &self.zones)?;
                let on_that_day = || start.moved_to(at.written.date().to_datetime(start.written.time()));
                occurrences.push((if at.is_a_day { on_that_day() } else { at.clone() }, length));
            }
        }
        for (at, own_length) in occurrences.into_iter().filter(|(at, _)| !exceptions.hold(at)) {
            match onwards[..onwards.partition_point(|change| change.from <= at.at())].last() {
                None => self.add(&at, own_length.unwrap_or(length), title(event, event))?,
                Some(change) if change.event.takes_time() => {
                    let at = at.moved_to(at.written.saturating_add(change.shift));
                    self.add(&at, change.length, title(change.event, event))?
                }
                Some(_) => {}
            }
        }
        Ok(())
    }

    fn exceptions<'e>(
        &self,
        event: Event,
        start: &Moment,
        length: Length,
        changes: &[Event<'e>],
    ) -> Result<(Exceptions, Vec<Onwards<'e>>)> {
        let (zones, mut exceptions, mut onwards) = (&self.zones, Exceptions::default(), Vec::new());
        for entry in event.0.properties(&Property::Exdate) {
            for value in entry.values.iter().filter(|value| value.as_text() != Some("")) {
                exceptions.add(&period(value, entry, &start.zone, zones)?.0, start);
            }
        }
        for change in changes {
            let Some(original) = change.moment(&Property::RecurrenceId, &start.zone, zones)? else { continue };
            exceptions.add(&original, start);
            if change.0.properties(&Property::RecurrenceId).any(|entry| entry.has_parameter(&Parameter::Range)) {
                let new = change.start(zones)?;
                let (from, length) = (original.at(), change.length(&new, zones)?.unwrap_or(length));
                let shift = start.zone.to_datetime(from).duration_until(start.zone.to_datetime(new.at()));
                onwards.push(Onwards { from, shift, length, event: *change });
            }
        }
        onwards.sort_by_key(|change| change.from);
        Ok((exceptions, onwards))
    }

    fn add(&mut self, start: &Moment, length: Length, title: Option<&str>) -> Result<()> {
        let (start, end) = (start.at(), start.end_after(length));
        if end > self.window.start && start < self.window.end {
            self.allowance.spend(1)?;
            self.found.push(Appointment { start, end, title: title.map(|title| shorten(title, LONGEST_TITLE)) });
        }
        Ok(())
    }
}

/// Of one UID's events. A file may hold an event both before and after an edit.
fn latest_versions(mut events: Vec<Event>) -> impl Iterator<Item = Event> {
    events.sort_by_key(|event| Reverse(event.sequence()));
    let mut latest = HashMap::new();
    events.into_iter().filter(move |event| {
        *latest.entry(event.written(&Property::RecurrenceId)).or_insert(event.sequence()) == event.sequence()
    })
}

/// A changed occurrence is private if its series is.
fn title<'a>(event: Event<'a>, series: Event<'a>) -> Option<&'a str> {
    event.title().or(series.title()).filter(|_| !event.is_private() && !series.is_private())
}
