//! Sums of money: exact to the hundredth, and read as people type them. The currency is the workflow's own affair.

mod finding;
mod numerals;

use std::fmt;

pub use finding::{Written, amounts_in};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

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

    pub const fn cents(self) -> i64 {
        self.0
    }

    /// A value that is one amount above zero and nothing else, such as `¥1,299` or `五十九块九`.
    pub fn read(value: &str) -> Result<Self, Flaw> {
        let is_filler = |part: Option<&str>| part.is_some_and(|part| !part.contains(char::is_alphanumeric));
        match &amounts_in(value)[..] {
            [] => Err(Flaw::NoAmount),
            [only] if is_filler(value.get(..only.at.start)) && is_filler(value.get(only.at.end..)) => only.amount,
            [only] => only.amount.and(Err(Flaw::NoAmount)),
            _ => Err(Flaw::Ambiguous(Ambiguity::Several)),
        }
    }

    /// A decimal that a program wrote, in which a point is always the point. It may be zero.
    pub fn exact(decimal: &str) -> Result<Self, Flaw> {
        match decimal.strip_prefix('-') {
            Some(rest) => numerals::decimal(rest).and(Err(Flaw::Negative)),
            None => numerals::decimal(decimal).and_then(numerals::to_cents).map(Self),
        }
    }

    /// Whether `text` has it as a whole amount, in any spelling: `1,299 元` has 1299, and not 299.
    pub fn stands_in(self, text: &str) -> bool {
        amounts_in(text).iter().any(|written| written.amount == Ok(self))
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

/// An integer, a float or a string. Zero is allowed, since a limit may be zero.
impl<'de> Deserialize<'de> for Amount {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "it is not an amount, such as 200 or 59.90")]
        enum Given {
            Number(f64),
            Text(String),
        }
        let amount = match Given::deserialize(deserializer)? {
            // A float keeps 15 digits and an amount has at most 14, so this prints the digits that were written.
            Given::Number(number) => Self::exact(&number.to_string()),
            Given::Text(text) => {
                Self::read(&text).or_else(|flaw| if flaw == Flaw::Zero { Ok(Self::ZERO) } else { Err(flaw) })
            }
        };
        amount.map_err(de::Error::custom)
    }
}
