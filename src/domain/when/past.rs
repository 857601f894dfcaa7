//! Where a look back starts or ends: a day, a month, a time, or so long ago.

use std::ops::Range;
use std::sync::LazyLock;

use jiff::civil::{Date, Time};
use jiff::{Timestamp, ToSpan, ZonedDateTime};

use crate::domain::iso_time::instant_of;
use crate::domain::pattern::{Pattern, pattern};
use crate::domain::typed::plain;

/// The stretch that all of `text` names. A time, or a length such as `8h`, starts and ends at once.
pub fn stretch(text: &str, now: &ZonedDateTime) -> Option<Range<Timestamp>> {
    static NAMED: LazyLock<Pattern> = LazyLock::new(|| {
        pattern(
            r"^(?:(?<today>today|今天|今日)|(?<yesterday>yesterday|昨天|昨日)|(?<year>[0-9]{4})(?:[-/.年](?<month>[0-9]{1,2})(?:月|[-/.月](?<day>[0-9]{1,2})[日号]?)?|(?<packed>[0-9]{4})))?[ t]*(?:(?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})(?::(?<second>[0-9]{2}))?)?$",
        )
    });
    let text = plain(text.trim());
    let Some(parts) = NAMED.captures(&text).filter(|_| !text.is_empty()) else {
        return text.parse().ok().or_else(|| super::whole_start(&text, now)).map(|at| at..at);
    };
    let small = |name: &str| parts.name(name).and_then(|digits| digits.as_str().parse::<i8>().ok());
    let (first, length) = match parts.name("year").map(|year| year.as_str()) {
        None if parts.name("yesterday").is_some() => (now.date().yesterday().ok()?, 1.day()),
        None if parts.name("today").or(parts.name("hour")).is_some() => (now.date(), 1.day()),
        None => return None,
        Some(year) => match (parts.name("packed"), small("day")) {
            (Some(rest), _) => (format!("{year}{}", rest.as_str()).parse().ok()?, 1.day()),
            (None, Some(day)) => (Date::new(year.parse().ok()?, small("month")?, day).ok()?, 1.day()),
            (None, None) => (Date::new(year.parse().ok()?, small("month")?, 1).ok()?, 1.month()),
        },
    };
    let at = |date: Date, time: Time| instant_of(date.to_datetime(time), now);
    match small("hour").zip(small("minute")) {
        Some((hour, minute)) => {
            at(first, Time::new(hour, minute, small("second").unwrap_or(0), 0).ok()?).map(|at| at..at)
        }
        None => Some(at(first, Time::midnight())?..at(first.checked_add(length).ok()?, Time::midnight())?),
    }
}
