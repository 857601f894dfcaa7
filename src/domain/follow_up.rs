//! A message that is to be written later, with none from the other side to answer.

use jiff::civil::{Date, DateTime, Time};
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::ids::{ChatId, FollowUpId};
use super::iso_time::instant_of;
use super::message::Address;
use super::words::{Period, word_enum};
use super::{typed, when};

const FURTHEST: SignedDuration = SignedDuration::from_hours(24 * 400);
/// When a day with no time of day begins, for someone who gets a message.
const MORNING: Time = Time::constant(9, 0, 0, 0);

/// A follow-up as an agent asks for it, and is later told of it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Plan {
    pub at: String,
    pub about: String,
}

word_enum! {
    pub enum FollowUpStatus {
        Pending = "pending",
        Begun = "begun",
        Cancelled = "cancelled",
        /// The one before it had no answer.
        Withheld = "withheld",
    }
}

#[derive(Debug, Clone)]
pub struct FollowUp {
    pub id: FollowUpId,
    pub chat: ChatId,
    pub address: Address,
    pub party: String,
    pub about: String,
    pub due_at: Timestamp,
    pub by_owner: bool,
    pub status: FollowUpStatus,
}

/// Reads `2h`, `15:30`, `2027-01-05`, `2027-01-05 15:30`, an RFC 3339 time, or words such as `明天下午三点`.
/// A time of day is the next such.
pub fn parse_time(text: &str, now: &ZonedDateTime) -> Result<Timestamp, String> {
    let text = text.trim().nfkc().collect::<String>();
    let local = |time: DateTime| instant_of(time, now);
    let time_of_day = || {
        let time = Time::strptime("%H:%M", &text).ok()?;
        local(if time > now.time() { now.date() } else { now.date().tomorrow().ok()? }.to_datetime(time))
    };
    let found = (text.parse::<Timestamp>().ok())
        .or_else(|| local(Date::strptime("%F", &text).ok()?.to_datetime(MORNING)))
        .or_else(|| local(DateTime::strptime("%F %H:%M", &text).or_else(|_| text.parse()).ok()?))
        .or_else(time_of_day)
        .or_else(|| now.timestamp().checked_add(text.parse::<Period>().ok()?.0).ok())
        .or_else(|| {
            when::leading_time(&typed::plain(&text), now).filter(|(_, rest)| rest.is_empty()).map(|(at, _)| at)
        });
    match found {
        None => Err("the time must be such as 2h, 15:30, 2027-01-05 or \"2027-01-05 15:30\"".into()),
        Some(at) if at > now.timestamp() + FURTHEST => Err("the time is over 400 days away".into()),
        Some(at) => Ok(at),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_as_people_and_models_write_them() {
        let now: ZonedDateTime = "2026-12-25T21:35[+08:00]".parse().unwrap();
        for (text, local) in [
            ("2h", "2026-12-25T23:35"),
            ("22:00", "2026-12-25T22:00"),
            ("９：30", "2026-12-26T09:30"),
            ("2027-01-05", "2027-01-05T09:00"),
            ("2027-01-05 8:30", "2027-01-05T08:30"),
            ("2027-01-05T15:30:00", "2027-01-05T15:30"),
            ("明天下午三点", "2026-12-26T15:00"),
            ("Tomorrow", "2026-12-26T09:00"),
            ("两小时后", "2026-12-25T23:35"),
            ("2027-01-05T07:30:00Z", "2027-01-05T15:30"),
        ] {
            assert_eq!(parse_time(text, &now), Ok(format!("{local}+08:00").parse().unwrap()), "{text}");
        }
        for text in ["", "soon", "tomorrow or later", "25:00", "2027-02-30", "2030-01-01", "-2h"] {
            assert!(parse_time(text, &now).is_err(), "{text}");
        }
    }
}
