//! The dates of a repeat rule, in wall-clock time, at a bounded cost.

use std::ops::Range;

use anyhow::{Result, ensure};
use calcard::common::timezone::Tz;
use calcard::common::{CalendarScale, PartialDateTime};
use calcard::icalendar::{
    ICalendar, ICalendarComponent, ICalendarComponentType, ICalendarEntry, ICalendarFrequency, ICalendarProperty,
    ICalendarRecurrenceRule, ICalendarValue,
};
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::events::{Moment, civil};
use super::zones;

pub const BAD_RULE: &str = "an event has a repeat rule that cannot be understood";
const TOO_MANY: &str = "its events repeat too often to be worked out";
const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);
const MOST_DATES: usize = 200_000;
/// The crate fills a whole day, month or year at a time, whatever the limit.
const MOST_TIMES_OF_DAY: usize = 288;
/// A rule for days that never come, such as 30 February, is searched for a long time before the crate gives up.
const COST_OF_A_VAIN_SEARCH: usize = MOST_DATES / 10;

/// How many more dates one calendar may cost.
pub struct Allowance(usize);

impl Default for Allowance {
    fn default() -> Self {
        Self(MOST_DATES)
    }
}

impl Allowance {
    pub fn spend(&mut self, dates: usize) -> Result<()> {
        ensure!(dates < self.0, TOO_MANY);
        self.0 -= dates;
        Ok(())
    }
}

/// Those in `window`, and perhaps some before it.
///
/// The crate is given one rule at a time and no zone. On a whole calendar it matches a moved occurrence to any event
/// of that time, and takes a zone that it does not know for UTC.
pub fn dates(
    rule: &ICalendarRecurrenceRule,
    start: &Moment,
    window: &Range<DateTime>,
    allowance: &mut Allowance,
) -> Result<Vec<DateTime>> {
    let until = rule.until.as_ref().map(|until| last_time(until, &start.zone)).transpose()?.unwrap_or(DateTime::MAX);
    let end = until.min(window.end);
    if end < window.start.max(start.written) {
        return Ok(Vec::new());
    }
    ensure!(rule.rscale.as_ref().is_none_or(|scale| *scale == CalendarScale::Gregorian), BAD_RULE);
    let times: usize = [&rule.byhour, &rule.byminute, &rule.bysecond].iter().map(|list| list.len().max(1)).product();
    ensure!(times <= MOST_TIMES_OF_DAY && rule.freq != ICalendarFrequency::Secondly, TOO_MANY);
    let entry = |name, value| ICalendarEntry { name, params: Vec::new(), values: vec![value] };
    let first = ICalendarValue::PartialDateTime(partial(skip_ahead(rule, start.written, window.start)).into());
    let bounded = ICalendarRecurrenceRule { until: Some(partial(end)), ..rule.clone() };
    let rule_entry = entry(ICalendarProperty::Rrule, ICalendarValue::RecurrenceRule(bounded.into()));
    let entries = vec![entry(ICalendarProperty::Dtstart, first), rule_entry];
    let event =
        ICalendarComponent { component_type: ICalendarComponentType::VEvent, entries, component_ids: Vec::new() };
    let expanded = ICalendar { components: vec![event] }.expand_dates(Tz::Floating, allowance.0);
    ensure!(expanded.errors.is_empty(), BAD_RULE);
    let names_days = !(rule.bymonthday.is_empty() && rule.byyearday.is_empty() && rule.bysetpos.is_empty());
    let was_in_vain = expanded.events.is_empty() && (names_days || rule.freq != ICalendarFrequency::Weekly);
    allowance.spend(if was_in_vain { COST_OF_A_VAIN_SEARCH } else { expanded.events.len() })?;
    let written = |seconds| Timestamp::from_second(seconds).map(|at| TimeZone::UTC.to_datetime(at));
    Ok(expanded.events.iter().map(|event| written(event.start.timestamp())).collect::<Result<_, _>>()?)
}

/// UNTIL is in UTC, or a whole day.
fn last_time(until: &PartialDateTime, zone: &TimeZone) -> Result<DateTime> {
    let written = civil(until)?;
    Ok(match zones::offset_of(until).and_then(zones::fixed) {
        _ if !until.has_time() => written.end_of_day(),
        Some(its_zone) => its_zone.to_timestamp(written).map_or(written, |at| zone.to_datetime(at)),
        None => written,
    })
}

/// A rule that counts in weeks or less gives the same dates from any whole number of rounds later.
fn skip_ahead(rule: &ICalendarRecurrenceRule, start: DateTime, wanted: DateTime) -> DateTime {
    if rule.count.is_some() || rule.freq < ICalendarFrequency::Weekly {
        return start;
    }
    let round = WEEK.as_secs() * i64::from(rule.interval.unwrap_or(1).max(1));
    let rounds = (start.duration_until(wanted).as_secs() / round - 1).max(0);
    start.saturating_add(SignedDuration::from_secs(rounds * round))
}

fn partial(time: DateTime) -> PartialDateTime {
    let [month, day, hour, minute, second] =
        [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(|part| Some(part as u8));
    PartialDateTime { year: Some(time.year() as u16), month, day, hour, minute, second, ..PartialDateTime::default() }
}
