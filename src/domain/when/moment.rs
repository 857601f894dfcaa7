//! A day, a part of a day and a time on the clock, in any mix: `周五下午三点半`, `3pm tomorrow`, `Jan 5`.

use std::sync::LazyLock;

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp, ToSpan, ZonedDateTime};

use super::number::{WHOLE, value};
use crate::domain::iso_time::instant_of;
use crate::domain::pattern::{Pattern, pattern};
use crate::domain::typed::after_word;

/// The hours at which a part of the day is taken to start and to end.
type Part = (i16, i16);

const WHOLE_DAY: Part = (9, 24);
const MORNING: Part = (9, 12);
const EVENING: Part = (19, 24);
const PARTS: [(&str, Part); 7] = [
    ("凌晨", (1, 6)),
    ("早上|早晨|上午|morning", MORNING),
    ("中午|noon|midday", (12, 13)),
    ("下午|afternoon", (14, 18)),
    ("傍晚", (17, 19)),
    ("晚上|夜里|evening|night", EVENING),
    ("半夜|午夜|midnight", (24, 24)),
];
const NEAR_DAYS: [(&str, i64, Option<Part>); 8] = [
    ("今天|今日|today", 0, None),
    ("今早", 0, Some(MORNING)),
    ("今晚|tonight", 0, Some(EVENING)),
    ("明天|明日|tomorrow|tmr", 1, None),
    ("明早", 1, Some(MORNING)),
    ("明晚", 1, Some(EVENING)),
    ("后天", 2, None),
    ("大后天", 3, None),
];
const WEEKDAYS: [&str; 7] = [
    "一|monday|mon",
    "二|tuesday|tues|tue",
    "三|wednesday|wed",
    "四|thursday|thurs|thu",
    "五|friday|fri",
    "六|saturday",
    "日|天|末|sunday|weekend",
];
const MONTHS: [&str; 12] = [
    "january|jan",
    "february|feb",
    "march|mar",
    "april|apr",
    "may",
    "june|jun",
    "july|jul",
    "august|aug",
    "september|sept|sep",
    "october|oct",
    "november|nov",
    "december|dec",
];

/// A time on the clock starts and ends at once.
#[derive(Clone, Copy)]
pub struct Moment {
    pub start: Timestamp,
    pub end: Timestamp,
    pub is_dated: bool,
    pub is_a_day: bool,
}

#[derive(Clone, Copy)]
struct Clock {
    hour: i16,
    minute: i16,
    /// It cannot be twelve hours later.
    is_exact: bool,
}

fn after_any<'a>(text: &'a str, words: &str) -> Option<&'a str> {
    words.split('|').find_map(|word| after_word(text, word))
}

/// The moment with which `text` starts, and what follows. Where one `is_expected`, `3` and `3号` count too.
pub fn moment<'a>(text: &'a str, now: &ZonedDateTime, is_expected: bool) -> Option<(Moment, &'a str)> {
    let (mut date, mut part, mut time, mut rest) = (None, None, None, text);
    loop {
        let linked = after_any(rest.trim_start(), "at|on|in the|the|this|的");
        let next = linked.unwrap_or(rest).trim_start();
        let takes_a_number = rest == text && is_expected || rest != text && linked.is_some();
        if let Some((day, of_day, after)) = day(next, now.date(), is_expected).filter(|_| date.is_none()) {
            (date, part, rest) = (Some(day), of_day.or(part), after);
        } else if let Some((found, after)) =
            PARTS.iter().find_map(|(words, found)| Some((*found, after_any(next, words)?))).filter(|_| part.is_none())
        {
            (part, rest) = (Some(found), after);
        } else if let Some((clock, after)) = clock(next, takes_a_number).filter(|_| time.is_none()) {
            (time, rest) = (Some(clock), after);
        } else {
            break;
        }
    }
    (rest != text).then(|| resolve(date, part, time, now)).flatten().map(|moment| (moment, rest))
}

fn resolve(date: Option<Date>, part: Option<Part>, time: Option<Clock>, now: &ZonedDateTime) -> Option<Moment> {
    let at = |date: Date, hour: i16, minute: i16| {
        let since_midnight = SignedDuration::from_mins(i64::from(hour * 60 + minute));
        instant_of(date.at(0, 0, 0, 0).checked_add(since_midnight).ok()?, now)
    };
    let minute = time.map_or(0, |time| time.minute);
    let hours: Vec<Part> = match (time, part) {
        (None, part) => vec![part.unwrap_or(WHOLE_DAY)],
        (Some(Clock { hour, is_exact, .. }), part) => {
            let (early, late) = (hour % 12, hour % 12 + 12);
            let hours = match part {
                _ if hour > 12 => vec![hour],
                // 晚上一点 is after midnight.
                Some((19.., _)) if early < 5 => vec![early + 24],
                _ if is_exact => vec![hour],
                Some((12, _)) if hour >= 10 => vec![hour],
                Some((12.., _)) => vec![late],
                Some(MORNING) => vec![hour],
                Some(_) => vec![early],
                None if date.is_some() && early < 7 => vec![late],
                None => vec![early, late],
            };
            hours.into_iter().map(|hour| (hour, hour)).collect()
        }
    };
    let days = date.map_or_else(|| vec![Some(now.date()), now.date().tomorrow().ok()], |date| vec![Some(date)]);
    let moments = days.into_iter().flatten().flat_map(|day| hours.iter().map(move |hours| (day, *hours)));
    let moments: Vec<Moment> = moments
        .filter_map(|(day, (start, end))| {
            let (start, end, is_a_day) =
                (at(day, start, minute)?, at(day, end, minute)?, time.is_none() && part.is_none());
            Some(Moment { start, end, is_dated: date.is_some(), is_a_day })
        })
        .collect();
    moments.iter().find(|moment| moment.end > now.timestamp()).or(moments.last()).copied()
}

fn day(text: &str, today: Date, is_expected: bool) -> Option<(Date, Option<Part>, &str)> {
    let near = NEAR_DAYS.iter().find_map(|(words, days, part)| {
        let rest = after_any(text, words)?;
        Some((today.checked_add(days.days()).ok()?, *part, rest))
    });
    near.or_else(|| {
        weekday(text, today).or_else(|| date(text, today, is_expected)).map(|(day, rest)| (day, None, rest))
    })
}

fn weekday(text: &str, today: Date) -> Option<(Date, &str)> {
    let next = after_any(text, "下个|下|next").map(str::trim_start);
    let text = next.or(after_any(text, "这个|这|本")).unwrap_or(text);
    let week = after_any(text, "周|星期|礼拜|week");
    let name = week.or(Some(text).filter(|text| text.starts_with(|c: char| c.is_ascii())))?;
    let named = (0..).zip(WEEKDAYS).find_map(|(index, words)| Some((index, after_any(name, words)?)));
    let (index, rest) = named.or(next.and(week).map(|rest| (0, rest)))?;
    let ahead = index - i64::from(today.weekday().to_monday_zero_offset());
    let days = if next.is_some() { ahead + 7 } else { ahead.rem_euclid(7) };
    Some((today.checked_add(days.days()).ok()?, rest))
}

fn date(text: &str, today: Date, is_expected: bool) -> Option<(Date, &str)> {
    static ISO: LazyLock<Pattern> = LazyLock::new(|| pattern(r"^([0-9]{4}-[0-9]{2}-[0-9]{2})t?"));
    static CHINESE: LazyLock<Pattern> = LazyLock::new(|| pattern(&format!("^(?:({WHOLE})月)?({WHOLE})[日号]")));
    static ENGLISH: LazyLock<Pattern> = LazyLock::new(|| {
        pattern(r"^(?:([a-z]+) ([0-9]{1,2})(?:st|nd|rd|th)?|([0-9]{1,2})(?:st|nd|rd|th)? ([a-z]+))(?-u:\b)")
    });
    if let Some(found) = ISO.captures(text) {
        return Some((found[1].parse().ok()?, text.strip_prefix(&found[0])?));
    }
    let (month, day, length) = if let Some(found) = CHINESE.captures(text) {
        (found.get(1).and_then(|month| value(month.as_str())), value(&found[2])?, found[0].len())
    } else {
        let found = ENGLISH.captures(text)?;
        let name = found.get(1).or(found.get(4))?.as_str();
        let (month, _) = (1..).zip(MONTHS).find(|(_, words)| after_any(name, words).is_some())?;
        (Some(month), value(found.get(2).or(found.get(3))?.as_str())?, found[0].len())
    };
    let fits = |date: &Date| i16::from(date.day()) == day && month.is_none_or(|month| i16::from(date.month()) == month);
    // 3号 by itself may be a room.
    let found = today.series(1.day()).take(367).find(fits).filter(|_| month.is_some() || is_expected)?;
    Some((found, text.get(length..)?))
}

fn clock(text: &str, takes_a_number: bool) -> Option<(Clock, &str)> {
    static CLOCK: LazyLock<Pattern> = LazyLock::new(|| {
        pattern(&format!(
            r"^(?<hour>{WHOLE})(?<mark>\s*[点點]钟?(?:(?<part>半|一刻|三刻)|(?<after>[0-9]{{1,2}}|[零一二三四五]?十[一二三四五六七八九]?|零[一二三四五六七八九])分?)?|[:.](?<minute>[0-9]{{2}})| o'?’?clock)?(?:\s*(?<half>[ap])(?:m(?-u:\b)|\.m\.?))?"
        ))
    });
    let found = CLOCK.captures(text)?;
    let (hour, rest) = (value(&found["hour"])?, text.strip_prefix(&found[0])?);
    let minute = match found.name("part").map(|part| part.as_str()) {
        Some("半") => 30,
        Some("一刻") => 15,
        Some(_) => 45,
        None => found.name("after").or(found.name("minute")).map_or(Some(0), |minute| value(minute.as_str()))?,
    };
    let (hour, is_exact) = match found.name("half").map(|half| half.as_str()) {
        Some(_) if hour > 12 => return None,
        Some(half) => (hour % 12 + if half == "p" { 12 } else { 0 }, true),
        None => (hour, hour > 12 || hour == 0 || text.starts_with('0')),
    };
    let is_marked = found.name("mark").or(found.name("half")).is_some();
    let is_a_time = is_marked || takes_a_number && !rest.starts_with(char::is_alphanumeric);
    (is_a_time && hour <= 24 && minute < 60).then_some((Clock { hour, minute, is_exact }, rest))
}
