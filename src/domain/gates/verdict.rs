//! The gates' names, and what each can say of a draft.

use crate::domain::words::word_enum;

word_enum! {
    pub enum Gate {
        Structure = "structure",
        Time = "time",
        Address = "address",
        Terminology = "terminology",
        Variation = "variation",
        Privacy = "privacy",
        Commitment = "commitment",
        Honesty = "honesty",
    }
}

/// From mildest to gravest. A reason never quotes the draft, since it goes in the ledger.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Pass,
    Hold(&'static str),
    Redraft(&'static str),
    Block(&'static str),
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Hold(_) => "hold",
            Self::Redraft(_) => "redraft",
            Self::Block(_) => "block",
        }
    }

    pub fn reason(self) -> Option<&'static str> {
        match self {
            Self::Pass => None,
            Self::Hold(reason) | Self::Redraft(reason) | Self::Block(reason) => Some(reason),
        }
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.word())?;
        self.reason().map_or(Ok(()), |reason| write!(formatter, ": {reason}"))
    }
}
