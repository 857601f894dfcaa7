//! The owner's commands and their responses, as they cross the control socket. Beside the config, a
//! command is the only way to change what the daemon does.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::domain::answer::Answer;
use crate::domain::context::{Context, Entry};
use crate::domain::diagnosis::Findings;
use crate::domain::follow_up::Plan;
use crate::domain::ids::{FactId, FollowUpId, ProposalId, QuestionId, TaskId, TurnId};
use crate::domain::teaching::{Instruction, Lesson};
use crate::domain::turn::Resolution;
use crate::views::questions::{FollowUpLine, QuestionLine};
use crate::views::replies::{Absent, Corrected, Decided, Forgotten, Paused, Reanchored};
use crate::views::search::SearchResults;
use crate::views::tasks::TaskStatus;
use crate::views::turns::TurnStatus;

/// A `version` counts the held drafts before the one that is meant, so that none is decided unseen.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "kebab-case")]
pub enum Command {
    Pause { person: Option<String> },
    PauseUntil { person: Option<String>, until: Timestamp },
    Resume { person: Option<String> },
    Away { text: String, until: Option<Timestamp> },
    Back,
    Approve { turn: TurnId, version: u32 },
    Edit { turn: TurnId, version: u32, text: String },
    Redo { turn: TurnId, version: u32, text: String },
    Reject { turn: TurnId, version: u32, reason: Option<String> },
    Teach { lesson: Lesson },
    Resolve { turn: TurnId, resolution: Resolution },
    Reanchor { person: String },
    Send { person: String, channel: Option<String>, text: String, request_id: Option<String> },
    Answer { question: QuestionId, text: String },
    Dismiss { question: QuestionId },
    Remind { person: String, channel: Option<String>, plan: Plan },
    CancelFollowUp { follow_up: FollowUpId },
    Load { turn: TurnId },
    HandIn { turn: TurnId, answer: Box<Answer> },
    History { person: String, limit: usize },
    Search { turn: TurnId, text: String, limit: usize },
    Task { task: TaskId, verdict: Verdict },
    ResolveTask { task: TaskId, verdict: Verdict, note: String },
    Correct { person: String, correction: Correction },
    Forget { person: String },
    Decide { proposal: ProposalId, signature: Option<String> },
}

/// The owner's word on a task.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Approve { version: u32 },
    Cancel,
    Executed,
    Failed,
    Retry,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Correction {
    pub add_facts: Vec<String>,
    pub remove_facts: Vec<FactId>,
    pub confirm_facts: Vec<FactId>,
    pub summary: Option<String>,
    /// An id that is no longer listed, and was this same person or group.
    pub same_as: Option<String>,
    /// The other person, and what this one is to them; `None` removes the relation.
    pub relations: Vec<(String, Option<String>)>,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Response {
    Turn(TurnStatus),
    Task(TaskStatus),
    Question(QuestionLine),
    FollowUp(FollowUpLine),
    Paused(Paused),
    Absent(Absent),
    Reanchored(Reanchored),
    Corrected(Corrected),
    Instruction(Instruction),
    Forgotten(Forgotten),
    Decided(Decided),
    Context(Box<Context>),
    History(Vec<Entry>),
    Search(SearchResults),
    Findings(Findings),
}
