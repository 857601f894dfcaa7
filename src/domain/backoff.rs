//! Waits that grow with each failure.

use std::time::Duration;

#[derive(Debug, Clone, Copy)]
pub struct Backoff {
    pub first: Duration,
    pub factor: u32,
    pub cap: Duration,
}

impl Backoff {
    pub fn after(self, earlier_failures: u32) -> Duration {
        self.first.saturating_mul(self.factor.saturating_pow(earlier_failures)).min(self.cap)
    }
}
