//! The owner's word on a held draft or a blocked turn, and what voids a draft that they have been shown.

use serde::{Deserialize, Serialize};

use super::model::{Progress, Refusal, Turn};
use super::stage::{Approval, Asking, Draft, Gated, Stage, Writer};
use crate::domain::context::Redraft;
use crate::domain::courtesy::is_only_courtesy;
use crate::domain::gates::Review;
use crate::domain::ledger::{Entry, Grounds, Loading};
use crate::domain::lifecycle::{Actor, Outcome, Reason};
use crate::domain::message::Message;
use crate::domain::send::SendStatus;

/// Why a draft is stale, in the ledger.
pub const NEW_MESSAGE: &str = "a new message came";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Resolution {
    Sent,
    NotSent,
    Retry,
    Dismiss,
}

impl Turn {
    /// The owner decides only the version that they were shown.
    pub fn check_held(&self, version: u32) -> Result<&Gated, Refusal> {
        match &self.stage {
            Stage::Gated(gated @ Gated { approval: Approval::Asked(_) | Approval::Given, .. }) => {
                if version == self.version() { Ok(gated) } else { Err(Refusal::Rewritten(self.id)) }
            }
            Stage::Loaded(_) if self.progress.held_drafts > 0 => Err(Refusal::Rewritten(self.id)),
            _ => Err(Refusal::NotHeld(self.id, self.state())),
        }
    }

    /// Its text is what stopped it, or other text may get through, so the owner may replace it.
    pub fn has_a_blocked_draft(&self) -> bool {
        let reason = self.reason().filter(|_| !self.is_attempted() && !self.draft_text().is_empty());
        matches!(reason, Some(Reason::Gate | Reason::CannotSend | Reason::SendFailed))
    }

    pub fn has_a_draft_to_decide(&self) -> bool {
        self.hold().is_some() || self.has_a_blocked_draft()
    }

    /// A blocked draft comes after every held one.
    pub fn draft_version(&self) -> u32 {
        if self.has_a_blocked_draft() { self.progress.held_drafts } else { self.version() }
    }

    fn check_held_or_blocked(&self, version: u32) -> Result<(), Refusal> {
        match self.has_a_blocked_draft() {
            true if version == self.draft_version() => Ok(()),
            true => Err(Refusal::Rewritten(self.id)),
            false => self.check_held(version).map(drop),
        }
    }

    /// The owner has been asked about its draft, or has decided it.
    pub(super) fn is_with_the_owner(&self) -> bool {
        match &self.stage {
            Stage::Drafted(_, approval) | Stage::Gated(Gated { approval, .. }) => *approval != Approval::NotAsked,
            _ => false,
        }
    }

    /// A bare "thx" leaves such a draft, and its code, as they are.
    pub fn take_new_message(&mut self, message: &Message) -> Result<(), Refusal> {
        if self.is_with_the_owner() && is_only_courtesy(message) {
            return Ok(());
        }
        self.progress.redone = false;
        self.outdate(NEW_MESSAGE)
    }

    /// The agent writes again, with a fresh allowance of refusals.
    pub fn redo(&mut self, version: u32, instruction: &str) -> Result<(), Refusal> {
        self.check_held_or_blocked(version)?;
        if !self.is_for_an_agent() {
            return Err(Refusal::NotTheAgents(self.id));
        }
        let reason = match instruction {
            "" => "the owner wants it written differently".to_owned(),
            _ => format!("the owner says: {instruction}"),
        };
        let redraft = Some(Redraft { draft: self.draft_text().to_owned(), reasons: vec![reason] });
        // The next draft must not have a blocked one's id.
        let held_drafts = self.draft_version() + 1;
        self.progress = Progress { redone: true, held_drafts, ..self.fresh_progress() };
        let entry = Entry::Loaded(Loading::Redone { redone: true });
        self.enter(Stage::Loaded(Asking { redraft, ..Asking::default() }), Actor::Manual, entry);
        Ok(())
    }

    pub fn approve(&mut self, version: u32) -> Result<(), Refusal> {
        let gated = Gated { approval: Approval::Given, ..self.check_held(version)?.clone() };
        self.enter(Stage::Gated(gated), Actor::Manual, Entry::Approved);
        Ok(())
    }

    pub fn reject(&mut self, version: u32) -> Result<(), Refusal> {
        self.check_held_or_blocked(version)?;
        self.close(Outcome::Rejected, Actor::Manual, None)
    }

    /// `review` is of the owner's text.
    pub fn edit(&mut self, version: u32, review: &Review) -> Result<(), Refusal> {
        self.check_held_or_blocked(version)?;
        if !review.lets_through() {
            return Err(Refusal::Gates(review.objections()));
        }
        self.progress.revision += 1;
        self.enter(Stage::Loaded(Asking::default()), Actor::Manual, Entry::Loaded(Loading::Edited { edited: true }));
        let draft = Draft { text: review.body().to_owned(), writer: Writer::Owner };
        self.take_draft(draft.clone(), "")?;
        self.stage = Stage::Drafted(draft, Approval::Edited);
        Ok(())
    }

    /// Gives what the owner says of the attempt, if there was one.
    pub fn resolve(&mut self, resolution: Resolution) -> Result<Option<SendStatus>, Refusal> {
        let Stage::Blocked { attempted, .. } = self.stage else {
            return Err(Refusal::NotBlocked(self.id, self.state()));
        };
        match (resolution, attempted) {
            (Resolution::Sent, true) => self.confirm(Actor::Manual, None).map(|()| Some(SendStatus::Confirmed)),
            (Resolution::NotSent, true) => {
                self.void_attempt();
                self.close(Outcome::Dismissed, Actor::Manual, Some(Grounds::Send(SendStatus::NotSent)))?;
                Ok(Some(SendStatus::NotSent))
            }
            (_, true) => Err(Refusal::MayHaveGone(self.id)),
            (Resolution::Sent | Resolution::NotSent, false) => Err(Refusal::NoUnknownSend(self.id)),
            (Resolution::Dismiss, false) => self.close(Outcome::Dismissed, Actor::Manual, None).map(|()| None),
            (Resolution::Retry, false) => self.retry().map(|()| None),
        }
    }

    /// An agent writes anew; the owner's words and a workflow's stay.
    fn retry(&mut self) -> Result<(), Refusal> {
        let given = self.stage.draft().filter(|draft| draft.writer != Writer::Agent && !draft.text.is_empty());
        let given = given.cloned();
        if given.is_none() && !self.is_for_an_agent() {
            return Err(Refusal::Erased(self.id));
        }
        self.progress = self.fresh_progress();
        self.enter(Stage::Queued { given }, Actor::Manual, Entry::Retried);
        Ok(())
    }

    fn fresh_progress(&self) -> Progress {
        Progress {
            revision: self.progress.revision + 1,
            refused_drafts: 0,
            stale_drafts: 0,
            unusable_answers: 0,
            refused_by: Vec::new(),
            overtaken_sends: 0,
            ..self.progress.clone()
        }
    }
}
