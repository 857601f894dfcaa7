//! When a chat was listed. A message's place in its channel says whether it came after that. Its date is only
//! asked whether it is an old message that came again, and our clock may have been wrong at the listing.

use jiff::{SignedDuration, Timestamp};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::interface::parse_cursor;

/// How fast a clock may have been without our seeing it put back. A wrong time zone is within this.
pub const CLOCK_ERROR: SignedDuration = SignedDuration::from_hours(24);
/// After the clock was put back, what is older than this is old, however quiet the channel has been.
const LONG_AGO: SignedDuration = SignedDuration::from_hours(30 * 24);

/// A chat's cursor.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Listing<Place> {
    /// By our clock.
    pub at: Timestamp,
    /// The date of the channel's newest message by then.
    pub newest: Option<Timestamp>,
    pub place: Place,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dated {
    Before,
    /// Before the listing by our clock, and by nothing else.
    Unsure,
    After,
}

impl<Place: DeserializeOwned + Default> Listing<Place> {
    /// A stored cursor may be the time alone.
    pub fn parse(cursor: Option<&str>) -> Option<Self> {
        let time_alone = |at| Self { at, newest: Some(at), place: Place::default() };
        parse_cursor(cursor).or_else(|| parse_cursor(cursor).map(time_alone))
    }

    /// A listing in the future was made by a wrong clock. Gives whether this one was, and so has changed.
    pub fn correct(&mut self, now: Timestamp) -> bool {
        let was_wrong = now.as_second() < self.at.as_second();
        if was_wrong {
            self.newest = self.newest.filter(|newest| *newest <= now);
            self.at = self.newest.map_or(now - CLOCK_ERROR, |newest| newest.max(now - LONG_AGO));
        }
        was_wrong
    }

    pub fn judge(&self, date: Timestamp) -> Dated {
        // Some channels keep whole seconds.
        let is_before = |moment: Timestamp| date.as_second() < moment.as_second();
        match () {
            () if !is_before(self.at) => Dated::After,
            () if self.newest.is_some_and(is_before) || is_before(self.at - CLOCK_ERROR) => Dated::Before,
            () => Dated::Unsure,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cursor_that_is_only_a_time_is_read_and_corrected() {
        let time = |clock: &str| format!("2026-12-24T{clock}:00Z").parse::<Timestamp>().unwrap();
        let mut listing = Listing::<bool>::parse(Some("\"2026-12-24T13:00:00Z\"")).unwrap();
        assert_eq!([listing.judge(time("12:05")), listing.judge(time("13:00"))], [Dated::Before, Dated::After]);
        assert_eq!([listing.correct(time("13:01")), listing.correct(time("12:06"))], [false, true]);
        assert_eq!(listing.judge(time("12:05")), Dated::After);
    }
}
