//! What the owner teaches the agent: standing instructions, and their corrections to its drafts.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::answer::Impression;
use super::ids::{InstructionId, MessageId, TurnId, VersionedId};
use super::words::word_enum;

/// The characters of all the instructions that one chat gets. None is ever cut, so they must leave room for the rest.
pub const ROOM_FOR_INSTRUCTIONS: usize = 3000;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Instruction {
    /// `None` for one in the config.
    pub id: Option<InstructionId>,
    /// `None` for everyone.
    pub person: Option<String>,
    pub text: String,
}

impl Instruction {
    pub fn holds_for(&self, party: &str) -> bool {
        self.person.as_deref().is_none_or(|person| person == party)
    }
}

/// Those of `all` that a chat gets, with its own last, since the later one wins.
pub fn instructions_for<'a>(all: &'a [Instruction], party: &str) -> Vec<&'a Instruction> {
    let mut theirs: Vec<_> = all.iter().filter(|instruction| instruction.holds_for(party)).collect();
    theirs.sort_by_key(|instruction| instruction.person.is_some());
    theirs
}

/// Whether some chat would get more than there is room for.
pub fn are_too_long(all: &[Instruction]) -> bool {
    let mut lengths = std::collections::HashMap::<Option<&str>, usize>::new();
    for Instruction { person, text, .. } in all {
        *lengths.entry(person.as_deref()).or_default() += text.chars().count();
    }
    let for_everyone = lengths.remove(&None).unwrap_or(0);
    for_everyone + lengths.into_values().max().unwrap_or(0) > ROOM_FOR_INSTRUCTIONS
}

/// A change to the standing instructions. Only the owner's commands make one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Lesson {
    /// With no person, it is for everyone.
    Add {
        person: Option<String>,
        text: String,
    },
    /// What the owner said of a draft becomes an instruction for its chat, or for everyone.
    Accept {
        draft: VersionedId<TurnId>,
        for_everyone: bool,
    },
    Remove(InstructionId),
}

word_enum! {
    /// What the owner did with a draft.
    pub enum Ruling {
        Edited = "edited",
        Rejected = "rejected",
        Redone = "redone",
    }
}

/// An agent's draft that the owner did not let go as it was.
#[derive(Debug, Clone)]
pub struct Overruled {
    pub id: VersionedId<TurnId>,
    pub party: String,
    pub at: Timestamp,
    /// The newest message that it answered.
    pub through: Option<MessageId>,
    pub draft: String,
    pub ruling: Ruling,
    /// Their own text after an edit, and otherwise their reason, which may be empty.
    pub words: String,
}

impl Overruled {
    pub fn reason(&self) -> Option<&str> {
        Some(self.words.as_str()).filter(|words| self.ruling != Ruling::Edited && !words.is_empty())
    }
}

/// The same, as a request has it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Example {
    pub at: String,
    /// What it answered, a message a line.
    pub asked: String,
    pub draft: String,
    pub verdict: Ruling,
    /// What the owner wrote in its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// How the agent read an earlier turn.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LastReading {
    pub at: String,
    /// Whether the reply that came with it went.
    pub sent: bool,
    #[serde(flatten)]
    pub reading: Impression,
}
