//! The turn itself, and the steps that any stage may take: waiting, blocking and closing.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::stage::{Approval, Gated, Stage, Writer};
use crate::domain::answer::Answer;
use crate::domain::cause::{Blockage, Cause, Hold};
use crate::domain::ids::{AttemptId, ChatId, FollowUpId, MessageId, TaskId, TurnId};
use crate::domain::knowledge::index::Print;
use crate::domain::ledger::{Entry, Grounds};
use crate::domain::lifecycle::{Actor, Outcome, Reason, State, Wait};
use crate::domain::message::Address;
use crate::domain::policy::Mode;
use crate::domain::task::Asked;

#[derive(Debug, Clone)]
pub struct Turn {
    pub id: TurnId,
    pub chat: ChatId,
    pub address: Address,
    pub party: String,
    pub sender: Option<String>,
    /// The lowest that its chat has had since it began.
    pub mode: Mode,
    /// Of a turn that the owner or a workflow started.
    pub request_id: Option<String>,
    pub created_at: Timestamp,
    pub stage: Stage,
    /// The agent's answer without its text: its reading, and what to remember once the reply has gone.
    pub notes: Option<Answer>,
    pub waiting: Option<Waiting>,
    pub progress: Progress,
    /// What has happened since it was last committed.
    pub journal: Vec<Happening>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Waiting {
    pub reason: Wait,
    pub until: Option<Timestamp>,
}

/// Why the daemon began a turn that answers no message. The store links the first two to their question.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Errand {
    Holding,
    Answer,
    FollowUp(FollowUpId),
}

/// What a turn keeps from stage to stage. It holds no text.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// Its messages have had their effect on a task, so a later one starts a turn of its own.
    pub accepts_no_more: bool,
    pub errand: Option<Errand>,
    /// The task whose values the draft may quote.
    pub task: Option<TaskId>,
    /// All that it tells of, of which `task` is the first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tasks: Vec<TaskId>,
    /// Its reply is more than one task's prompt, so it goes even if that task moves on.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub says_more: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asked: Option<Asked>,
    /// Recognises a repeated request after its text has been erased.
    pub request_digest: Option<String>,
    /// Reading its messages took away the chat's unread mark.
    pub marked_read: bool,
    /// Goes up whenever the turn's messages change, which outdates any draft under way.
    pub revision: u32,
    /// The latest attempt to this party when the context was loaded.
    pub after_attempt: Option<AttemptId>,
    /// The owner has asked for its draft to be written again, and nobody has written since.
    pub redone: bool,
    pub held_drafts: u32,
    pub refused_drafts: u32,
    pub stale_drafts: u32,
    pub unusable_answers: u32,
    /// The agents whose providers have refused this turn for good.
    pub refused_by: Vec<String>,
    /// The latest answer came from a `rules` agent, so the owner wrote its words.
    pub by_rules: bool,
    /// The passages of notes that its drafts and readings resemble.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub drew_on: BTreeSet<Print>,
    /// While it is open: the older messages that the search for its latest context found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recalled: Option<Vec<MessageId>>,
    /// How often the chat turned out to have moved on just before the send.
    pub overtaken_sends: u32,
}

impl Progress {
    pub fn tell_of(&mut self, tasks: Vec<TaskId>) {
        (self.task, self.says_more, self.tasks) = (tasks.first().copied(), tasks.len() > 1, tasks);
    }
}

#[derive(Debug, Clone)]
pub enum Happening {
    /// Something changed that has no ledger row.
    Changed,
    Step(Actor, Entry),
    /// The owner is told, once for each key.
    Alert {
        key: String,
        cause: Cause,
    },
    /// A ledger row and an alert.
    Held {
        hold: Hold,
        version: u32,
    },
    /// A ledger row and an alert.
    Blocked(Blockage),
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("a turn that is {state}{} cannot be {step}", if *.attempted { ", with a send attempted," } else { "" })]
    Step { state: State, attempted: bool, step: &'static str },
    #[error("turn {0} is {1} and has no draft waiting for approval")]
    NotHeld(TurnId, State),
    #[error(
        "the draft of turn {0} has been rewritten, as happens when they write again; `drafts` shows any new one under a new id"
    )]
    Rewritten(TurnId),
    #[error("the gates refuse that text: {}", .0.join("; "))]
    Gates(Vec<String>),
    #[error("no agent wrote the draft of turn {0}; change it with `edit`")]
    NotTheAgents(TurnId),
    #[error("turn {0} is {1}, not blocked")]
    NotBlocked(TurnId, State),
    #[error("the reply of turn {0} may have gone out; look at the chat, then say --sent or --not-sent")]
    MayHaveGone(TurnId),
    #[error("turn {0} has no unknown send; say --retry or --dismiss")]
    NoUnknownSend(TurnId),
    #[error("the text of turn {0} has been erased; say --dismiss")]
    Erased(TurnId),
    #[error("turn {0} is {1} and is not waiting for an external draft")]
    NotExternal(TurnId, State),
    #[error("load the context of turn {0} first: it is new or has changed")]
    NotShown(TurnId),
}

impl Turn {
    pub fn state(&self) -> State {
        self.stage.state()
    }

    pub fn is_open(&self) -> bool {
        !matches!(self.stage, Stage::Closed { .. } | Stage::Blocked { .. })
    }

    /// Whether its messages have yet to have their effect on tasks.
    pub fn is_undecided(&self) -> bool {
        self.is_open() && self.answers_messages() && self.stage.draft().is_none()
    }

    /// Whether its reply may have gone out.
    pub fn is_attempted(&self) -> bool {
        matches!(
            self.stage,
            Stage::Attempted(_)
                | Stage::Sent(_)
                | Stage::WrittenBack(_)
                | Stage::Blocked { attempted: true, .. }
                | Stage::Closed { outcome: Outcome::Answered, .. }
        )
    }

    pub fn outcome(&self) -> Option<Outcome> {
        if let Stage::Closed { outcome, .. } = self.stage { Some(outcome) } else { None }
    }

    pub fn reason(&self) -> Option<Reason> {
        if let Stage::Blocked { reason, .. } = self.stage { Some(reason) } else { None }
    }

    pub fn waits_for(&self) -> Option<Wait> {
        self.waiting.map(|waiting| waiting.reason)
    }

    pub fn waits_until(&self) -> Option<Timestamp> {
        self.waiting?.until
    }

    pub fn writer(&self) -> Option<Writer> {
        self.stage.draft().map(|draft| draft.writer)
    }

    pub fn draft_text(&self) -> &str {
        self.stage.draft().map_or("", |draft| &draft.text)
    }

    /// Why its draft waits for the owner, if it does. A dry run sends nothing, so it asks nobody.
    pub fn hold(&self) -> Option<&Hold> {
        match &self.stage {
            Stage::Gated(Gated { approval: Approval::Asked(hold), .. }) if self.mode != Mode::DryRun => Some(hold),
            _ => None,
        }
    }

    /// Counts the held drafts before the latest, so that none is approved unseen.
    pub fn version(&self) -> u32 {
        self.progress.held_drafts.saturating_sub(1)
    }

    pub fn note(&mut self, actor: Actor, entry: Entry) {
        self.journal.push(Happening::Step(actor, entry));
    }

    pub fn alert(&mut self, key: impl ToString, cause: Cause) {
        self.journal.push(Happening::Alert { key: key.to_string(), cause });
    }

    pub(super) fn changed(&mut self) {
        self.journal.push(Happening::Changed);
    }

    pub(super) fn refusal(&self, step: &'static str) -> Refusal {
        Refusal::Step { state: self.state(), attempted: self.is_attempted(), step }
    }

    /// A step ends whatever the turn waited for, and a step back drops the agent's notes with its draft.
    pub(super) fn enter(&mut self, stage: Stage, actor: Actor, entry: Entry) {
        self.notes.take_if(|_| matches!(stage, Stage::Queued { .. } | Stage::Loaded(_)));
        (self.stage, self.waiting) = (stage, None);
        self.note(actor, entry);
    }

    /// Gives whether that is news.
    pub fn wait(&mut self, reason: Wait, until: Option<Timestamp>) -> bool {
        let (same_reason, stored) = (self.waits_for() == Some(reason), Timestamp::as_millisecond);
        if same_reason && self.waits_until().map(stored) == until.map(stored) {
            return false;
        }
        self.waiting = Some(Waiting { reason, until });
        if same_reason || reason == Wait::Settle {
            self.changed();
        } else {
            self.note(Actor::Machine, Entry::Waiting { r#for: reason, until });
        }
        true
    }

    pub fn block(&mut self, blockage: Blockage) -> Result<(), Refusal> {
        if self.outcome().is_some() {
            return Err(self.refusal("blocked"));
        }
        let (draft, attempted) = (self.stage.draft().cloned(), self.is_attempted());
        (self.stage, self.waiting) = (Stage::Blocked { reason: blockage.reason(), draft, attempted }, None);
        self.journal.push(Happening::Blocked(blockage));
        Ok(())
    }

    /// Once a send is attempted, the only way to close is as `answered`, after the write-back.
    pub fn close(&mut self, outcome: Outcome, actor: Actor, grounds: Option<Grounds>) -> Result<(), Refusal> {
        let allowed = match outcome {
            Outcome::Answered => matches!(self.stage, Stage::WrittenBack(_)),
            _ => self.outcome().is_none() && !self.is_attempted(),
        };
        if !allowed {
            return Err(self.refusal("closed"));
        }
        let draft = self.stage.draft().cloned();
        self.progress.recalled = None;
        self.enter(Stage::Closed { outcome, draft }, actor, Entry::Closed { outcome, grounds });
        match outcome {
            Outcome::LeftToOwner => self.alert("", Cause::AfterTakeover),
            Outcome::Observed | Outcome::Skipped | Outcome::DryRun | Outcome::Unlisted | Outcome::Pasted
                if self.progress.marked_read =>
            {
                self.alert("", Cause::MarkedRead { outcome })
            }
            _ => {}
        }
        Ok(())
    }
}
