//! Why the owner is alerted. An alert is stored as its cause, and `wording` makes the sentence.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use super::clock::Jump;
use super::digest::DigestOrder;
use super::health::Health;
use super::ids::{FactId, FollowUpId, MessageId, ProposalId, TaskId};
use super::intent::Intent;
use super::lifecycle::{Outcome, Reason};
use super::media::Unopened;
use super::notice::{ChatProblem, Notice, StoreFault};
use super::phone::PhoneAnswer;
use super::policy::{Mode, Relationship};
use super::question::Matter;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// `version` counts the turn's held drafts before this one.
    DraftHeld {
        hold: Hold,
        version: u32,
    },
    Blocked(Blockage),
    FailedAfterSending,
    Urgent {
        message: MessageId,
        intent: Intent,
    },
    Owed(Matter),
    StillOwed,
    /// The turn that was to carry the owner's answer closed without a reply.
    AnswerNotSent {
        outcome: Outcome,
    },
    /// With no `outcome`, the one before it had no answer.
    FollowUpNotSent {
        follow_up: FollowUpId,
        outcome: Option<Outcome>,
    },
    PartlyEscalated,
    /// Beside a task's confirmation or cancellation stood something that is for the owner.
    BesideDecision {
        why: String,
    },
    NamelessRequest,
    /// A voice message was not heard, or a picture not seen.
    Unopened(Unopened),
    /// The agent was not given all of the turn's messages.
    Abridged,
    AfterTakeover,
    MarkedRead {
        outcome: Outcome,
    },
    NothingForTheAgent,
    AnotherStore,
    OwnMessageFailed,
    CapReached,
    ReadOffDuty,
    AgentsDown {
        why: String,
    },
    LeftoverText,
    Channel {
        channel: String,
        health: Health,
    },
    Chat {
        channel: String,
        problem: ChatProblem,
        why: String,
    },
    OwnChat(super::own_chat::Trouble),
    UnreadTrigger {
        channel: String,
    },
    Proposal {
        proposal: ProposalId,
        to: Relationship,
    },
    /// The id has none of its former handles. `same_kind` unless it went from a person to a group, or back.
    IdReused {
        id: String,
        kept_as: String,
        same_kind: bool,
    },
    Contradiction {
        fact: FactId,
        others: Vec<FactId>,
    },
    ConfigRefused {
        why: String,
    },
    Knowledge(super::knowledge::Fault),
    /// `version` counts the task's confirmed values before these.
    TaskConfirmed {
        version: u32,
    },
    /// Words after its confirmation hold it, and it may be approved as this `version`.
    TaskHeld {
        version: u32,
    },
    /// Words about a task that is under way or handed over.
    TaskRemarkedOn,
    /// It was cancelled, since it is past this key of `[workflows.amount]`.
    TaskRefused {
        limit: String,
    },
    TaskClosedByHand {
        is_done: bool,
    },
    /// Someone asked in their own chat for what another has a task for.
    OthersTask {
        task: TaskId,
    },
    TaskExpired,
    TaskNotDone {
        task: TaskId,
        in_doubt: bool,
        why: Option<String>,
    },
    Store(StoreFault),
    UrgentUnstored {
        intent: Intent,
    },
    Restored,
    ClockJumped(Jump),
    Digest(DigestOrder),
    Answer(PhoneAnswer),
    /// Format 1 of the database kept only the sentence.
    Recorded {
        notice: Notice,
        sentence: String,
    },
}

impl Cause {
    pub fn notice(&self) -> Notice {
        match self {
            Self::DraftHeld { .. } => Notice::Held,
            Self::Blocked(blockage) if blockage.reason() == Reason::SendUnknown => Notice::SendUnknown,
            Self::Blocked(_) | Self::FailedAfterSending => Notice::Blocked,
            Self::Urgent { .. } => Notice::Urgent,
            Self::Owed(matter) if matter.is_urgent() => Notice::Urgent,
            Self::Owed(Matter::Question) => Notice::Question,
            Self::Owed(Matter::Promise) => Notice::Promise,
            Self::StillOwed | Self::AnswerNotSent { .. } => Notice::StillOwed,
            Self::FollowUpNotSent { .. } => Notice::FollowUp,
            Self::Owed(_) | Self::PartlyEscalated | Self::BesideDecision { .. } | Self::NamelessRequest => {
                Notice::Escalated
            }
            Self::AfterTakeover | Self::MarkedRead { .. } | Self::NothingForTheAgent => Notice::Unanswered,
            Self::OwnMessageFailed => Notice::Unanswered,
            Self::Abridged | Self::Unopened(_) => Notice::Escalated,
            Self::ReadOffDuty => Notice::Delayed,
            Self::CapReached | Self::AgentsDown { .. } => Notice::Delayed,
            Self::AnotherStore => Notice::AnotherStore,
            Self::LeftoverText => Notice::TextInBox,
            Self::Channel { health, .. } if health.is_logged_out() => Notice::LoggedOut,
            Self::Channel { .. } => Notice::ChannelDown,
            Self::Chat { .. } => Notice::ChatProblem,
            Self::OwnChat(trouble) => trouble.notice(),
            Self::UnreadTrigger { .. } => Notice::UnreadTrigger,
            Self::Proposal { .. } => Notice::Proposal,
            Self::IdReused { .. } => Notice::IdReused,
            Self::Contradiction { .. } => Notice::Contradiction,
            Self::ConfigRefused { .. } => Notice::Config,
            Self::Knowledge(_) => Notice::Knowledge,
            Self::TaskConfirmed { .. } => Notice::TaskApproval,
            Self::TaskHeld { .. } => Notice::TaskHeld,
            Self::TaskRemarkedOn => Notice::TaskManual,
            Self::TaskClosedByHand { is_done: true } => Notice::TaskDone,
            Self::TaskClosedByHand { .. } | Self::TaskRefused { .. } => Notice::TaskFailed,
            Self::OthersTask { .. } => Notice::Escalated,
            Self::TaskNotDone { in_doubt: true, .. } => Notice::TaskManual,
            Self::TaskNotDone { .. } | Self::TaskExpired => Notice::TaskFailed,
            Self::Store(_) => Notice::Store,
            Self::UrgentUnstored { intent: Intent::Money } => Notice::Escalated,
            Self::UrgentUnstored { .. } => Notice::Urgent,
            Self::Restored => Notice::Restored,
            Self::ClockJumped(_) => Notice::Clock,
            Self::Digest(order) => order.notice(),
            Self::Answer(_) => Notice::Answer,
            Self::Recorded { notice, .. } => *notice,
        }
    }

    /// What the owner owes because of it, if it is raised about a turn.
    pub fn matter(&self) -> Option<Matter> {
        match self {
            Self::Owed(matter) => Some(*matter),
            Self::Urgent { intent, .. } => Matter::of(*intent),
            Self::OthersTask { .. } => Some(Matter::Escalation),
            Self::Unopened(_) => Some(Matter::Unreadable),
            Self::PartlyEscalated | Self::BesideDecision { .. } | Self::NamelessRequest | Self::AfterTakeover => {
                Some(Matter::Escalation)
            }
            _ => None,
        }
    }

    /// The version that the owner is asked to approve, if they are.
    pub fn approval_of(&self) -> Option<u32> {
        match self {
            Self::DraftHeld { version, .. } | Self::TaskConfirmed { version } | Self::TaskHeld { version } => {
                Some(*version)
            }
            _ => None,
        }
    }

    /// Fixed words that, unlike the rest, may leave the machine.
    pub fn topic(&self) -> Option<String> {
        if let Self::Store(fault) = self {
            return Some(fault.to_string());
        }
        if let Self::OwnChat(_) = self {
            return Some("file-transfer".into());
        }
        let Self::Channel { channel, health } = self else { return None };
        Some(format!("{channel}: {}", health.condition))
    }
}

/// Why a draft waits for the owner's approval.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Hold {
    Objections(Vec<String>),
    Mode(Mode),
    OlderThan(SignedDuration),
    Breaker,
    /// Nobody wrote, and the person is not `proactive`.
    FollowUp,
}

/// Why a turn is blocked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Blockage {
    Missing(String),
    Objections(Vec<String>),
    Overtaken,
    UnrecordedReply,
    Restored,
    UnusableAnswers(String),
    RequestRefused(String),
    Obstacle(String),
    ChatKeptChanging,
    Refused(String),
    MarkedFailed,
    NotSeen,
    ChannelOff,
    Internal(String),
}

impl Blockage {
    pub fn is_final(&self) -> bool {
        matches!(self, Self::Refused(why) if why == super::exchange::AFTER_A_DAY)
    }

    pub fn reason(&self) -> Reason {
        match self {
            Self::Missing(_) => Reason::MissingContext,
            Self::Objections(_) => Reason::Gate,
            Self::Overtaken | Self::UnrecordedReply | Self::Restored => Reason::Stale,
            Self::UnusableAnswers(_) | Self::RequestRefused(_) => Reason::AgentFailed,
            Self::Obstacle(_) | Self::ChatKeptChanging => Reason::CannotSend,
            Self::Refused(_) | Self::MarkedFailed => Reason::SendFailed,
            Self::NotSeen | Self::ChannelOff => Reason::SendUnknown,
            Self::Internal(_) => Reason::Internal,
        }
    }
}
