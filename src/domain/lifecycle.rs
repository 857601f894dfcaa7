//! The states of a turn, and the one function that moves it between them.

use super::context::Context;
use super::gates::Review;
use super::send::Evidence;
use super::signature::Draft;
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
        Agent = "agent",
        ExternalDraft = "external-draft",
        Channel = "channel",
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

/// A step, with the product that entitles a turn to take it.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    Classify,
    Load(&'a Context),
    Draft(&'a Draft),
    Gate(&'a Review),
    /// The draft is stale or must be written again.
    Redraft,
    Confirm(&'a Evidence),
    WriteBack,
    Close(Outcome),
    Block(Reason),
    /// The owner gives a blocked turn another go.
    Retry,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Standing {
    pub state: State,
    /// An attempt is on disk that may have reached the other side.
    pub attempted: bool,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a turn that is {from}{} cannot be {step}", if *.attempted { ", with a send attempted," } else { "" })]
pub struct Refusal {
    from: State,
    attempted: bool,
    step: &'static str,
}

pub fn advance(Standing { state, attempted }: Standing, step: Step) -> Result<State, Refusal> {
    use State::*;
    let (allowed, next, name) = match step {
        Step::Classify => (state == Queued, Classified, "classified"),
        Step::Load(context) => (state == Classified && context.missing().is_none(), Loaded, "loaded"),
        Step::Draft(draft) => (state == Loaded && draft.is_signed(), Drafted, "drafted"),
        Step::Gate(review) => (state == Drafted && review.lets_through(), Gated, "gated"),
        Step::Redraft => (matches!(state, Loaded | Drafted | Gated) && !attempted, Loaded, "redrafted"),
        Step::Confirm(evidence) => {
            (matches!(state, Gated | Blocked) && attempted && !evidence.is_empty(), Sent, "sent")
        }
        Step::WriteBack => (state == Sent, WrittenBack, "written back"),
        Step::Close(Outcome::Answered) => (state == WrittenBack, Closed, "closed as answered"),
        Step::Close(_) => (state != Closed && !attempted, Closed, "closed"),
        Step::Block(_) => (state != Closed, Blocked, "blocked"),
        Step::Retry => (state == Blocked && !attempted, Queued, "retried"),
    };
    if allowed { Ok(next) } else { Err(Refusal { from: state, attempted, step: name }) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::context::tests::context;
    use crate::domain::gates::tests::review_of;
    use crate::domain::signature::tests::draft;

    fn states_allowing(step: Step, attempted: bool) -> Vec<State> {
        State::ALL
            .iter()
            .copied()
            .filter(|state| advance(Standing { state: *state, attempted }, step).is_ok())
            .collect()
    }

    #[test]
    fn no_step_can_be_skipped() {
        let evidence = Evidence::from([("bubble".to_owned(), true.into())]);
        assert_eq!(states_allowing(Step::Classify, false), [State::Queued]);
        assert_eq!(states_allowing(Step::Load(&context()), false), [State::Classified]);
        assert_eq!(states_allowing(Step::Draft(&draft("好")), false), [State::Loaded]);
        assert_eq!(states_allowing(Step::Gate(&review_of("收到")), false), [State::Drafted]);
        assert_eq!(states_allowing(Step::Confirm(&evidence), false), []);
        assert_eq!(states_allowing(Step::Confirm(&evidence), true), [State::Gated, State::Blocked]);
        assert_eq!(states_allowing(Step::WriteBack, true), [State::Sent]);
        assert_eq!(states_allowing(Step::Close(Outcome::Answered), true), [State::WrittenBack]);
    }

    #[test]
    fn a_step_needs_its_product() {
        assert_eq!(states_allowing(Step::Load(&Context { summary: String::new(), ..context() }), false), []);
        assert_eq!(states_allowing(Step::Gate(&review_of("")), false), []);
        assert_eq!(states_allowing(Step::Confirm(&Evidence::new()), true), []);
    }

    #[test]
    fn an_attempted_turn_never_goes_back_or_closes_quietly() {
        for step in [Step::Redraft, Step::Retry, Step::Close(Outcome::Skipped)] {
            assert_eq!(states_allowing(step, true), []);
        }
    }
}
