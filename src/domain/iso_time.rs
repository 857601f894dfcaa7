//! Times as an agent is given them.

use jiff::Timestamp;
use jiff::tz::TimeZone;

/// With its offset: `2026-12-25T21:35:00+08:00`.
pub fn local_time(at: Timestamp, zone: &TimeZone) -> String {
    at.to_zoned_datetime(zone.clone()).strftime("%Y-%m-%dT%H:%M:%S%:z").to_string()
}
