//! What the owner is told about. A notice holds ids and fixed words, never a name or a message.

use super::words::word_enum;

word_enum! {
    pub enum Notice {
        Held = "draft-held",
        Blocked = "turn-blocked",
        SendUnknown = "send-unknown",
        Urgent = "urgent-message",
        Escalated = "escalated",
        Unanswered = "read-but-unanswered",
        Delayed = "reply-delayed",
        TextInBox = "text-left-in-box",
        ChannelDown = "channel-down",
        /// A chat's messages could not be confirmed, or it could not be found.
        ChatConcern = "chat-needs-you",
        Knocked = "knock-unread",
        Proposal = "relationship-proposal",
        Contradiction = "memory-contradiction",
    }
}

word_enum! {
    /// Why a chat is not being read.
    pub enum Concern {
        Unconfirmed = "unconfirmed",
        Gap = "gap",
        Ambiguous = "ambiguous",
        Missing = "missing",
    }
}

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

    pub fn is_down(&self) -> bool {
        self.condition > Condition::Degraded
    }
}
