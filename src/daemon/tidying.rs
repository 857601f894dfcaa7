//! Handing back the memory that only a conversation needs.

use std::time::{Duration, Instant};

use crate::desktop::memory;
use crate::domain::spare;

/// What goes unused for a whole period is dropped. It is longer than the time between two scans, so what they use stays.
const PERIOD: Duration = Duration::from_secs(90);

pub struct Tidying(Instant);

impl Default for Tidying {
    fn default() -> Self {
        Self(Instant::now())
    }
}

impl Tidying {
    pub fn do_if_due(&mut self) {
        if self.0.elapsed() >= PERIOD {
            spare::drop_unused();
            memory::release();
            *self = Self::default();
        }
    }
}
