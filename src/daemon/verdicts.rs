//! The owner's word on a held draft, a blocked turn or a chat that cannot be followed.

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};

use super::desk::Desk;
use super::owner::Resolution;
use crate::domain::lifecycle::{Actor, Outcome, State, Step};
use crate::domain::send::{Evidence, SendStatus};
use crate::store::{Chat, Progress, Turn};

impl Desk<'_> {
    pub(super) fn approve(&self, turn: &mut Turn, version: u32) -> Result<()> {
        check_held(turn, version)?;
        (turn.progress.approved, turn.waiting, turn.not_before) = (true, None, None);
        self.store.save_progress(turn)?;
        self.note(turn, "approved", Actor::Manual, json!({}))
    }

    pub(super) fn edit(&self, turn: &mut Turn, version: u32, text: &str) -> Result<()> {
        check_held(turn, version)?;
        let review = self.review(self.config.party(&turn.party)?, text, None)?;
        ensure!(review.lets_through(), "the gates refuse that text: {}", review.objections().join("; "));
        turn.progress.drop_draft();
        turn.progress.revision += 1;
        (turn.progress.by_owner, turn.progress.approved) = (true, true);
        self.step(turn, Step::Redraft, Actor::Manual, json!({"edited": true}))?;
        self.set_draft(turn, text, "owner")
    }

    pub(super) fn resolve(&self, turn: &mut Turn, resolution: Resolution) -> Result<()> {
        let id = turn.id;
        ensure!(turn.state == State::Blocked, "turn {id} is {}, not blocked", turn.state);
        let unknown = self.store.attempts_of(id)?.pop().filter(|attempt| attempt.status != SendStatus::NotSent);
        match (resolution, unknown) {
            (Resolution::Sent, Some(attempt)) => {
                self.store.settle_attempt(attempt.id, SendStatus::Confirmed, None)?;
                self.step(
                    turn,
                    Step::Confirm(&Evidence::from([("owner".to_owned(), true.into())])),
                    Actor::Manual,
                    json!({}),
                )?;
                self.write_back(turn)
            }
            (Resolution::NotSent, Some(attempt)) => {
                self.store.settle_attempt(attempt.id, SendStatus::NotSent, None)?;
                self.close(turn, Outcome::Dismissed, Actor::Manual, json!({"send": SendStatus::NotSent}))
            }
            (_, Some(_)) => {
                bail!("the reply of turn {id} may have gone out; look at the chat, then say --sent or --not-sent")
            }
            (Resolution::Sent | Resolution::NotSent, None) => {
                bail!("turn {id} has no unknown send; say --retry or --dismiss")
            }
            (Resolution::Dismiss, None) => self.close(turn, Outcome::Dismissed, Actor::Manual, json!({})),
            (Resolution::Retry, None) => {
                let old = std::mem::take(&mut turn.progress);
                let own = old.by_owner || old.template;
                turn.progress = Progress {
                    draft: old.draft.filter(|_| own),
                    by_owner: own && !old.template,
                    template: old.template,
                    sealed: old.sealed,
                    marked_read: old.marked_read,
                    task: old.task,
                    request_digest: old.request_digest,
                    revision: old.revision + 1,
                    holds: old.holds,
                    ..Progress::default()
                };
                turn.not_before = None;
                self.step(turn, Step::Retry, Actor::Manual, json!({}))
            }
        }
    }

    /// Takes the person's troubled chats as they are now: what they show becomes history.
    pub(super) fn reanchor(&self, person: &str) -> Result<Value> {
        let chats = self
            .config
            .party(person)?
            .addresses
            .iter()
            .map(|address| self.store.chat(address))
            .collect::<Result<Vec<_>>>()?;
        let troubled: Vec<Chat> = chats.into_iter().filter(|chat| chat.concern.is_some()).collect();
        ensure!(!troubled.is_empty(), "no chat of `{person}` needs re-anchoring");
        for chat in &troubled {
            self.store.save_chat(&Chat { cursor: None, anchor: None, concern: None, ..chat.clone() })?;
            self.store.note_event(Some(chat.id), "re-anchored", Actor::Manual, json!({}), self.now())?;
            // Their messages were read from a chat that may not be the one now trusted.
            for mut turn in self.store.unsettled_in(chat.id)?.into_iter().filter(|turn| !turn.attempted) {
                self.close(&mut turn, Outcome::LeftToOwner, Actor::Manual, json!({"why": "the chat was re-anchored"}))?;
            }
        }
        Ok(json!({"person": person, "reanchored": troubled.len()}))
    }
}

pub(super) fn check_held(turn: &Turn, version: u32) -> Result<()> {
    ensure!(
        turn.state == State::Gated && !turn.attempted && turn.progress.hold.is_some(),
        "turn {} is {} and has no draft waiting for approval",
        turn.id,
        turn.state
    );
    ensure!(
        version == turn.progress.holds.saturating_sub(1),
        "the draft of turn {} has been rewritten; `drafts` shows the new one under a new id",
        turn.id
    );
    Ok(())
}
