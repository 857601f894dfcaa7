//! What the daemon does between a channel's steps: it commits the attempt, and settles it.

use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use super::desk::Desk;
use super::lane::Sending;
use crate::channel::{Finding, Leftover, NotSent, Prepared, Purpose};
use crate::domain::lifecycle::{Actor, Outcome, Reason, State, Step, Wait};
use crate::domain::message::Address;
use crate::domain::notice::Notice;
use crate::domain::policy::Mode;
use crate::domain::send::{Attempt, Evidence, SendStatus};
use crate::store::Turn;

/// Tries that certainly sent nothing, before the turn goes to the owner.
const MOST_OBSTACLES: u32 = 6;
const MOST_OVERTAKINGS: u32 = 30;
const MOST_CHECKS: u32 = 6;

impl Desk<'_> {
    /// Gives the committed attempt, if the send is to go ahead.
    pub fn take_prepared(&self, sending: &Sending, prepared: &Prepared, leftover: Leftover) -> Result<Option<Attempt>> {
        let mut turn = self.store.turn(sending.turn)?;
        self.take_leftover(&turn.address, leftover)?;
        let Some(party) = self.party_of(&turn) else { return Ok(None) };
        if let Prepared::Changed(revisions) = prepared {
            self.revise(&self.store.chat(&turn.address)?, party, revisions)?;
            turn = self.store.turn(turn.id)?;
        }
        // The owner may have rejected, edited or paused while the channel worked.
        let unchanged = turn.state == State::Gated
            && !turn.attempted
            && turn.progress.revision == sending.revision
            && party.mode >= turn.mode;
        if !unchanged || self.is_paused(&party.id)? {
            return Ok(None);
        }
        match (prepared, sending.outgoing.purpose) {
            (Prepared::Ready { before }, Purpose::Send) if turn.mode >= Mode::Review => {
                let attempt = self.store.begin_attempt(&turn, sending.outgoing.reply.text(), before, self.now())?;
                (turn.waiting, turn.not_before) = (None, None);
                self.store.save_progress(&turn)?;
                self.note(&turn, "attempt", Actor::Machine, json!({"request_id": attempt.request_id}))?;
                return Ok(Some(attempt));
            }
            (Prepared::Ready { .. }, Purpose::Paste) => {
                // It is the owner's now, so it is not ours to withdraw.
                self.store.set_pasted(turn.chat, None)?;
                self.close(&mut turn, Outcome::Pasted, Actor::Machine, json!({}))?;
            }
            (Prepared::Ready { .. }, _) => {
                self.close(&mut turn, Outcome::DryRun, Actor::Machine, json!({"target": "checked"}))?
            }
            (Prepared::Changed(_), _) if turn.progress.overtaken >= MOST_OVERTAKINGS => {
                self.block(&mut turn, Reason::CannotSend, "the chat kept changing")?
            }
            (Prepared::Changed(_), _) => {
                turn.progress.overtaken += 1;
                self.store.save_progress(&turn)?;
            }
            (Prepared::Later, _) => self.wait(&mut turn, Wait::Channel, Some(self.now() + Duration::from_secs(1)))?,
            (Prepared::Obstacle(why), _) => self.try_later(&mut turn, why)?,
        }
        Ok(None)
    }

    fn try_later(&self, turn: &mut Turn, why: &str) -> Result<()> {
        turn.progress.obstacles += 1;
        self.note(turn, "obstacle", Actor::Machine, json!({"why": why}))?;
        if turn.progress.obstacles >= MOST_OBSTACLES {
            return self.block(turn, Reason::CannotSend, why);
        }
        self.store.save_progress(turn)?;
        self.wait(
            turn,
            Wait::Channel,
            Some(self.now() + Duration::from_secs(2) * 4_u32.pow(turn.progress.obstacles - 1)),
        )
    }

    pub fn take_leftover(&self, address: &Address, leftover: Leftover) -> Result<()> {
        let chat = self.store.chat(address)?;
        if matches!(leftover, Leftover::Stuck | Leftover::Unseen) {
            let occasion = format!("{}:{}", chat.id, self.now());
            self.tell_about(
                Some(&chat.party),
                Notice::TextInBox,
                &occasion,
                "an input box may hold a draft of ours that could not be cleared safely",
            )?;
        }
        if matches!(leftover, Leftover::Possible | Leftover::Unseen) {
            Ok(())
        } else {
            self.store.set_pasted(chat.id, None)
        }
    }

    pub fn take_refusal(&self, attempt: &Attempt, refusal: &NotSent) -> Result<()> {
        self.store.settle_attempt(attempt.id, SendStatus::NotSent, None)?;
        let mut turn = self.store.turn(attempt.turn)?;
        self.note(
            &turn,
            "read-back",
            Actor::Machine,
            json!({"outcome": SendStatus::NotSent, "why": refusal.why, "signals": refusal.evidence}),
        )?;
        if !refusal.may_retry {
            return self.block(&mut turn, Reason::SendFailed, &refusal.why);
        }
        self.try_later(&mut turn, &refusal.why)
    }

    /// `submitted` is what the channel said of the send itself, if this follows it directly.
    pub fn take_finding(&self, attempt: &Attempt, submitted: Option<&Evidence>, finding: &Finding) -> Result<()> {
        let before = self.store.attempt(attempt.id)?.status;
        let mut turn = self.store.turn(attempt.turn)?;
        let mut signals = submitted.cloned().unwrap_or_default();
        signals.extend(finding.evidence.clone());
        let settled = matches!(before, SendStatus::Confirmed | SendStatus::NotSent);
        let check_at = (finding.look_again && attempt.checks < MOST_CHECKS)
            .then(|| self.now() + Duration::from_secs(5) * 3_u32.pow(attempt.checks));
        self.store.settle_attempt(attempt.id, if settled { before } else { finding.status }, check_at)?;
        if before == SendStatus::Pending || !finding.look_again || !settled && finding.status != before {
            self.note(&turn, "read-back", Actor::Machine, json!({"outcome": finding.status, "signals": signals}))?;
        }
        if signals.get("box_empty") == Some(&true.into()) && before == SendStatus::Pending {
            self.store.set_pasted(turn.chat, None)?;
        }
        match finding.status {
            SendStatus::NotSent if before == SendStatus::Confirmed => {
                self.tell(&turn, Notice::Blocked, "late", "the reply was sent, but has since been marked as failed")
            }
            _ if settled => Ok(()),
            SendStatus::Confirmed => {
                self.step(&mut turn, Step::Confirm(&signals), Actor::Machine, json!({"request_id": attempt.request_id}))
            }
            SendStatus::NotSent => self.block(&mut turn, Reason::SendFailed, "the client marked the reply as failed"),
            _ if turn.state == State::Blocked => Ok(()),
            _ => self.block(
                &mut turn,
                Reason::SendUnknown,
                "the reply was not seen after the send, and will not be sent again; look at the chat, then `resolve`",
            ),
        }
    }
}
