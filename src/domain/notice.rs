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
    pub enum ChatProblem {
        Unconfirmed = "unconfirmed",
        Gap = "gap",
        Ambiguous = "ambiguous",
        Missing = "missing",
    }
}
