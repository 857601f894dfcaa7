//! Times and lengths of time as people write them, in Chinese or English. All text here is [plain](super::typed::plain).

mod length;
mod moment;
mod number;
pub mod past;
#[cfg(test)]
mod tests;

use jiff::{Timestamp, ZonedDateTime};

use length::length;
use moment::moment;
pub use number::is_numeral;

const UNTIL: [&str; 8] = ["until", "till", "til", "back at", "back by", "back around", "到", "至"];

fn without<'a>(text: &'a str, words: &[&str]) -> &'a str {
    words.iter().find_map(|word| super::typed::after_word(text, word)).unwrap_or(text).trim_start()
}

/// All of `text` says when something ends: `1h`, `for an hour`, `半小时`, `until 3pm`, `到明天早上`.
pub fn whole_end(text: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    if let Some((length, "")) = length(without(text, &["for", "--for", "—for"])) {
        return now.timestamp().checked_add(length).ok();
    }
    let time = without(text, &UNTIL);
    let (moment, _) = moment(time, now, true).filter(|(_, rest)| time != text && rest.is_empty())?;
    Some(moment.start).filter(|end| *end > now.timestamp())
}

/// All of `text` says how far to look back: `8h`, `last 2 days`, `最近三小时`.
pub fn whole_start(text: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    let found = length(without(text, &["since", "--since", "—since", "last", "past", "最近", "过去", "近"]));
    now.timestamp().checked_sub(found.filter(|(_, rest)| ["", "内"].contains(rest))?.0).ok()
}

/// The time with which `text` starts, and what follows: `2h`, `in 2 hours`, `两小时后`, `tomorrow 9am`, `周五下午三点`.
pub fn leading_time<'a>(text: &'a str, now: &ZonedDateTime) -> Option<(Timestamp, &'a str)> {
    if let Some((length, rest)) = length(without(text, &["in", "过"])) {
        return Some((now.timestamp().checked_add(length).ok()?, without(rest, &["以后", "之后", "后"])));
    }
    let time = without(text, &["at", "on", "在"]);
    moment(time, now, text.starts_with("at ") || !time.is_ascii()).map(|(moment, rest)| (moment.start, rest))
}

pub fn starts(text: &str, now: &ZonedDateTime) -> bool {
    leading_time(text, now).is_some()
}

/// When what a sentence tells of is over, if it says: `开会到三点`, `back in 20 minutes`, `今天休息`.
pub fn end_in(text: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    let is_a_return = ["back", "回"].iter().any(|word| text.contains(word));
    let (mut stated, mut lasting, mut mentioned) = (None, None, None);
    // In 明天两点到四点 the day holds for both times.
    let mut from = now.clone();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let before = text.strip_suffix(rest).unwrap_or_default().trim_end();
        let is_stated = UNTIL.iter().any(|word| before.ends_with(word));
        // 晚一点 and 有一点事 name no hour.
        let is_a_little = rest.starts_with("一点") && !is_stated && !before.is_empty();
        if let Some((length, after)) = length(rest) {
            (lasting, rest) = (from.timestamp().checked_add(length).ok(), after);
        } else if let Some((found, after)) = moment(rest, now, is_stated).filter(|_| !is_a_little) {
            let found = if found.is_dated { found } else { moment(rest, &from, is_stated).map_or(found, |it| it.0) };
            // 到周五 takes in the Friday, and "until Friday" does not.
            let is_its_start = is_a_return || is_stated && !(found.is_a_day && before.ends_with(['到', '至']));
            let end = if is_its_start && found.start > now.timestamp() { found.start } else { found.end };
            *(if is_stated { &mut stated } else { &mut mentioned }) = Some(end);
            if found.is_dated && found.start > now.timestamp() {
                from = found.start.to_zoned_datetime(now.time_zone().clone());
            }
            rest = after;
        } else if first.is_ascii_alphanumeric() {
            rest = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
        } else {
            rest = rest.strip_prefix(first).unwrap_or_default();
        }
    }
    [stated, lasting, mentioned].into_iter().flatten().find(|end| *end > now.timestamp())
}
