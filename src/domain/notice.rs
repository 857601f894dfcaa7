//! What the owner is told about. A notice holds ids and fixed words, never a name or a message.

use super::words::word_enum;

word_enum! {
    pub enum Notice {
        Held = "draft-held",
        Blocked = "turn-blocked",
        SendUnknown = "send-unknown",
        Urgent = "urgent-message",
        Escalated = "escalated",
        Question = "question",
        Promise = "promise",
        StillOwed = "still-owed",
        FollowUp = "follow-up-not-sent",
        Unanswered = "read-but-unanswered",
        Delayed = "reply-delayed",
        TextInBox = "text-left-in-box",
        ChannelDown = "channel-down",
        /// A chat's messages could not be confirmed, or it could not be found.
        ChatProblem = "chat-needs-you",
        UnreadTrigger = "knock-unread",
        Proposal = "relationship-proposal",
        IdReused = "id-reused",
        Contradiction = "memory-contradiction",
        LoggedOut = "logged-out",
        AnotherStore = "database-replaced",
        Config = "config-refused",
        Knowledge = "knowledge-unusable",
        TaskApproval = "task-needs-approval",
        TaskHeld = "task-held",
        TaskDone = "task-done",
        TaskFailed = "task-failed",
        TaskManual = "task-needs-you",
        Store = "storage-failing",
        Restored = "restored",
        Clock = "clock-jumped",
        Digest = "digest",
        /// What became of a command from the phone.
        Answer = "answer",
        Test = "test",
    }
}

word_enum! {
    /// Why the store cannot be written.
    pub enum StoreFault {
        DiskFull = "disk-full",
        Locked = "locked",
        Unwritable = "unwritable",
        Gone = "data-folder-gone",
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
