//! The client's time labels, which are relative to the day on which they are seen.

use std::sync::LazyLock;

use jiff::ToSpan;
use jiff::civil::{Date, DateTime, Time, Weekday, date};

use super::pattern::{Pattern, pattern};
use super::text::fold;

pub fn is_label(text: &str) -> bool {
    // A leap year, so that 29 February is a date.
    parse(text, date(2024, 12, 31)).is_some()
}

/// Whether a label gives the time of day, and not only the day.
pub fn tells_the_minute(label: &str) -> bool {
    label.contains([':', '：'])
}

/// The number in a label such as `3 mins ago` or `3 分钟前`.
pub fn minutes_ago(label: &str) -> Option<u16> {
    static AGO: LazyLock<Pattern> = LazyLock::new(|| pattern(r"(?i)^\D*([0-9]{1,2}) ?(?:min|分)"));
    AGO.captures(label)?[1].parse().ok()
}

/// The local time that `label` means when read on `today`. A label without a time of day, as the
/// list has for older chats, gives that day's start.
pub fn parse(label: &str, today: Date) -> Option<DateTime> {
    static CLOCK: LazyLock<Pattern> = LazyLock::new(|| {
        pattern(r"(?i)^(.*?)(凌晨|早上|上午|中午|下午|晚上)?([01]?[0-9]|2[0-3]):([0-5][0-9])([ap]m)?$")
    });
    // The space is all that parts `9/2 11:05` from `9/21 1:05`.
    let words: Vec<String> = label.split_whitespace().map(fold).collect();
    let label = words
        .join("|")
        .replace("|:", ":")
        .replace(":|", ":")
        .to_lowercase()
        .replace("|am", "am")
        .replace("|pm", "pm")
        .replace("午|", "午")
        .replace("上|", "上");
    let Some(parts) = CLOCK.captures(&label) else {
        return Some(day(&label, today).filter(|_| !label.is_empty())?.at(0, 0, 0, 0));
    };
    let hour: i8 = parts[3].parse().ok()?;
    let hour = match parts.get(2).or(parts.get(5)).map(|period| period.as_str()) {
        Some("下午" | "晚上" | "pm") => hour % 12 + 12,
        Some("中午") if hour < 11 => hour + 12,
        Some("凌晨" | "上午" | "am") => hour % 12,
        _ => hour,
    };
    Some(day(&parts[1], today)?.to_datetime(Time::new(hour, parts[4].parse().ok()?, 0, 0).ok()?))
}

fn day(words: &str, today: Date) -> Option<Date> {
    static DATE: LazyLock<Pattern> =
        LazyLock::new(|| pattern(r"^(?:([0-9]{2}|[0-9]{4})[年/-])?([0-9]{1,2})[月/-]([0-9]{1,2})日?(.*)$"));
    let words = words.replace('|', "");
    let days_ago = match words.as_str() {
        "" | "今天" | "today" => Some(0),
        "昨天" | "yesterday" => Some(1),
        "前天" => Some(2),
        // Today has no weekday label, so the same weekday is a week ago.
        other => weekday(other).map(|weekday| (today.weekday().since(weekday) + 6) % 7 + 1),
    };
    if let Some(days) = days_ago {
        return today.checked_sub(days.days()).ok();
    }
    let parts = DATE.captures(&words).filter(|parts| parts[4].is_empty() || weekday(&parts[4]).is_some())?;
    let in_year = |year: i16| Date::new(year, parts[2].parse().ok()?, parts[3].parse().ok()?).ok();
    match parts.get(1).map(|year| year.as_str().parse::<i16>()) {
        Some(year) => year.ok().and_then(|year| in_year(if year < 100 { year + 2000 } else { year })),
        None => in_year(today.year()).filter(|day| *day <= today).or_else(|| in_year(today.year() - 1)),
    }
}

/// A weekday's name in Chinese, or in lower-case English.
pub fn weekday(word: &str) -> Option<Weekday> {
    const ENGLISH: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
    let index = match ["星期", "周", "週", "礼拜"].iter().find_map(|prefix| word.strip_prefix(prefix)) {
        Some("天") => 6,
        Some(numeral) => ["一", "二", "三", "四", "五", "六", "日"].iter().position(|name| *name == numeral)?,
        None => ENGLISH.iter().position(|name| *name == word || word.len() == 3 && name.starts_with(word))?,
    };
    Weekday::from_monday_zero_offset(index as i8).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_gives_its_time() {
        let friday = date(2026, 12, 25);
        for (label, expected) in [
            ("14:05", "2026-12-25T14:05"),
            ("1:27", "2026-12-25T01:27"),
            ("昨天 14:05", "2026-12-24T14:05"),
            ("昨天14：05", "2026-12-24T14:05"),
            ("Yesterday 14:05", "2026-12-24T14:05"),
            ("星期三 14:05", "2026-12-23T14:05"),
            ("星期五 14:05", "2026-12-18T14:05"),
            ("Wednesday 14:05", "2026-12-23T14:05"),
            ("9月25日 14:05", "2026-09-25T14:05"),
            ("9月25日 星期五 14:05", "2026-09-25T14:05"),
            ("2025年9月25日 星期四 14:05", "2025-09-25T14:05"),
            ("9/25 14:05", "2026-09-25T14:05"),
            ("9/2 11:05", "2026-09-02T11:05"),
            ("9/21 1:05", "2026-09-21T01:05"),
            ("12/31 14:05", "2025-12-31T14:05"),
            ("2025-9-25 14:05", "2025-09-25T14:05"),
            ("2:05 PM", "2026-12-25T14:05"),
            ("12:05 AM", "2026-12-25T00:05"),
            ("昨天 下午 2:05", "2026-12-24T14:05"),
            ("星期三", "2026-12-23T00:00"),
            ("12/20", "2026-12-20T00:00"),
            ("2025/12/25", "2025-12-25T00:00"),
            ("26/3/31", "2026-03-31T00:00"),
        ] {
            assert_eq!(parse(label, friday), Some(expected.parse().unwrap()), "{label}");
        }
    }

    #[test]
    fn other_words_are_no_label() {
        for text in ["", "今天能到吗", "25:61", "13月1日 10:00", "你撤回了一条消息", "约在 10:30"] {
            assert!(!is_label(text), "{text}");
        }
    }
}
