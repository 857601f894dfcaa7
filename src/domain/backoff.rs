//! How long to wait before trying again.

use std::time::Duration;

#[derive(Debug, Clone, Copy)]
pub struct Backoff {
    pub first: Duration,
    pub factor: u32,
    pub cap: Duration,
}

impl Backoff {
    pub const fn seconds(first: u64, factor: u32, cap: u64) -> Self {
        Self { first: Duration::from_secs(first), factor, cap: Duration::from_secs(cap) }
    }

    /// The wait after a failure that has `earlier_failures` in a row before it.
    pub fn after(self, earlier_failures: u32) -> Duration {
        self.first.saturating_mul(self.factor.saturating_pow(earlier_failures)).min(self.cap)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_grows_to_its_cap_and_stays_there() {
        let waits = [0, 1, 2, 3, u32::MAX].map(|failures| Backoff::seconds(2, 4, 100).after(failures).as_secs());
        assert_eq!(waits, [2, 8, 32, 100, 100]);
    }
}
