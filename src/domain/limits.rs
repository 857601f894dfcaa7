//! Limits on when and how often replies go. They hold a reply; none drops it.

use jiff::civil::Time;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use serde::Deserialize;

use super::duty::DutyHours;
use super::iso_time::instant_of;
use super::lifecycle::Wait;
use super::words::Period;

const MINUTE: SignedDuration = SignedDuration::from_mins(1);
pub const HOUR: SignedDuration = SignedDuration::from_hours(1);
pub const DAY: SignedDuration = SignedDuration::from_hours(24);

/// A `[limits]` table. What it leaves out comes from the table above it, or the default.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LimitSettings {
    settle: Option<Period>,
    min_gap: Option<Period>,
    takeover: Option<Period>,
    per_hour: Option<usize>,
    per_day: Option<usize>,
    wechat_per_hour: Option<usize>,
    breaker: Option<usize>,
    quiet_hours: Option<QuietHours>,
    duty_hours: Option<DutyHours>,
    max_age: Option<Period>,
    max_length: Option<usize>,
}

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub settle: SignedDuration,
    pub min_gap: SignedDuration,
    pub takeover: SignedDuration,
    pub per_hour: usize,
    pub per_day: usize,
    pub wechat_per_hour: usize,
    /// Replies in one minute that look like two bots answering each other.
    pub breaker: usize,
    pub quiet_hours: QuietHours,
    pub duty_hours: DutyHours,
    /// A reply to an older message needs the owner's approval.
    pub max_age: SignedDuration,
    /// Of a reply, in characters.
    pub max_length: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            settle: SignedDuration::from_secs(30),
            min_gap: SignedDuration::from_secs(10),
            takeover: SignedDuration::from_mins(15),
            per_hour: 20,
            per_day: 100,
            wechat_per_hour: 60,
            breaker: 10,
            quiet_hours: QuietHours(None),
            duty_hours: DutyHours::default(),
            max_age: SignedDuration::from_hours(2),
            max_length: 600,
        }
    }
}

impl Limits {
    pub fn with(self, own: LimitSettings) -> Self {
        let length = |own: Option<Period>, inherited| own.map_or(inherited, |period| period.0);
        Self {
            settle: length(own.settle, self.settle),
            min_gap: length(own.min_gap, self.min_gap),
            takeover: length(own.takeover, self.takeover),
            per_hour: own.per_hour.unwrap_or(self.per_hour),
            per_day: own.per_day.unwrap_or(self.per_day),
            wechat_per_hour: own.wechat_per_hour.unwrap_or(self.wechat_per_hour),
            breaker: own.breaker.unwrap_or(self.breaker),
            quiet_hours: own.quiet_hours.unwrap_or(self.quiet_hours),
            duty_hours: own.duty_hours.unwrap_or(self.duty_hours),
            max_age: length(own.max_age, self.max_age),
            max_length: own.max_length.unwrap_or(self.max_length),
        }
    }

    /// What a reply must wait for, and until when. The times of earlier sends come newest first.
    pub fn wait(
        &self,
        now: &ZonedDateTime,
        in_chat: &[Timestamp],
        on_channel: Option<&[Timestamp]>,
    ) -> Option<(Wait, Timestamp)> {
        let instant = now.timestamp();
        let room_at = |sends: &[Timestamp], cap: usize, window: SignedDuration| match cap.checked_sub(1) {
            // A send dated in the future means that the clock was set back.
            Some(index) => sends.iter().filter(|sent| **sent <= instant + MINUTE).nth(index).map(|sent| *sent + window),
            None => Some(instant + window),
        };
        let waits = [
            (Wait::Gap, room_at(in_chat, 1, self.min_gap)),
            (Wait::Cap, room_at(in_chat, self.per_hour, HOUR)),
            (Wait::Cap, room_at(in_chat, self.per_day, DAY)),
            (Wait::Cap, on_channel.and_then(|sends| room_at(sends, self.wechat_per_hour, HOUR))),
            (Wait::QuietHours, self.quiet_hours.end_after(now)),
        ];
        let due = waits.into_iter().filter_map(|(wait, until)| Some((wait, until?)));
        due.filter(|(_, until)| *until > instant).max_by_key(|(_, until)| *until)
    }

    pub fn breaker_tripped(&self, now: Timestamp, in_chat: &[Timestamp]) -> bool {
        in_chat.iter().filter(|sent| (now - MINUTE..=now).contains(sent)).count() >= self.breaker
    }
}

/// `23:00-08:00` in local time, or `none`.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct QuietHours(Option<(Time, Time)>);

impl QuietHours {
    /// When they end, if they hold now.
    pub fn end_after(self, now: &ZonedDateTime) -> Option<Timestamp> {
        let ((start, end), time) = (self.0?, now.time());
        let quiet = if start < end { start <= time && time < end } else { start <= time || time < end };
        let day = if time < end { now.date() } else { now.date().tomorrow().ok()? };
        instant_of(day.to_datetime(end), now).filter(|_| quiet)
    }
}

impl TryFrom<String> for QuietHours {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let plain = super::text::fold(&text).to_lowercase();
        if plain.is_empty() || plain == "none" {
            return Ok(Self(None));
        }
        let time = |text: &str| Time::strptime("%H:%M", if text == "24:00" { "00:00" } else { text }).ok();
        let hours = plain.split_once(['-', '~']).and_then(|(start, end)| time(start).zip(time(end)));
        hours
            // Equal ends are no span at all, unless the second is the next midnight.
            .map(|(start, end)| Self((start != end || plain.ends_with("24:00")).then_some((start, end))))
            .ok_or_else(|| format!("`{text}` is not a span of the day such as \"23:00-08:00\""))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(time: &str) -> ZonedDateTime {
        format!("2026-12-25T{time}[+08:00]").parse().unwrap()
    }

    #[test]
    fn a_cap_lifts_when_its_oldest_send_leaves_the_window() {
        let limits = Limits { per_hour: 2, ..Limits::default() };
        let sends = [at("10:20").timestamp(), at("10:00").timestamp()];
        assert_eq!(limits.wait(&at("10:30"), &sends, None), Some((Wait::Cap, at("11:00").timestamp())));
        assert_eq!(limits.wait(&at("11:00"), &sends, None), None);
    }

    #[test]
    fn sends_under_a_clock_that_was_ahead_neither_fill_a_cap_nor_lift_it() {
        let limits = Limits { per_hour: 2, ..Limits::default() };
        let ahead = at("10:00").timestamp() + DAY * 400;
        let sends = [ahead, ahead, at("10:20").timestamp(), at("10:00").timestamp()];
        assert_eq!(limits.wait(&at("10:30"), &sends[..3], None), None);
        assert_eq!(limits.wait(&at("10:30"), &sends, None), Some((Wait::Cap, at("11:00").timestamp())));
    }

    #[test]
    fn quiet_hours_from_midnight_to_midnight_hold_all_day() {
        let holds = |span: &str, time| QuietHours::try_from(span.to_owned()).unwrap().end_after(&at(time)).is_some();
        for time in ["00:00", "08:00", "23:59"] {
            assert_eq!((holds("00:00-24:00", time), holds("08:00-08:00", time)), (true, false), "{time}");
        }
    }

    #[test]
    fn quiet_hours_run_past_midnight() {
        let limits = Limits { quiet_hours: "23:00 - 8:00".to_owned().try_into().unwrap(), ..Limits::default() };
        assert_eq!(limits.wait(&at("23:30"), &[], None), Some((Wait::QuietHours, at("08:00").timestamp() + DAY)));
        assert_eq!(limits.wait(&at("07:59"), &[], None), Some((Wait::QuietHours, at("08:00").timestamp())));
        assert_eq!(limits.wait(&at("08:00"), &[], None), None);
    }
}
