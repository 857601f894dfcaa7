//! The time zones that a calendar names: by IANA's name, by a name of Windows', or by rules of its own.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use calcard::common::PartialDateTime;
use calcard::common::timezone::Tz;
use calcard::icalendar::{
    ICalendar, ICalendarComponent, ICalendarComponentType, ICalendarProperty as Property, ICalendarValue as Value,
};
use jiff::tz::{Offset, TimeZone};

use crate::domain::pattern::{Pattern, pattern};
use crate::domain::text::shorten;

const LONGEST_QUOTED_NAME: usize = 60;

pub struct Zones<'a> {
    pub local: &'a TimeZone,
    /// For times that name none.
    pub usual: TimeZone,
    calendar: &'a ICalendar,
    defined: HashMap<&'a str, &'a ICalendarComponent>,
    found: RefCell<HashMap<String, TimeZone>>,
}

pub fn value<'a>(component: &'a ICalendarComponent, property: &Property) -> Option<&'a Value> {
    component.property(property)?.values.first()
}

/// The text of a property that no standard has.
pub fn extension<'a>(component: &'a ICalendarComponent, wanted: &str) -> Option<&'a str> {
    let is_wanted = |name: &Property| matches!(name, Property::Other(name) if name.eq_ignore_ascii_case(wanted));
    component.entries.iter().find(|entry| is_wanted(&entry.name))?.values.first()?.as_text()
}

/// In seconds east of UTC.
pub fn offset_of(time: &PartialDateTime) -> Option<i32> {
    let seconds = i32::from(time.tz_hour?) * 3600 + i32::from(time.tz_minute.unwrap_or(0)) * 60;
    Some(if time.tz_minus { -seconds } else { seconds })
}

pub fn fixed(seconds: i32) -> Option<TimeZone> {
    Offset::from_seconds(seconds).ok().map(TimeZone::fixed)
}

/// `GMT+08:00` and `UTC+8` are east of Greenwich, unlike IANA's `Etc/GMT+8`.
fn by_its_offset(name: &str) -> Option<TimeZone> {
    static OFFSET: LazyLock<Pattern> =
        LazyLock::new(|| pattern(r"(?i)^\(?(?:GMT|UTC)? ?([+-])([0-9]{1,2})(?::?([0-5][0-9]))?\)?$"));
    let found = OFFSET.captures(name.trim())?;
    let number = |place| found.get(place).and_then(|digits| digits.as_str().parse::<i32>().ok()).unwrap_or(0);
    let seconds = Some(number(2)).filter(|hours| *hours <= 14)? * 3600 + number(3) * 60;
    fixed(if &found[1] == "-" { -seconds } else { seconds })
}

impl<'a> Zones<'a> {
    pub fn of(calendar: &'a ICalendar, local: &'a TimeZone) -> Self {
        let defined = calendar.timezones().filter_map(|zone| Some((value(zone, &Property::Tzid)?.as_text()?, zone)));
        let zones =
            Self { local, usual: local.clone(), calendar, defined: defined.collect(), found: RefCell::default() };
        let own = calendar.components.first().and_then(|head| zones.named(extension(head, "X-WR-TIMEZONE")?).ok());
        Self { usual: own.unwrap_or_else(|| local.clone()), ..zones }
    }

    pub fn named(&self, name: &str) -> Result<TimeZone> {
        if let Some(zone) = self.found.borrow().get(name) {
            return Ok(zone.clone());
        }
        let defined = self.defined.get(name);
        let alias = name.parse::<Tz>().ok();
        // From `(UTC+01:00) 柏林` the crate takes the offset alone, which knows no summer time.
        let place = alias.and_then(|alias| alias.name()).filter(|name| !name.starts_with("Etc/"));
        // A maker may put its own name first, as in `/example.org/Europe/Berlin`.
        let endings =
            name.match_indices('/').filter_map(|(at, _)| name.get(at + 1..)).filter(|rest| rest.contains('/'));
        let zone = ([name].into_iter().chain(endings).find_map(|name| TimeZone::get(name).ok()))
            .or_else(|| TimeZone::get(&place?).ok())
            .or_else(|| self.by_its_rules(defined?))
            .or_else(|| by_its_offset(name))
            .or_else(|| match alias? {
                Tz::Fixed(offset) => fixed(offset.local_minus_utc()),
                other => TimeZone::get(&other.name()?).ok(),
            });
        let zone =
            zone.with_context(|| format!("its time zone `{}` is unknown", shorten(name, LONGEST_QUOTED_NAME)))?;
        self.found.borrow_mut().insert(name.to_owned(), zone.clone());
        Ok(zone)
    }

    /// Its latest standard and summer times, put as a POSIX rule.
    fn by_its_rules(&self, zone: &ICalendarComponent) -> Option<TimeZone> {
        let time = |part, property| value(part, &property)?.as_partial_date_time();
        let latest = |kind| {
            let parts = zone.component_ids.iter().filter_map(|id| self.calendar.component_by_id(*id));
            parts.filter(|part| part.component_type == kind).max_by_key(|part| time(*part, Property::Dtstart)?.year)
        };
        let offset = |part| offset_of(time(part, Property::Tzoffsetto)?);
        let rule = |part| match value(part, &Property::Rrule) {
            Some(Value::RecurrenceRule(rule)) if rule.until.is_none() => Some(rule),
            _ => None,
        };
        let standard = latest(ICalendarComponentType::Standard)?;
        let summer = latest(ICalendarComponentType::Daylight);
        let Some(summer) = summer.filter(|summer| rule(*summer).is_some() && offset(*summer) != offset(standard))
        else {
            let year = |part| time(part, Property::Dtstart)?.year;
            // Changes that are listed one by one, up to the last year that it covers, give no rule.
            let has_ended =
                summer.is_none_or(|summer| offset(summer) == offset(standard) || year(summer) < year(standard));
            return fixed(offset(standard).filter(|_| has_ended)?);
        };
        let west = |part| {
            let minutes = offset(part)? / 60;
            Some(format!("{}{}:{:02}", if minutes > 0 { "-" } else { "" }, minutes.abs() / 60, minutes.abs() % 60))
        };
        let change = |part| {
            let (rule, at) = (rule(part)?, time(part, Property::Dtstart)?);
            let day = rule.byday.first()?;
            let week = day.ordwk.or(rule.bysetpos.first().map(|place| *place as i16))?;
            let week = if week == -1 { 5 } else { week };
            // The crate counts weekdays from Sunday, as POSIX does.
            Some(format!(
                "M{}.{week}.{}/{}:{:02}",
                rule.bymonth.first()?.month(),
                day.weekday as u8,
                at.hour?,
                at.minute?
            ))
        };
        TimeZone::posix(&format!(
            "STD{}DST{},{},{}",
            west(standard)?,
            west(summer)?,
            change(summer)?,
            change(standard)?
        ))
        .ok()
    }
}
