//! What became of a command. It is stored, so it holds ids and fixed words, never a name or a message.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::command::Usage;
use crate::domain::health::Condition;
use crate::domain::ids::{FollowUpId, InstructionId, QuestionId, TaskId, TurnId};
use crate::domain::notice::ChatProblem;
use crate::domain::policy::Mode;
use crate::domain::question::QuestionStatus;
use crate::domain::task::TaskState;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PhoneAnswer {
    Status(Brief),
    Questions,
    Drafts,
    FollowUps,
    Help,
    /// Only the bot asks so.
    Prompt(crate::domain::remote::Prompt),
    Paused,
    PausedUntil {
        person: Option<String>,
        until: Timestamp,
    },
    Resumed,
    /// Everyone but these.
    ResumedBut(Vec<String>),
    PausedFor(String),
    StillPaused,
    Approved(TurnId),
    Edited(TurnId),
    Rejected(TurnId),
    Redoing(TurnId),
    TaskApproved(TaskId),
    TaskCancelled(TaskId),
    /// One for each code, in their order.
    Several(Vec<PhoneAnswer>),
    Answered {
        person: String,
        paused: bool,
    },
    Dismissed(QuestionId),
    Told {
        person: String,
        paused: bool,
        /// How many open items of theirs it may close.
        #[serde(default)]
        closes: usize,
    },
    FollowUpSet {
        follow_up: FollowUpId,
        person: String,
        at: Timestamp,
    },
    FollowUpCancelled(FollowUpId),
    /// `people` are all whom the audience takes in today, and `source` is the note's file.
    Remembered {
        audience: crate::domain::knowledge::audience::Audience,
        people: Vec<String>,
        source: String,
    },
    /// With its file.
    NoteTakenBack(String),
    NoNoteToTakeBack,
    UnknownAudience(String),
    NoFolderOfNotes,
    Teaching(Teaching),
    /// `by_default` if the text gave no end.
    Away {
        until: Timestamp,
        by_default: bool,
    },
    Back,
    TooOld,
    /// It came late, and the owner has said otherwise since.
    Undone,
    /// A timed pause came after its end.
    AlreadyOver,
    Usage(Usage),
    UnclearName(Vec<String>),
    NoSuchCode,
    CodeUsed,
    WroteAgain(TurnId),
    Rewritten(TurnId),
    DraftGone(TurnId),
    NotTheAgents,
    QuestionClosed(QuestionStatus),
    QuestionGrew,
    NoSuchFollowUp,
    TaskMovedOn(TaskId),
    TaskNotEditable,
    GatesRefuse(Vec<String>),
    ReadOnly(String),
    TooLong(usize),
    TimePassed,
    /// With the error that the command line would give.
    Refused(String),
}

impl PhoneAnswer {
    pub fn is_done(&self) -> bool {
        use PhoneAnswer::*;
        if let Several(answers) = self {
            return answers.iter().any(Self::is_done);
        }
        let lists = matches!(self, Status(_) | Questions | Drafts | FollowUps | Help | Prompt(_));
        let pauses = matches!(self, Paused | PausedUntil { .. } | PausedFor(_) | Resumed | ResumedBut(_) | StillPaused);
        let decides =
            matches!(self, Approved(_) | Edited(_) | Rejected(_) | Redoing(_) | TaskApproved(_) | TaskCancelled(_));
        let settles =
            matches!(self, Answered { .. } | Dismissed(_) | Told { .. } | FollowUpSet { .. } | FollowUpCancelled(_));
        lists
            || pauses
            || decides
            || settles
            || matches!(self, Away { .. } | Back | Remembered { .. } | NoteTakenBack(_) | Teaching(_))
    }
}

/// What became of a command about standing instructions.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Teaching {
    Instructions,
    Remarks,
    /// With no id, the config has it already. With no person, it is for everyone.
    Added {
        id: Option<InstructionId>,
        person: Option<String>,
    },
    Removed(InstructionId),
}

/// The status, for a phone's screen.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Brief {
    pub mode: Mode,
    pub paused: bool,
    pub paused_people: Vec<String>,
    /// When the timed pauses end. No person stands for everyone.
    #[serde(default)]
    pub pause_ends: Vec<(Option<String>, Timestamp)>,
    pub away_until: Option<Timestamp>,
    pub channels: Vec<(String, Condition)>,
    pub pending: Vec<Pending>,
}

/// Something that waits for the owner.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pending {
    Question(QuestionId),
    /// `standing` is the word for its reason, its wait or its state.
    Turn {
        turn: TurnId,
        person: String,
        standing: String,
    },
    Chat {
        person: String,
        channel: String,
        problem: ChatProblem,
    },
    Task {
        task: TaskId,
        state: TaskState,
    },
}
