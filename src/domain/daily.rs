//! When the daily digest is due.

use jiff::civil::Time;
use jiff::{Timestamp, ZonedDateTime};
use serde::Deserialize;

use super::iso_time::instant_of;
use super::text::fold;

/// The `[digest]` table.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DigestSettings {
    pub at: DailyTime,
}

/// `08:00` in local time, or `none`.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct DailyTime(Option<Time>);

impl Default for DailyTime {
    fn default() -> Self {
        Self(Some(Time::constant(8, 0, 0, 0)))
    }
}

impl DailyTime {
    /// When it last came round.
    pub fn latest_by(self, now: &ZonedDateTime) -> Option<Timestamp> {
        let time = self.0?;
        let days = [now.date(), now.date().yesterday().ok()?].into_iter();
        days.filter_map(|day| instant_of(day.to_datetime(time), now)).find(|time| *time <= now.timestamp())
    }
}

impl TryFrom<String> for DailyTime {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match fold(&text).to_lowercase().as_str() {
            "none" => Ok(Self(None)),
            "24:00" => Ok(Self(Some(Time::midnight()))),
            plain => Time::strptime("%H:%M", plain)
                .map(|time| Self(Some(time)))
                .map_err(|_| format!("`{text}` is not a time of day such as \"08:00\", or \"none\"")),
        }
    }
}
