//! How a channel, or anything else that `doctor` checks, is doing.

use super::words::word_enum;

word_enum! {
    pub enum Condition {
        Ok = "ok",
        NotStarted = "not-started",
        /// Working, but by a slower or poorer route.
        Degraded = "degraded",
        NoPermission = "no-permission",
        NotRunning = "not-running",
        Minimised = "minimised",
        Protected = "protected-window",
        CannotSee = "cannot-see",
        Locked = "locked",
        LoggedOut = "logged-out",
        Unreadable = "unreadable",
        Disconnected = "disconnected",
        Failing = "failing",
    }
}

/// How a channel is doing.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize, thiserror::Error)]
#[error("{detail}")]
pub struct Health {
    pub condition: Condition,
    /// The cause and its remedy.
    pub detail: String,
}

impl Health {
    pub fn new(condition: Condition, detail: impl Into<String>) -> Self {
        Self { condition, detail: detail.into() }
    }

    pub fn ok() -> Self {
        Self::new(Condition::Ok, "")
    }

    pub fn failing(cause: impl std::fmt::Display) -> Self {
        Self::new(Condition::Failing, format!("{cause:#}"))
    }

    pub fn is_logged_out(&self) -> bool {
        self.condition == Condition::LoggedOut
    }

    pub fn is_down(&self) -> bool {
        self.condition > Condition::Degraded
    }
}

/// One finding of `doctor`.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Check {
    pub check: String,
    #[serde(flatten)]
    pub health: Health,
}

impl Check {
    /// `outcome` says what was found, or the fault and its remedy.
    pub fn new(check: &str, outcome: Result<impl Into<String>, Health>) -> Self {
        let health = outcome.map_or_else(|fault| fault, |found| Health::new(Condition::Ok, found));
        Self { check: check.to_owned(), health }
    }
}
