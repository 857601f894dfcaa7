//! What the owner can ask for from the phone. A person is given by their id.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::domain::teaching::Lesson;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PhoneCommand {
    Decide {
        code: String,
        decision: Decision,
    },
    /// `ok` or `no`, and several codes.
    DecideSeveral {
        codes: Vec<String>,
        decision: Decision,
    },
    Pause {
        person: Option<String>,
        until: Option<Timestamp>,
    },
    Resume(Option<String>),
    Status,
    Questions,
    Drafts,
    Help,
    Digest {
        since: Option<Timestamp>,
    },
    Tell {
        person: String,
        text: String,
    },
    Remind {
        person: String,
        at: Timestamp,
        about: String,
    },
    Remember {
        audience: crate::domain::knowledge::audience::Audience,
        text: String,
    },
    TakeBackNote,
    /// What stands where `/remember` has its audience.
    UnknownAudience(String),
    FollowUps,
    Instructions,
    /// What the owner said of drafts.
    Remarks,
    Teach(Lesson),
    CancelFollowUp(crate::domain::ids::FollowUpId),
    Away(String),
    Back,
    /// From a button that needs the owner's words.
    AskForWords(crate::domain::remote::Prompt),
    /// It was meant as a command, and is none.
    NearMiss(Usage),
    /// The name fits these people, who are none or several.
    UnclearName(Vec<String>),
}

/// The owner's word on what a code stands for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Decision {
    Ok,
    /// With a reason, or empty.
    No(String),
    Edit(String),
    Redo(String),
    Done,
    Answer(String),
}

/// Which commands the owner is shown how to write.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Usage {
    All,
    Codes,
    Draft,
    BlockedDraft,
    Question,
    Task,
    Pause,
    Looking,
    Tell,
    Remind,
    Remember,
    Teach,
    Away,
}

impl PhoneCommand {
    /// Such a command can do no harm by coming late.
    pub fn stops_something(&self) -> bool {
        matches!(
            self,
            Self::Pause { .. }
                | Self::Decide { decision: Decision::No(_), .. }
                | Self::DecideSeveral { decision: Decision::No(_), .. }
        )
    }

    pub fn is_understood(&self) -> bool {
        !matches!(self, Self::NearMiss(_) | Self::UnclearName(_) | Self::UnknownAudience(_))
    }
}
