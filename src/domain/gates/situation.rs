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
    /// The daemon's own words about a task, which repeat by design and quote what people wrote.
    pub template: bool,
    /// The owner wrote it, in a command or a rule, so it need not be shown to be prose.
    pub owners_words: bool,
}
