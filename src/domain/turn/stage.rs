//! How far a turn has come. Each stage carries what the steps before it produced.

use serde::{Deserialize, Serialize};

use crate::domain::answer::Answer;
use crate::domain::cause::Hold;
use crate::domain::context::Redraft;
use crate::domain::gates::Review;
use crate::domain::lifecycle::{Outcome, Reason, State};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Writer {
    Agent,
    /// Also stands for a draft that has been erased, since no agent may write in its place.
    #[default]
    Owner,
    /// A fixed line of the config, which tells the sender that the owner is to answer.
    Holding,
    /// The daemon's own words about a task.
    Workflow,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Draft {
    /// Unsigned.
    pub text: String,
    pub writer: Writer,
}

/// An approval is of one draft, and goes with it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Approval {
    #[default]
    NotAsked,
    Asked(Hold),
    Given,
    /// The owner wrote the draft in place of a held one.
    Edited,
}

/// A draft that the gates have let through. Only a [`Review`] makes one.
#[derive(Debug, Clone)]
pub struct Gated {
    pub(super) draft: Draft,
    pub(super) approval: Approval,
    /// Tries at sending it that certainly sent nothing.
    pub(super) obstacles: u32,
}

impl Gated {
    pub(super) fn after(review: &Review, draft: Draft, approval: Approval) -> Option<Self> {
        review.lets_through().then_some(Self { draft, approval, obstacles: 0 })
    }
}

/// The wait for an agent's draft.
#[derive(Debug, Clone, Default)]
pub struct Asking {
    /// The refused draft, and why it must be written again.
    pub redraft: Option<Redraft>,
    /// Rounds in a row in which no agent gave a usable answer.
    pub failures: u32,
    /// The revision that an external agent last loaded.
    pub shown: Option<u32>,
}

#[derive(Debug, Clone)]
pub enum Stage {
    /// A draft is `given` when no agent is to write one.
    Queued {
        given: Option<Draft>,
    },
    Classified {
        given: Option<Draft>,
    },
    Loaded(Asking),
    Drafted(Draft, Approval),
    Gated(Gated),
    /// An attempt is on disk that may have reached the other side.
    Attempted(Gated),
    Sent(Draft),
    WrittenBack(Draft),
    Blocked {
        reason: Reason,
        draft: Option<Draft>,
        attempted: bool,
    },
    Closed {
        outcome: Outcome,
        draft: Option<Draft>,
    },
}

/// A stage's data as it is stored. All of a turn's text is in here, so that erasing it erases all.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Products {
    pub notes: Option<Answer>,
    draft: Option<Draft>,
    approval: Approval,
    redraft: Option<Redraft>,
    failures: u32,
    shown: Option<u32>,
}

impl Stage {
    /// The word that commands and the ledger show.
    pub fn state(&self) -> State {
        match self {
            Self::Queued { .. } => State::Queued,
            Self::Classified { .. } => State::Classified,
            Self::Loaded(_) => State::Loaded,
            Self::Drafted(..) => State::Drafted,
            Self::Gated(_) | Self::Attempted(_) => State::Gated,
            Self::Sent(_) => State::Sent,
            Self::WrittenBack(_) => State::WrittenBack,
            Self::Blocked { .. } => State::Blocked,
            Self::Closed { .. } => State::Closed,
        }
    }

    pub fn draft(&self) -> Option<&Draft> {
        match self {
            Self::Loaded(_) => None,
            Self::Queued { given } | Self::Classified { given } => given.as_ref(),
            Self::Drafted(draft, _) | Self::Sent(draft) | Self::WrittenBack(draft) => Some(draft),
            Self::Gated(gated) | Self::Attempted(gated) => Some(&gated.draft),
            Self::Blocked { draft, .. } | Self::Closed { draft, .. } => draft.as_ref(),
        }
    }

    /// Failures in a row of what this stage waits for: the agent, or the send.
    pub fn failures(&self) -> u32 {
        match self {
            Self::Loaded(asking) => asking.failures,
            Self::Gated(gated) | Self::Attempted(gated) => gated.obstacles,
            _ => 0,
        }
    }

    /// `None` if there is nothing to keep.
    pub fn products(&self, notes: Option<Answer>) -> Option<Products> {
        let (draft, failures) = (self.draft().cloned(), self.failures());
        let products = Products { notes, draft, failures, ..Products::default() };
        match self {
            Self::Loaded(asking) => Some(Products { redraft: asking.redraft.clone(), shown: asking.shown, ..products }),
            Self::Drafted(_, approval)
            | Self::Gated(Gated { approval, .. })
            | Self::Attempted(Gated { approval, .. }) => Some(Products { approval: approval.clone(), ..products }),
            _ => (products.draft.is_some() || products.notes.is_some()).then_some(products),
        }
    }

    /// The stage that was stored. `None` if a closed turn has no outcome, or a blocked one no reason.
    pub fn restore(
        state: State,
        (outcome, reason): (Option<Outcome>, Option<Reason>),
        attempted: bool,
        Products { draft, approval, redraft, failures, shown, .. }: Products,
    ) -> Option<Self> {
        Some(match state {
            State::Queued => Self::Queued { given: draft },
            State::Classified => Self::Classified { given: draft },
            State::Loaded => Self::Loaded(Asking { redraft, failures, shown }),
            State::Drafted => Self::Drafted(draft.unwrap_or_default(), approval),
            State::Gated => {
                let gated = Gated { draft: draft.unwrap_or_default(), approval, obstacles: failures };
                if attempted { Self::Attempted(gated) } else { Self::Gated(gated) }
            }
            State::Sent => Self::Sent(draft.unwrap_or_default()),
            State::WrittenBack => Self::WrittenBack(draft.unwrap_or_default()),
            State::Blocked => Self::Blocked { reason: reason?, draft, attempted },
            State::Closed => Self::Closed { outcome: outcome?, draft },
        })
    }
}
