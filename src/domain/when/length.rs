//! Lengths of time: `1h30m`, `half an hour`, `一个半小时`.

use std::sync::LazyLock;

use jiff::SignedDuration;

use super::number::{WHOLE, value};
use crate::domain::pattern::{Pattern, pattern};

const LONGEST: SignedDuration = SignedDuration::from_hours(24 * 400);

/// The length with which `text` starts, and what follows it.
pub fn length(text: &str) -> Option<(SignedDuration, &str)> {
    let (mut seconds, mut unit, mut rest) = part(text, false)?;
    while let Some(next) = part(rest.trim_start().trim_start_matches("and "), true).filter(|next| next.1 < unit) {
        (seconds, unit, rest) = (seconds + next.0, next.1, next.2);
    }
    if let Some(after) = rest.strip_prefix(" and a half").or(rest.strip_prefix('半')) {
        (seconds, rest) = (seconds + unit / 2.0, after);
    }
    let length = SignedDuration::try_from_secs_f64(seconds).ok()?;
    (length.is_positive() && length <= LONGEST).then_some((length, rest))
}

/// One number with its unit: the seconds in both, those in the unit, and what follows.
fn part(text: &str, is_later: bool) -> Option<(f64, f64, &str)> {
    static PART: LazyLock<Pattern> = LazyLock::new(|| {
        pattern(&format!(
            r"^(?:(?<decimal>[0-9]{{1,4}}\.[0-9]{{1,2}})|(?<whole>{WHOLE})|(?<half>半|half an? )|(?<two>a couple of )|an? )\s*个?(?<more>半)?\s*(?<unit>[a-z]+|秒钟?|分钟?|刻钟|小时|小時|钟头|天|周|星期|礼拜)"
        ))
    });
    let found = PART.captures(text)?;
    let unit = match &found["unit"] {
        "s" | "sec" | "secs" | "second" | "seconds" | "秒" | "秒钟" => 1.0,
        "m" | "min" | "mins" | "minute" | "minutes" | "分钟" => 60.0,
        // 十分 is mostly "very".
        "分" if is_later || !text.starts_with("十分") => 60.0,
        "刻钟" => 900.0,
        "h" | "hr" | "hrs" | "hour" | "hours" | "小时" | "小時" | "钟头" => 3600.0,
        "d" | "day" | "days" | "天" => 86_400.0,
        "w" | "week" | "weeks" | "周" | "星期" | "礼拜" => 604_800.0,
        _ => return None,
    };
    let count = match (found.name("decimal"), found.name("whole")) {
        (Some(decimal), _) => decimal.as_str().parse().ok()?,
        (_, Some(whole)) => f64::from(value(whole.as_str())?),
        _ if found.name("half").is_some() => 0.5,
        _ if found.name("two").is_some() => 2.0,
        _ => 1.0,
    };
    let more = if found.name("more").is_some() { 0.5 } else { 0.0 };
    Some(((count + more) * unit, unit, text.strip_prefix(&found[0])?))
}
