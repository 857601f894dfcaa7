//! What the ledger records: ids and fixed words, never a message's text.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use super::follow_up::FollowUpStatus;
use super::health::Condition;
use super::ids::{FactId, FollowUpId, InstructionId, MessageId, ProposalId, QuestionId, TaskId, TurnId};
use super::intent::{Intent, Respect};
use super::lifecycle::{Outcome, Reason, Wait};
use super::media::Unopened;
use super::message::Kind;
use super::notice::ChatProblem;
use super::policy::{Mode, Relationship};
use super::question::{Matter, QuestionStatus};
use super::send::{Evidence, SendStatus};
use super::task::TaskState;

/// The variant's name is the row's `step`, and its fields are the row's `detail`.
#[derive(Debug, Clone, Serialize)]
#[serde(tag = "step", rename_all = "kebab-case")]
pub enum Entry {
    Queued {
        mode: Mode,
    },
    Received {
        message: MessageId,
        kind: Kind,
        intent: Intent,
        respect: Respect,
    },
    /// A voice message or a picture has been heard or seen.
    Opened {
        message: MessageId,
        intent: Intent,
    },
    Unopened {
        message: MessageId,
        why: Unopened,
    },
    Classified {
        intents: Vec<Intent>,
    },
    Loaded(Loading),
    AgentFailed {
        agent: String,
        why: String,
    },
    Reading {
        agent: String,
    },
    Drafted {
        by: String,
        characters: usize,
    },
    Refused {
        gates: BTreeMap<&'static str, String>,
    },
    Gated {
        gates: BTreeMap<&'static str, String>,
    },
    Held {
        why: String,
    },
    Approved,
    Waiting {
        r#for: Wait,
        until: Option<Timestamp>,
    },
    Obstacle {
        why: String,
    },
    Attempt {
        request_id: String,
    },
    ReadBack {
        outcome: SendStatus,
        signals: Evidence,
        #[serde(skip_serializing_if = "Option::is_none")]
        why: Option<String>,
    },
    Sent {
        #[serde(skip_serializing_if = "Option::is_none")]
        request_id: Option<String>,
    },
    FactRefused {
        why: &'static str,
    },
    WrittenBack {
        summary: &'static str,
        facts: Vec<FactId>,
    },
    Closed {
        outcome: Outcome,
        #[serde(flatten)]
        grounds: Option<Grounds>,
    },
    Blocked {
        reason: Reason,
        why: String,
    },
    #[serde(rename = "queued")]
    Retried,

    Channel {
        channel: String,
        condition: Condition,
    },
    Config {
        mode: Mode,
        listed: usize,
    },
    Takeover {
        message: MessageId,
        until: Option<Timestamp>,
    },
    /// An agent has read what the owner answered alone, up to this message.
    CaughtUp {
        agent: String,
        through: MessageId,
        facts: Vec<FactId>,
    },
    Unconfirmed {
        why: String,
    },
    Gap {
        why: String,
    },
    Ambiguous {
        why: String,
    },
    Missing {
        why: String,
    },
    ReadableAgain {
        why: String,
    },
    ReAnchored,
    Paused {
        person: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        until: Option<Timestamp>,
    },
    /// With no end, the owner is back.
    Away {
        until: Option<Timestamp>,
    },
    Resumed {
        person: Option<String>,
    },
    Corrected {
        person: String,
    },
    Instruction {
        instruction: InstructionId,
        person: Option<String>,
        stands: bool,
    },
    Forgotten {
        person: String,
    },
    /// What was stored under one id, or one of its chats, now has another.
    Moved {
        from: String,
        to: String,
    },
    Question {
        question: QuestionId,
        status: QuestionStatus,
        kind: Option<Matter>,
    },
    FollowUp {
        follow_up: FollowUpId,
        status: FollowUpStatus,
        at: Timestamp,
    },
    Phone {
        done: bool,
    },
    #[serde(rename = "proposal")]
    Proposed {
        proposal: ProposalId,
        person: String,
        to: Relationship,
        source: &'static str,
    },
    #[serde(rename = "proposal")]
    ProposalDecided {
        proposal: ProposalId,
        person: String,
        status: &'static str,
    },
    Task {
        task: TaskId,
        state: TaskState,
        #[serde(flatten)]
        grounds: Option<TaskStep>,
    },
}

impl Entry {
    pub fn of_problem(problem: ChatProblem, why: String) -> Self {
        match problem {
            ChatProblem::Unconfirmed => Self::Unconfirmed { why },
            ChatProblem::Gap => Self::Gap { why },
            ChatProblem::Ambiguous => Self::Ambiguous { why },
            ChatProblem::Missing => Self::Missing { why },
        }
    }
}

/// Why a turn is `loaded`.
#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
pub enum Loading {
    First { new: usize, history: usize, recalled: usize, facts: usize },
    Refused { redraft: u32 },
    Stale { stale: &'static str },
    Edited { edited: bool },
    Redone { redone: bool },
}

/// Why a turn closed, where its outcome does not say it all.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Grounds {
    Why(&'static str),
    /// This agent chose so.
    By(String),
    /// The owner's own answer.
    Message(MessageId),
    Target(&'static str),
    Send(SendStatus),
}

#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
pub enum TaskStep {
    Values { turn: TurnId, doubted: Vec<String> },
    Repeat { turn: TurnId, repeats: TaskId },
    Decision { turn: TurnId, message: MessageId },
    Held { held_by: MessageId },
    Refused { limit: &'static str },
    Approval { approved: bool },
    Verdict { by: &'static str },
    Run { executor: &'static str, run: u32 },
    Result { why: Option<String> },
}
