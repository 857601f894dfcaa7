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
        LoggedOut = "logged-out",
        Config = "config-refused",
        TaskApproval = "task-needs-approval",
        TaskFailed = "task-failed",
        TaskManual = "task-needs-you",
        /// What became of a command from the phone.
        Answer = "answer",
        Test = "test",
    }
}

impl Notice {
    pub fn headline(self) -> &'static str {
        match self {
            Self::Held => "A draft waits for your approval",
            Self::Blocked => "A reply is blocked",
            Self::SendUnknown => "A reply may or may not have been sent",
            Self::Urgent => "An urgent message came",
            Self::Escalated => "A message is for you to answer",
            Self::Unanswered => "A message was read and not answered",
            Self::Delayed => "A reply is delayed",
            Self::TextInBox => "A draft may be left in an input box",
            Self::ChannelDown => "A channel is not working properly",
            Self::ChatConcern => "A chat cannot be followed",
            Self::Knocked => "Someone wrote, and it cannot be read now",
            Self::Proposal => "A change of relationship is proposed",
            Self::Contradiction => "Two remembered facts disagree",
            Self::LoggedOut => "WeChat is logged out",
            Self::Config => "The edited config is not in use",
            Self::TaskApproval => "A task waits for your approval",
            Self::TaskFailed => "A task failed",
            Self::TaskManual => "A task needs a person",
            Self::Answer => "Your command",
            Self::Test => "This is a test of your alerts",
        }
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
