//! How far the clock is believed. A clock that has leapt ahead looks just like a computer that was off, so
//! a long gap does not count towards anything's age until the new time has held for a while.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::limits::DAY;

/// A smaller step back is an ordinary correction.
const SET_BACK: SignedDuration = SignedDuration::from_mins(2);
/// A shorter gap is a night's sleep, or the time between two daily runs.
const DOUBTED: SignedDuration = SignedDuration::from_hours(36);
/// A shorter gap is most likely a weekend, and not worth an alert.
const TOLD: SignedDuration = SignedDuration::from_hours(7 * 24);
const PROBATION: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Jump {
    Ahead(SignedDuration),
    Back(SignedDuration),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Belief {
    /// The last reading.
    pub seen: Timestamp,
    /// How far the clock may be ahead.
    pub lead: SignedDuration,
    /// How much longer it must run on before that is believed.
    pub probation: SignedDuration,
}

impl Belief {
    pub fn new(now: Timestamp) -> Self {
        Self { seen: now, lead: SignedDuration::ZERO, probation: SignedDuration::ZERO }
    }

    /// Takes a new reading. At least `passed` has really gone by since the last. Gives a jump worth telling.
    pub fn read(&mut self, now: Timestamp, passed: SignedDuration) -> Option<Jump> {
        let step = now.duration_since(std::mem::replace(&mut self.seen, now));
        let gap = step - passed;
        if gap > DOUBTED {
            // Gaps of one size, as between weekly runs, must not put off the end for ever.
            if gap > self.lead {
                self.probation = PROBATION + DAY;
            }
            self.lead += gap;
        } else if gap < -SET_BACK {
            self.lead = (self.lead + gap).max(SignedDuration::ZERO);
        }
        self.probation = (self.probation - step.min(DAY).max(passed)).max(SignedDuration::ZERO);
        if self.probation.is_zero() {
            self.lead = SignedDuration::ZERO;
        }
        if gap < -SET_BACK { Some(Jump::Back(-gap)) } else { (gap > TOLD).then_some(Jump::Ahead(gap)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lead after each run, in days, for runs that are these many days apart.
    fn leads(days_apart: &[i32]) -> Vec<i64> {
        let mut belief = Belief::new(Timestamp::UNIX_EPOCH);
        let run = |days: &i32| {
            belief.read(belief.seen + DAY * *days, SignedDuration::ZERO);
            belief.lead.as_hours() / 24
        };
        days_apart.iter().map(run).collect()
    }

    #[test]
    fn a_leap_is_doubted_until_it_is_taken_back_or_has_held_for_a_week() {
        assert_eq!(leads(&[1, 400, 0, -400, 1]), [0, 400, 400, 0, 0]);
        assert_eq!(leads(&[400, 1, 1, 1, 1, 1, 1, 1]), [400, 400, 400, 400, 400, 400, 400, 0]);
        assert_eq!(leads(&[400, 400]), [400, 800]);
    }

    #[test]
    fn a_leap_does_not_ride_on_the_end_of_a_weekends_probation() {
        assert_eq!(leads(&[3, 1, 1, 1, 1, 1, 1, 400, 1]), [3, 3, 3, 3, 3, 3, 3, 403, 403]);
    }

    #[test]
    fn weekly_runs_are_believed_in_the_end() {
        assert_eq!(leads(&[7; 8]), [7, 14, 21, 28, 35, 42, 49, 0]);
    }
}
