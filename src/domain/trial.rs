//! What would become of an imagined message.

use jiff::Timestamp;

use super::answer::{Answer, Failure};
use super::context::Context;
use super::gates::{Gate, Verdict};
use super::intent::Intent;
use super::lifecycle::{Outcome, Wait};
use super::question::Question;

#[derive(Debug, Clone)]
pub struct Imagined {
    pub person: String,
    /// By default, the one last used.
    pub channel: Option<String>,
    /// In a group.
    pub sender: Option<String>,
    pub text: String,
}

/// One agent's part in a trial.
#[derive(Debug, Clone)]
pub struct Consultation {
    pub agent: String,
    /// As this agent got it.
    pub request: Context,
    /// `None` from an external agent, which cannot be called.
    pub result: Option<Result<Answer, Failure>>,
    /// The end of what its program wrote there.
    pub stderr: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Checked {
    pub draft: String,
    pub verdicts: Vec<(Gate, Verdict)>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Fate {
    /// In a group, and not for the agent.
    Ignored,
    Ends(Outcome),
    Waits(Wait, Option<Timestamp>),
    /// With why, here and below.
    Held(String),
    Blocked(String),
}

impl Fate {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Ignored => "ignored",
            Self::Ends(outcome) => outcome.word(),
            Self::Waits(..) => "waiting",
            Self::Held(_) => "held",
            Self::Blocked(_) => "blocked",
        }
    }
}

#[derive(Debug)]
pub struct Report {
    pub channel: String,
    pub intent: Option<Intent>,
    /// What keeps any message from the agent for now, such as a pause. The rest tells how it would go without that.
    pub obstacle: Option<Fate>,
    /// In the order in which they were asked.
    pub consultations: Vec<Consultation>,
    /// The gates refused all but the last.
    pub drafts: Vec<Checked>,
    pub fate: Fate,
    /// What the owner would be left with.
    pub item: Option<Question>,
    pub holding_line: Option<String>,
}

impl Report {
    /// Whether the owner has something to mend: an agent that fails, or a draft that a gate objects to.
    pub fn shows_a_fault(&self) -> bool {
        let verdicts = self.drafts.last().map_or(&[][..], |last| &last.verdicts);
        matches!(self.fate, Fate::Blocked(_) | Fate::Waits(Wait::Agent, _))
            || verdicts.iter().any(|(_, verdict)| *verdict != Verdict::Pass)
    }
}
