//! What the owner missed and what they owe, person by person.

use std::cmp::Reverse;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::lifecycle::{Reason, Wait};
use super::notice::{ChatProblem, Notice};
use super::question::{Matter, Question};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Occasion {
    Asked,
    Daily,
    Resumed,
}

/// What a digest's alert keeps. Its names and words are gathered when it is pushed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DigestOrder {
    pub occasion: Occasion,
    pub since: Timestamp,
}

impl DigestOrder {
    pub fn notice(&self) -> Notice {
        if self.occasion == Occasion::Asked { Notice::Answer } else { Notice::Digest }
    }
}

#[derive(Debug)]
pub enum Debt {
    Item(Box<Question>),
    HeldDraft(String),
    Blocked(Reason),
    /// Its reply may have gone, and has not been read back yet.
    Unconfirmed,
    TaskToApprove,
    TaskInDoubt,
    TaskFailed,
    Chat(ChatProblem),
    /// An open turn, with what it waits for unless it is moving.
    Waiting(Option<Wait>),
    /// Its turn closed with no reply, and nothing has gone to the chat since.
    Unanswered,
}

/// The most pressing first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Urgent(Matter, Option<Timestamp>),
    /// Only the owner can move it, so the oldest leads.
    Stuck(Option<Timestamp>),
    /// An old one may have been settled some other way, so the newest leads.
    Unanswered(Reverse<Option<Timestamp>>),
    Told(Reverse<Option<Timestamp>>),
}

#[derive(Debug)]
pub struct Owed {
    pub debt: Debt,
    /// What the command line takes to settle it.
    pub id: Option<String>,
    /// What the phone takes.
    pub code: Option<String>,
    pub channel: String,
    pub at: Option<Timestamp>,
    /// The few that say best what it is about.
    pub messages: Vec<String>,
}

impl Owed {
    pub fn kind(&self) -> &'static str {
        match &self.debt {
            Debt::Item(question) => question.matter.word(),
            Debt::HeldDraft(_) => "draft",
            Debt::Blocked(Reason::SendUnknown) | Debt::Unconfirmed => "send-unknown",
            Debt::Blocked(_) => "blocked",
            Debt::TaskToApprove | Debt::TaskInDoubt | Debt::TaskFailed => "task",
            Debt::Chat(_) => "chat",
            Debt::Waiting(_) => "waiting",
            Debt::Unanswered => "unanswered",
        }
    }

    fn rank(&self) -> Rank {
        match &self.debt {
            Debt::Item(question) if question.matter.is_urgent() => Rank::Urgent(question.matter, self.at),
            Debt::Waiting(_) | Debt::Unanswered => Rank::Unanswered(Reverse(self.at)),
            _ => Rank::Stuck(self.at),
        }
    }
}

#[derive(Debug, Default)]
pub struct Line {
    pub person: String,
    pub name: String,
    /// Their messages, oldest first.
    pub wants: Vec<String>,
    /// What went to them in the owner's name, oldest first.
    pub said: Vec<String>,
    pub owed: Vec<Owed>,
    /// Of the latest message or reply within the digest's period.
    pub latest: Option<Timestamp>,
}

impl Line {
    fn rank(&self) -> Rank {
        self.owed.iter().map(Owed::rank).min().unwrap_or(Rank::Told(Reverse(self.latest)))
    }

    pub fn is_urgent(&self) -> bool {
        matches!(self.rank(), Rank::Urgent(..))
    }

    /// A message that the owner was told of and chose to leave is not worth a push of its own.
    pub fn is_worth_a_push(&self) -> bool {
        self.latest.is_some() || self.owed.iter().any(|owed| !matches!(owed.debt, Debt::Unanswered))
    }
}

#[derive(Debug)]
pub struct Digest {
    pub since: Timestamp,
    /// The most urgent first.
    pub lines: Vec<Line>,
    /// The channels that are down, on which more may have come.
    pub unread_channels: Vec<String>,
}

impl Digest {
    pub fn new(since: Timestamp, mut lines: Vec<Line>, unread_channels: Vec<String>) -> Self {
        lines.retain(|line| line.latest.is_some() || !line.owed.is_empty());
        lines.iter_mut().for_each(|line| line.owed.sort_by_key(Owed::rank));
        lines.sort_by_key(Line::rank);
        Self { since, lines, unread_channels }
    }
}
