//! What a draft is checked against.

use jiff::civil::DateTime;

use super::phrases::Phrases;
use crate::domain::policy::Relationship;
use crate::domain::signature::Identity;

pub struct Situation<'a> {
    pub identity: &'a Identity,
    pub phrases: &'a Phrases,
    pub now: DateTime,
    pub relationship: Option<Relationship>,
    pub call: &'a [String],
    pub never_call: &'a [String],
    pub banned: &'a [String],
    /// What has been said in this conversation, oldest first.
    pub conversation: &'a [String],
    /// The agent's latest replies to this person, unsigned, newest first.
    pub recent: &'a [String],
    pub max_length: usize,
    pub voice: Voice,
    pub backing: Backing<'a>,
}

/// Whose words a draft is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Voice {
    Agent,
    /// A rule's reply that the sender's words were filled into.
    FilledRule,
    /// Given in a command or a rule, word for word.
    Owner,
    /// The owner's holding line, which repeats by design.
    Holding,
    /// The daemon's own words about a task, which repeat by design and quote what people wrote.
    Template,
}

impl Voice {
    pub(super) fn is_the_owners(self) -> bool {
        matches!(self, Self::Owner | Self::Holding)
    }
}

/// What a draft may rest on, so that it invents nothing.
#[derive(Debug, Clone, Copy, Default)]
pub struct Backing<'a> {
    /// The messages that it answers.
    pub asked: &'a str,
    /// What the owner said to them.
    pub answer: Option<&'a str>,
    /// What else the owner wrote for this chat, such as the profile and facts.
    pub written: &'a [String],
    /// The values and results of the tasks that it is about, if all have been executed.
    pub executed: Option<&'a str>,
    /// What the sender wrote before. It may be told back to them, and backs nothing else.
    pub heard: &'a [String],
    /// The owner's calendar, as far as this person may hear of it.
    pub busy: &'a [Busy],
}

/// In local time.
#[derive(Debug, Clone)]
pub struct Busy {
    pub start: DateTime,
    pub end: DateTime,
    pub title: String,
}
