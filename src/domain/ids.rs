//! Row ids, a type for each table, so that one cannot be passed for another.

use std::fmt::Display;
use std::num::ParseIntError;
use std::str::FromStr;

macro_rules! ids {
    ($($name:ident),+) => {$(
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub i64);

        impl Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                self.0.fmt(formatter)
            }
        }

        impl FromStr for $name {
            type Err = ParseIntError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                text.parse().map(Self)
            }
        }
    )+};
}

ids!(AlertId, AttemptId, ChatId, FactId, FollowUpId, InstructionId, MessageId, ProposalId, QuestionId, TaskId, TurnId);

/// `7` is turn 7's first held draft and `7.1` its next, so that approving what was shown can
/// never send a later draft. A task's confirmed values are numbered alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct VersionedId<Id> {
    pub id: Id,
    pub version: u32,
}

impl<Id: FromStr<Err = ParseIntError>> FromStr for VersionedId<Id> {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (id, version) = text.split_once('.').unwrap_or((text, "0"));
        Ok(Self { id: id.parse()?, version: version.parse()? })
    }
}

impl<Id: Display> Display for VersionedId<Id> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.version {
            0 => self.id.fmt(formatter),
            version => write!(formatter, "{}.{version}", self.id),
        }
    }
}
