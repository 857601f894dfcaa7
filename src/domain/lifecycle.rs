//! The fixed words that say where a turn stands. `turn` has the rules.

use super::words::word_enum;

word_enum! {
    pub enum State {
        Queued = "queued",
        Classified = "classified",
        Loaded = "loaded",
        Drafted = "drafted",
        Gated = "gated",
        Sent = "sent",
        WrittenBack = "written-back",
        Closed = "closed",
        Blocked = "blocked",
    }
}

word_enum! {
    /// How a closed turn ended.
    pub enum Outcome {
        Answered = "answered",
        /// Recorded in read-only mode.
        Observed = "observed",
        Skipped = "skipped",
        AnsweredByOwner = "answered-by-owner",
        /// It came while the owner had taken over, and they did not answer it.
        LeftToOwner = "left-to-owner",
        Escalated = "escalated",
        /// It confirmed a task, whose result is its answer.
        Confirmed = "task-confirmed",
        /// It asked for a task, whose prompt follows the lookup.
        LookedUp = "task-looked-up",
        DryRun = "dry-run",
        Pasted = "pasted",
        Rejected = "rejected",
        /// The sender took back every message in it.
        Recalled = "recalled",
        /// The chat is no longer listed.
        Unlisted = "unlisted",
        Dismissed = "dismissed",
    }
}

word_enum! {
    /// Why a turn is blocked.
    pub enum Reason {
        MissingContext = "missing-context",
        Gate = "gate",
        Stale = "stale",
        AgentFailed = "agent-failed",
        CannotSend = "cannot-send",
        SendFailed = "send-failed",
        SendUnknown = "send-unknown",
        Internal = "internal-error",
    }
}

word_enum! {
    /// What an open turn is waiting for.
    pub enum Wait {
        Settle = "settle",
        Gap = "gap",
        Takeover = "takeover",
        Paused = "paused",
        Approval = "approval",
        Cap = "cap",
        QuietHours = "quiet-hours",
        OffDuty = "off-duty",
        Agent = "agent",
        ExternalDraft = "external-draft",
        Channel = "channel",
        /// A voice message or picture in it is downloading or being opened.
        Media = "media",
    }
}

impl Wait {
    /// Short waits keep a person's later turns behind them; long ones let them pass.
    pub fn is_brief(self) -> bool {
        matches!(self, Self::Settle | Self::Gap)
    }
}

word_enum! {
    /// Who did a step.
    pub enum Actor {
        Machine = "machine",
        /// An agent's or the owner's judgement.
        Manual = "manual",
        Unavailable = "unavailable",
    }
}
