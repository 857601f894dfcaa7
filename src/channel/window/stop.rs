//! The ways in which work on the window ends early.

use std::borrow::Cow;

use crate::desktop::Fault;
use crate::domain::health::{Condition, Health};
use crate::domain::names::Ambiguity;
use crate::domain::notice::ChatProblem;

/// Why a sequence of actions ended early.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    #[error("the owner is using the desktop")]
    OwnerBusy,
    #[error("{0}")]
    Disturbed(Cow<'static, str>),
    #[error(transparent)]
    Down(#[from] Health),
    #[error("{1}")]
    Doubt(ChatProblem, String),
    /// One chat could not be read this time. It becomes that problem only if it lasts.
    #[error("{1}")]
    Unread(ChatProblem, &'static str),
}

impl Stop {
    pub fn disturbed(why: impl Into<Cow<'static, str>>) -> Self {
        Self::Disturbed(why.into())
    }

    pub fn offline(app: &str) -> Health {
        Health::new(Condition::Disconnected, format!("{app} shows that it is not connected"))
    }

    /// The reader has failed on a frame.
    pub fn cannot_see(error: anyhow::Error) -> Self {
        Health::new(Condition::CannotSee, format!("{error:#}")).into()
    }

    pub fn covered() -> Self {
        Self::Unread(ChatProblem::Gap, "a menu or drawer lies over its messages; close it")
    }
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        let condition =
            if matches!(fault, Fault::NoPermission(_)) { Condition::NoPermission } else { Condition::CannotSee };
        Health::new(condition, fault.to_string()).into()
    }
}

impl From<Ambiguity> for Stop {
    fn from(ambiguity: Ambiguity) -> Self {
        Self::Doubt(ChatProblem::Ambiguous, ambiguity.to_string())
    }
}

pub type Result<T> = std::result::Result<T, Stop>;
