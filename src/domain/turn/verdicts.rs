//! The owner's word on a held draft or a blocked turn.

use serde::{Deserialize, Serialize};

use super::model::{Progress, Refusal, Turn};
use super::stage::{Approval, Asking, Draft, Gated, Stage, Writer};
use crate::domain::gates::Review;
use crate::domain::ledger::{Entry, Grounds, Loading};
use crate::domain::lifecycle::{Actor, Outcome};
use crate::domain::send::SendStatus;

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
            _ => Err(Refusal::NotHeld(self.id, self.state())),
        }
    }

    pub fn approve(&mut self, version: u32) -> Result<(), Refusal> {
        let gated = Gated { approval: Approval::Given, ..self.check_held(version)?.clone() };
        self.enter(Stage::Gated(gated), Actor::Manual, Entry::Approved);
        Ok(())
    }

    pub fn reject(&mut self, version: u32) -> Result<(), Refusal> {
        self.check_held(version)?;
        self.close(Outcome::Rejected, Actor::Manual, None)
    }

    /// `review` is of the owner's text.
    pub fn edit(&mut self, version: u32, review: &Review) -> Result<(), Refusal> {
        self.check_held(version)?;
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
        self.progress = Progress {
            revision: self.progress.revision + 1,
            refused_drafts: 0,
            stale_drafts: 0,
            unusable_answers: 0,
            refused_by: Vec::new(),
            overtaken_sends: 0,
            ..self.progress.clone()
        };
        self.enter(Stage::Queued { given }, Actor::Manual, Entry::Retried);
        Ok(())
    }
}
