//! Time, passed in so that a simulation can supply its own.

use std::time::{Duration, Instant};

use jiff::{Timestamp, ZonedDateTime};

pub trait Clock: Send + Sync {
    /// The local time, which can jump.
    fn local(&self) -> ZonedDateTime;

    /// Time since some fixed moment, which cannot.
    fn elapsed(&self) -> Duration;

    fn sleep(&self, duration: Duration);

    fn now(&self) -> Timestamp {
        self.local().timestamp()
    }
}

pub struct SystemClock(Instant);

impl Default for SystemClock {
    fn default() -> Self {
        Self(Instant::now())
    }
}

impl Clock for SystemClock {
    fn local(&self) -> ZonedDateTime {
        ZonedDateTime::now()
    }

    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    fn elapsed(&self) -> Duration {
        self.0.elapsed()
    }

    fn sleep(&self, duration: Duration) {
        std::thread::sleep(duration);
    }
}
