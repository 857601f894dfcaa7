//! Taking one value for an amount.

use serde::{Deserialize, Deserializer, de};

use super::finding::amounts_in;
use super::numerals;
use super::value::{Ambiguity, Amount, Flaw};

impl Amount {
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
            None => numerals::decimal(decimal).and_then(numerals::to_cents).map(Self::from_cents),
        }
    }

    /// Whether `text` has it as a whole amount, in any spelling: `1,299 元` has 1299, and not 299.
    pub fn stands_in(self, text: &str) -> bool {
        amounts_in(text).iter().any(|written| written.amount == Ok(self))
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
