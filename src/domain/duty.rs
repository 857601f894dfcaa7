//! The hours in which the agent answers.

use jiff::civil::{Date, Time};
use jiff::{Timestamp, ToSpan, ZonedDateTime};
use serde::Deserialize;

use super::iso_time::instant_of;
use super::typed::plain;
use super::words::one_or_many;

const MOST_SPANS: usize = 14;
const DAYS: [&str; 7] = ["mon 周一", "tue 周二", "wed 周三", "thu 周四", "fri 周五", "sat 周六", "sun 周日"];

/// One that ends no later than it starts runs into the next day.
#[derive(Debug, Clone, Copy)]
struct Span {
    /// From Monday on, whether it starts on that day.
    days: [bool; 7],
    start: Time,
    end: Time,
}

/// Spans of local time such as `mon-fri 09:00-18:00`. With none, it is always on duty.
#[derive(Debug, Clone, Copy, Default)]
pub struct DutyHours([Option<Span>; MOST_SPANS]);

impl DutyHours {
    /// When they next begin, unless they hold now.
    pub fn start_after(&self, now: &ZonedDateTime) -> Option<Timestamp> {
        self.0[0]?;
        let at = |day: Date, time| instant_of(day.to_datetime(time), now);
        let on = |day: Date, span: &Span| {
            let last_day = if span.start < span.end { day } else { day.tomorrow().ok()? };
            let is_its_day = span.days[usize::try_from(day.weekday().to_monday_zero_offset()).ok()?];
            at(day, span.start).filter(|_| is_its_day && at(last_day, span.end) > Some(now.timestamp()))
        };
        let days = now.date().yesterday().ok()?.series(1.day()).take(9);
        let starts = days.flat_map(|day| self.0.iter().flatten().filter_map(move |span| on(day, span)));
        starts.min().filter(|start| *start > now.timestamp())
    }

    fn read(texts: &[String]) -> Result<Self, String> {
        let mut hours = Self::default();
        if matches!(texts, [only] if plain(only).trim() == "always") {
            return Ok(hours);
        }
        if !(1..=MOST_SPANS).contains(&texts.len()) {
            return Err(format!("give \"always\", or from 1 to {MOST_SPANS} spans"));
        }
        for (place, text) in hours.0.iter_mut().zip(texts) {
            let wrong =
                || format!("`{text}` is not \"always\" or a span such as \"09:00-18:00\" or \"mon-fri 09:00-18:00\"");
            *place = Some(span(&plain(text).replace(['~', '–', '—', '至', '到'], "-")).ok_or_else(wrong)?);
        }
        Ok(hours)
    }
}

fn span(text: &str) -> Option<Span> {
    let (names, hours) = text.split_at_checked(text.find(|c: char| c.is_ascii_digit())?)?;
    let time = |text: &str| Time::strptime("%H:%M", text.trim().replace("24:00", "00:00")).ok();
    let (start, end) = hours.split_once('-')?;
    let day = |name: &str| DAYS.iter().position(|words| words.split(' ').any(|word| name.trim().starts_with(word)));
    let mut days = [names.trim().is_empty(); 7];
    for range in names.split([',', '、']).filter(|range| !range.trim().is_empty()) {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let is_one_word = |name: &str| name.split_whitespace().count() == 1;
        let (first, last) = day(first).zip(day(last)).filter(|_| is_one_word(first) && is_one_word(last))?;
        (first..=first + (last + 7 - first) % 7).for_each(|day| days[day % 7] = true);
    }
    Some(Span { days, start: time(start)?, end: time(end)? })
}

impl<'de> Deserialize<'de> for DutyHours {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::read(&one_or_many(deserializer)?).map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(time: &str) -> ZonedDateTime {
        format!("2026-12-{time}[+08:00]").parse().unwrap()
    }

    #[test]
    fn spans_keep_to_their_days_and_run_past_midnight() {
        let hours = DutyHours::read(&["Mon-Fri 9:00-18:00".into(), "周六 22:00～02:00".into()]).unwrap();
        // The 25th is a Friday.
        for (now, start) in [
            ("25T09:00", None),
            ("25T08:59", Some("25T09:00")),
            ("25T18:00", Some("26T22:00")),
            ("27T01:59", None),
            ("27T02:00", Some("28T09:00")),
        ] {
            assert_eq!(hours.start_after(&at(now)), start.map(|start| at(start).timestamp()), "{now}");
        }
        assert_eq!(DutyHours::read(&["always".into()]).unwrap().start_after(&at("25T03:00")), None);
        for wrong in ["", "9-18", "weekdays 09:00-18:00", "sat sun 09:00-18:00", "09:00-25:00"] {
            assert!(DutyHours::read(&[wrong.into()]).unwrap_err().contains("mon-fri 09:00-18:00"), "{wrong}");
        }
    }
}
