//! One event of a calendar, as far as it bears on the owner's time.

use anyhow::{Context, Result};
use calcard::common::PartialDateTime;
use calcard::icalendar::{
    ICalendarClassification, ICalendarComponent, ICalendarDuration, ICalendarEntry, ICalendarPeriod,
    ICalendarProperty as Property, ICalendarStatus, ICalendarTransparency, ICalendarValue as Value,
};
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::zones::{self, Zones, value};
use crate::domain::limits::DAY;

const BAD_TIME: &str = "an event has a time that cannot be understood";
/// An event that gives no end, or ends as it starts, still takes this long.
const SHORTEST: SignedDuration = SignedDuration::from_mins(1);
/// An event whose end cannot be read is taken to be over after this long.
const LONGEST_UNKNOWN: SignedDuration = SignedDuration::from_hours(24 * 366);
/// In a flawed date, a smaller number is more likely a day and a month.
const EARLIEST_YEAR: u16 = 1900;

#[derive(Clone)]
pub struct Moment {
    pub written: DateTime,
    pub zone: TimeZone,
    pub is_a_day: bool,
}

/// Days go by the wall clock, and the rest by elapsed time.
#[derive(Clone, Copy, Default)]
pub struct Length {
    pub days: SignedDuration,
    pub rest: SignedDuration,
}

#[derive(Clone, Copy)]
pub struct Event<'a>(pub &'a ICalendarComponent);

pub fn civil(time: &PartialDateTime) -> Result<DateTime> {
    let part = |number: Option<u8>| number.unwrap_or(0) as i8;
    let date = Date::new(time.year.unwrap_or(0) as i16, part(time.month), part(time.day)).ok().context(BAD_TIME)?;
    let time = Time::new(part(time.hour), part(time.minute), part(time.second).min(59), 0).ok().context(BAD_TIME)?;
    Ok(date.to_datetime(time))
}

impl Moment {
    /// `entry` may name a zone, and `usual` holds where neither it nor the time does.
    pub fn new(time: &PartialDateTime, entry: &ICalendarEntry, usual: &TimeZone, zones: &Zones) -> Result<Self> {
        let zone = match (zones::offset_of(time), entry.tz_id()) {
            _ if !time.has_time() => usual.clone(),
            (Some(offset), _) => zones::fixed(offset).context(BAD_TIME)?,
            (None, Some(name)) => zones.named(name)?,
            (None, None) => usual.clone(),
        };
        Ok(Self { written: civil(time)?, zone, is_a_day: !time.has_time() })
    }

    pub fn at(&self) -> Timestamp {
        // Only the first and last days that can be written have no timestamp.
        let edge = if self.written.year() > 0 { Timestamp::MAX } else { Timestamp::MIN };
        self.zone.to_timestamp(self.written).unwrap_or(edge)
    }

    pub fn moved_to(&self, written: DateTime) -> Self {
        Self { written, ..self.clone() }
    }

    pub fn end_after(&self, length: Length) -> Timestamp {
        let days_later = self.moved_to(self.written.saturating_add(length.days)).at();
        days_later.checked_add(length.rest).unwrap_or(Timestamp::MAX)
    }

    fn length_to(&self, end: &Self) -> Length {
        match self.is_a_day {
            true => Length { days: self.written.duration_until(end.written).abs().max(DAY), ..Length::default() },
            false => Length { rest: self.at().duration_until(end.at()).abs().max(SHORTEST), ..Length::default() },
        }
    }
}

impl Length {
    fn of(duration: &ICalendarDuration) -> Self {
        let days = SignedDuration::from_hours(24 * (i64::from(duration.weeks) * 7 + i64::from(duration.days)));
        let rest = SignedDuration::from_secs(duration.as_seconds().abs()) - days;
        Self { days, rest: if days.is_zero() { rest.max(SHORTEST) } else { rest } }
    }
}

/// A time of RDATE or FREEBUSY, with its own length if it has one.
pub fn period(
    found: &Value,
    entry: &ICalendarEntry,
    usual: &TimeZone,
    zones: &Zones,
) -> Result<(Moment, Option<Length>)> {
    let moment = |time| Moment::new(time, entry, usual, zones);
    Ok(match found {
        Value::Period(ICalendarPeriod::Range { start, end }) => {
            (moment(start)?, Some(moment(start)?.length_to(&moment(end)?)))
        }
        Value::Period(ICalendarPeriod::Duration { start, duration }) => (moment(start)?, Some(Length::of(duration))),
        _ => (moment(found.as_partial_date_time().context(BAD_TIME)?)?, None),
    })
}

impl<'a> Event<'a> {
    pub fn takes_time(self) -> bool {
        self.0.status() != Some(&ICalendarStatus::Cancelled)
            && self.0.transparency() != Some(&ICalendarTransparency::Transparent)
            && !zones::extension(self.0, "X-MICROSOFT-CDO-BUSYSTATUS")
                .is_some_and(|word| word.eq_ignore_ascii_case("FREE"))
    }

    /// A class that is not known counts as private, as RFC 5545 says.
    pub fn is_private(self) -> bool {
        value(self.0, &Property::Class)
            .is_some_and(|class| *class != Value::Classification(ICalendarClassification::Public))
    }

    pub fn sequence(self) -> i64 {
        value(self.0, &Property::Sequence).and_then(Value::as_integer).unwrap_or(0)
    }

    pub fn title(self) -> Option<&'a str> {
        value(self.0, &Property::Summary)?.as_text().map(str::trim).filter(|title| !title.is_empty())
    }

    pub fn written(self, property: &Property) -> Option<DateTime> {
        civil(value(self.0, property)?.as_partial_date_time()?).ok()
    }

    /// The latest that a time may mean. In one such as 30 February the month may be the slip, so only its year counts.
    fn at_the_latest(self, property: &Property) -> Option<DateTime> {
        self.written(property).or_else(|| {
            let year = match value(self.0, property)? {
                Value::PartialDateTime(time) => time.year?,
                other => other.as_text()?.get(..4)?.parse().ok()?,
            };
            Some(Date::new(year as i16, 12, 31).ok().filter(|_| year >= EARLIEST_YEAR)?.to_datetime(Time::MAX))
        })
    }

    /// By when its first occurrence is over, in its own zone, even if one of its times is flawed.
    pub fn over_by(self) -> Option<DateTime> {
        let [start, end] = [Property::Dtstart, Property::Dtend].map(|property| self.at_the_latest(&property));
        if end.is_some() {
            return end.max(start);
        }
        let length = match (self.0.has_property(&Property::Dtend), value(self.0, &Property::Duration)) {
            (false, None) => DAY,
            (false, Some(Value::Duration(duration))) => SignedDuration::from_secs(duration.as_seconds().abs()),
            _ => LONGEST_UNKNOWN,
        };
        Some(start?.saturating_add(length))
    }

    pub fn moment(self, property: &Property, usual: &TimeZone, zones: &Zones) -> Result<Option<Moment>> {
        let Some(entry) = self.0.property(property) else { return Ok(None) };
        let time = entry.values.first().and_then(Value::as_partial_date_time).context(BAD_TIME)?;
        Moment::new(time, entry, usual, zones).map(Some)
    }

    pub fn start(self, zones: &Zones) -> Result<Moment> {
        let property = if self.0.has_property(&Property::Dtstart) { Property::Dtstart } else { Property::RecurrenceId };
        let has_time = value(self.0, &property).and_then(Value::as_partial_date_time).is_some_and(|at| at.has_time());
        let usual = if has_time { &zones.usual } else { zones.local };
        let start = self.moment(&property, usual, zones)?.context("an event has no start")?;
        // Some programs let the two be swapped.
        Ok(self.moment(&Property::Dtend, &start.zone, zones)?.filter(|end| end.at() < start.at()).unwrap_or(start))
    }

    /// `None` if it gives no end.
    pub fn length(self, start: &Moment, zones: &Zones) -> Result<Option<Length>> {
        Ok(match (self.moment(&Property::Dtend, &start.zone, zones)?, value(self.0, &Property::Duration)) {
            (Some(end), _) => {
                let written_start = self.moment(&Property::Dtstart, &start.zone, zones)?;
                Some(written_start.as_ref().unwrap_or(start).length_to(&end))
            }
            (None, Some(Value::Duration(duration))) => Some(Length::of(duration)),
            (None, Some(_)) => anyhow::bail!(BAD_TIME),
            (None, None) => None,
        })
    }
}

pub fn usual_length(start: &Moment) -> Length {
    start.length_to(start)
}
