//! Local times: as an agent is given them, and the instants that they mean.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

/// With its offset: `2026-12-25T21:35:00+08:00`.
pub fn local_time(at: Timestamp, zone: &TimeZone) -> String {
    at.to_zoned_datetime(zone.clone()).strftime("%Y-%m-%dT%H:%M:%S%:z").to_string()
}

/// When it is `time` in the zone of `now`.
pub fn instant_of(time: DateTime, now: &ZonedDateTime) -> Option<Timestamp> {
    Some(time.to_zoned_datetime(now.time_zone().clone()).ok()?.timestamp())
}
