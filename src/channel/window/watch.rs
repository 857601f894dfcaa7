//! The states of watching a window, and how the end of a scan moves between them.

use std::time::Duration;

use super::stop::{Result, Stop};
use crate::domain::backoff::Backoff;

/// Each wait is this less its first step: a quarter of a second, three quarters, and so on.
const RETRY: Backoff = Backoff { first: Duration::from_millis(250), factor: 2, cap: Duration::from_secs(64) };
/// After this many failed scans in a row, the cause is taken to be a lasting one.
const LASTING_FAILURES: u32 = 2;
const FAILURES_BEFORE_GIVING_UP: u32 = 3;
/// A window that stays blank even in front is raised only once in this many scans.
const FAILURES_BETWEEN_RAISES: u32 = 16;

/// What the last scan left to do. From any state, a scan that ends well or yields to the owner leads to
/// `Idle` or `Due`, and one that fails to one of the other three.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Watch {
    /// All is read, but for chats that wait out a retry of their own.
    Idle,
    /// Chats are to be opened or the list scrolled, as soon as the owner is away.
    Due,
    /// A scan was disturbed, and another follows shortly.
    Retrying(Failures),
    /// Scans keep being disturbed. They go on, ever more slowly, but nobody should wait for them.
    GaveUp(Failures),
    /// The window cannot be read at all.
    Down(Failures),
}

/// Scans that failed in a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Failures {
    count: u32,
    retry_at: Duration,
}

impl Watch {
    /// The state after a scan that began at `began`.
    pub fn after(self, outcome: &Result<()>, work_is_left: bool, began: Duration) -> Self {
        let count = self.failure_count() + 1;
        let failures = Failures { count, retry_at: began + (RETRY.after(count) - RETRY.first) };
        match outcome {
            Ok(()) | Err(Stop::OwnerBusy) if work_is_left => Self::Due,
            Ok(()) | Err(Stop::OwnerBusy) => Self::Idle,
            Err(Stop::Down(_)) => Self::Down(failures),
            Err(_) if count >= FAILURES_BEFORE_GIVING_UP => Self::GaveUp(failures),
            Err(_) => Self::Retrying(failures),
        }
    }

    fn failures(self) -> Option<Failures> {
        match self {
            Self::Idle | Self::Due => None,
            Self::Retrying(failures) | Self::GaveUp(failures) | Self::Down(failures) => Some(failures),
        }
    }

    pub fn failure_count(self) -> u32 {
        self.failures().map_or(0, |failures| failures.count)
    }

    pub fn keeps_failing(self) -> bool {
        self.failure_count() >= LASTING_FAILURES
    }

    pub fn is_worth_raising(self) -> bool {
        !self.keeps_failing() || self.failure_count().is_multiple_of(FAILURES_BETWEEN_RAISES)
    }

    pub fn is_backing_off(self, now: Duration) -> bool {
        self.failures().is_some_and(|failures| now < failures.retry_at)
    }

    pub fn is_down(self) -> bool {
        matches!(self, Self::Down(_))
    }
}

/// When the window is scanned though nothing has happened.
#[derive(Clone, Copy)]
pub enum Schedule {
    /// At the next read: at the start, and after we have been in the window for something else.
    AtOnce,
    /// An interval after the scan that began then.
    After(Duration),
}

/// What was last seen of the owner.
#[derive(Default)]
pub struct Owner {
    /// They are using the desktop, so we may look but not touch.
    pub is_busy: bool,
    /// The app's window has the focus, and so posts no notifications.
    pub is_in_window: bool,
    pub checked_at: Option<Duration>,
    /// Since when work has waited for them to leave.
    pub awaited_since: Option<Duration>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failed_scans_back_off_and_are_given_up_until_one_ends_well() {
        let mut watch = Watch::Idle;
        for (index, milliseconds) in
            [250, 750, 1750, 3750, 7750, 15_750, 31_750, 63_750, 63_750].into_iter().enumerate()
        {
            watch = watch.after(&Err(Stop::disturbed("")), false, Duration::ZERO);
            assert_eq!(watch.failures().unwrap().retry_at, Duration::from_millis(milliseconds));
            assert_eq!(matches!(watch, Watch::GaveUp(_)), index >= 2);
        }
        assert_eq!(watch.after(&Err(Stop::OwnerBusy), true, Duration::ZERO), Watch::Due);
        assert_eq!(watch.after(&Ok(()), false, Duration::ZERO), Watch::Idle);
    }
}
