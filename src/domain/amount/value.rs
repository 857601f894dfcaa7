//! An amount, and why a text may give none.

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

/// Shown and stored as a plain decimal with two places, such as `1299.00`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Amount(i64);

/// Why a text gives no amount.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
pub enum Flaw {
    #[error("it is not an amount, such as 200 or 59.90")]
    NoAmount,
    #[error("the amount can be read in more than one way: write it like 1299.50")]
    Ambiguous(Ambiguity),
    #[error("an amount cannot be negative")]
    Negative,
    #[error("the amount must be more than zero")]
    Zero,
    #[error("an amount has at most two decimal places")]
    TooFine,
    #[error("an amount has at most twelve digits before the point")]
    TooLarge,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ambiguity {
    /// `1,29`, `1.299` or `1.299,00`: a mark may be the decimal point, or part the thousands.
    Separators,
    /// `两百五` or `1万2`: the last unit is left out.
    Shorthand,
    /// `50-60`, `三四十`.
    Range,
    /// `五十多`, `about 50`.
    Rough,
    /// `59 + 10`, `50 或 60`.
    Several,
}

impl Amount {
    pub const ZERO: Self = Self(0);

    pub const fn from_cents(cents: i64) -> Self {
        Self(cents)
    }

    /// What is left after `other`, or zero.
    pub fn less(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0).max(0))
    }
}

impl std::ops::Add for Amount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl std::iter::Sum for Amount {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, |sum, amount| sum + amount)
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&format!("{}.{:02}", self.0 / 100, self.0 % 100))
    }
}

impl Serialize for Amount {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
