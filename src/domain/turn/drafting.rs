//! From a turn's messages to a draft that the gates let through.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;

use super::model::{Errand, Refusal, Turn, Waiting};
use super::stage::{Approval, Asking, Draft, Gated, Stage, Writer};
use crate::domain::answer::{Action, Failure};
use crate::domain::backoff::Backoff;
use crate::domain::cause::{Blockage, Cause};
use crate::domain::context::{Context, Redraft};
use crate::domain::gates::{Review, Verdict};
use crate::domain::ids::AttemptId;
use crate::domain::intent::{Intent, Need, need};
use crate::domain::ledger::{Entry, Grounds, Loading};
use crate::domain::lifecycle::{Actor, Outcome, Wait};
use crate::domain::message::Kind;
use crate::domain::policy::Mode;
use crate::domain::question::Matter;

const MOST_REDRAFTS: u32 = 2;
const MOST_STALE_DRAFTS: u32 = 3;
/// Unusable answers before the turn goes to the owner, and failures before they hear of an outage.
const PATIENCE: u32 = 3;
const OUTAGE: Backoff = Backoff::seconds(2, 2, 300);
/// However long a server asks to be left alone.
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(3600);

impl Turn {
    /// Whether a message from `sender` that comes in `mode` belongs to this burst.
    pub fn accepts(&self, sender: Option<&str>, mode: Mode) -> bool {
        self.is_open()
            && !self.is_attempted()
            && self.answers_messages()
            && self.sender.as_deref() == sender
            && (self.mode == Mode::ReadOnly) == (mode == Mode::ReadOnly)
    }

    /// As opposed to carrying the owner's own message, or a workflow's.
    pub fn answers_messages(&self) -> bool {
        self.request_id.is_none() && !self.progress.accepts_no_more
    }

    /// Whether an agent writes its draft, and so can write it again.
    pub fn is_for_an_agent(&self) -> bool {
        self.answers_messages() || matches!(self.progress.errand, Some(Errand::Answer | Errand::FollowUp(_)))
    }

    /// Whether its reply, if it has one, only says that the owner is being asked.
    pub fn is_only_about_its_question(&self) -> bool {
        let asks = self.notes.as_ref().is_some_and(|notes| notes.action == Action::Ask);
        self.progress.errand == Some(Errand::Holding) || asks && self.progress.errand != Some(Errand::Answer)
    }

    pub fn escalate(&mut self, matter: Matter, actor: Actor, grounds: Option<Grounds>) -> Result<(), Refusal> {
        self.close(Outcome::Escalated, actor, grounds)?;
        self.alert("", Cause::Owed(matter));
        Ok(())
    }

    /// The wait for the burst to settle goes on.
    pub fn classify(&mut self, intents: Vec<Intent>) -> Result<(), Refusal> {
        let Stage::Queued { given } = &self.stage else { return Err(self.refusal("classified")) };
        self.stage = Stage::Classified { given: given.clone() };
        self.note(Actor::Machine, Entry::Classified { intents });
        Ok(())
    }

    /// Closes a turn that is not for an agent. One that holds a task's decision stays open, since a
    /// cancellation counts whatever stands beside it; then this gives why the rest is for the owner.
    pub fn triage(
        &mut self,
        parts: &[(Kind, Intent)],
        holds_a_decision: bool,
    ) -> Result<Option<&'static str>, Refusal> {
        let (outcome, why) = match need(parts) {
            _ if parts.is_empty() => (Outcome::Recalled, "every message was taken back"),
            Need::Nothing => (Outcome::Skipped, "it needs no reply"),
            Need::Owner(why) if holds_a_decision => return Ok(Some(why)),
            Need::Owner(why) => {
                let matter = parts.iter().filter_map(|(_, intent)| Matter::of(*intent)).min();
                return self
                    .escalate(matter.unwrap_or(Matter::Unreadable), Actor::Machine, Some(Grounds::Why(why)))
                    .map(|()| None);
            }
            Need::Reply => return Ok(None),
        };
        self.close(outcome, Actor::Machine, Some(Grounds::Why(why))).map(|()| None)
    }

    /// Gives the draft that the turn came with, if it needs no agent. Without a whole context it is blocked.
    pub fn load(&mut self, context: &Context, latest_reply: Option<AttemptId>) -> Result<Option<Draft>, Refusal> {
        if let Some(part) = context.missing() {
            return self.block(Blockage::Missing(part.to_owned())).map(|()| None);
        }
        self.progress.after_attempt = latest_reply;
        if context.abridged.is_some() && self.answers_messages() {
            self.alert("abridged", Cause::Abridged);
        }
        match &self.stage {
            Stage::Classified { given } => {
                let (given, new, history) = (given.clone(), context.new_messages.len(), context.history.len());
                let sizes =
                    Loading::First { new, history, recalled: context.recalled.len(), facts: context.facts.len() };
                self.enter(Stage::Loaded(Asking::default()), Actor::Machine, Entry::Loaded(sizes));
                Ok(given)
            }
            Stage::Loaded(_) => {
                let is_outage = self.waits_for() == Some(Wait::Agent);
                self.waiting = is_outage.then_some(Waiting { reason: Wait::Agent, until: None });
                self.changed();
                Ok(None)
            }
            _ => Err(self.refusal("loaded")),
        }
    }

    pub fn redraft(&self) -> Option<&Redraft> {
        if let Stage::Loaded(asking) = &self.stage { asking.redraft.as_ref() } else { None }
    }

    /// `agent` names the agent that wrote it, if one did.
    pub fn take_draft(&mut self, draft: Draft, agent: &str) -> Result<(), Refusal> {
        let Stage::Loaded(_) = self.stage else { return Err(self.refusal("drafted")) };
        let (actor, by) = match draft.writer {
            Writer::Agent => (Actor::Manual, agent),
            Writer::Owner => (Actor::Manual, "owner"),
            Writer::Workflow | Writer::Holding => (Actor::Machine, "daemon"),
        };
        let entry = Entry::Drafted { by: by.to_owned(), characters: draft.text.chars().count() };
        self.enter(Stage::Drafted(draft, Approval::NotAsked), actor, entry);
        Ok(())
    }

    /// Those of a party's `agents` that have not refused this turn; all of them, if the config has left no other.
    pub fn agents_to_ask<'a>(&self, agents: &'a [String]) -> Vec<&'a String> {
        let willing: Vec<&String> = agents.iter().filter(|agent| !self.progress.refused_by.contains(agent)).collect();
        if willing.is_empty() { agents.iter().collect() } else { willing }
    }

    pub fn note_failure(&mut self, agent: &str, failure: &Failure) {
        if matches!(failure, Failure::Refused(_)) {
            self.progress.refused_by.push(agent.to_owned());
        }
        self.note(Actor::Unavailable, Entry::AgentFailed { agent: agent.to_owned(), why: failure.to_string() });
    }

    /// No agent gave a usable answer. An outage is waited out, and unusable answers are asked for again at once.
    /// A refusal by the first agent ends it.
    pub fn take_failures(&mut self, failures: &[(String, Failure)], now: Timestamp) -> Result<(), Refusal> {
        let Stage::Loaded(asking) = &mut self.stage else { return Err(self.refusal("redrafted")) };
        asking.failures += 1;
        let rounds = asking.failures;
        let why = failures.iter().map(|(name, failure)| format!("{name}: {failure}")).collect::<Vec<_>>().join("; ");
        if let Some((_, Failure::Refused(_))) = failures.first() {
            return self.block(Blockage::RequestRefused(why));
        }
        let unusable = !failures.iter().any(|(_, failure)| matches!(failure, Failure::Outage { .. }));
        self.progress.unusable_answers += u32::from(unusable);
        if self.progress.unusable_answers >= PATIENCE {
            return self.block(Blockage::UnusableAnswers(why));
        }
        if rounds >= PATIENCE {
            self.alert("agent", Cause::AgentsDown { why });
        }
        let retry_after = |(_, failure): &(String, Failure)| match failure {
            Failure::Outage { retry_after, .. } => *retry_after,
            Failure::Unusable(_) | Failure::Refused(_) => None,
        };
        let usual = if unusable { Duration::ZERO } else { OUTAGE.after(rounds - 1) };
        let asked_for = failures.iter().filter_map(retry_after).max();
        let delay = asked_for.map_or(usual, |asked| asked.clamp(usual / 2, LONGEST_RETRY_AFTER));
        self.changed();
        self.wait(Wait::Agent, Some(now + delay));
        Ok(())
    }

    /// `as_fallback` if another agent was asked first, and failed.
    pub fn await_external(&mut self, as_fallback: bool) {
        if let Stage::Loaded(asking) = &mut self.stage {
            asking.failures = u32::from(as_fallback);
        }
        self.wait(Wait::ExternalDraft, None);
        self.changed();
    }

    /// `place` is that of the external agent among the party's, which the config may have changed since the wait began.
    pub fn awaits_external(&self, place: Option<usize>) -> bool {
        let is_its_turn = |place| place == 0 || self.stage.failures() > 0 || !self.progress.refused_by.is_empty();
        self.waits_for() == Some(Wait::ExternalDraft) && place.is_some_and(is_its_turn)
    }

    /// An external agent has loaded the context as it now is.
    pub fn show_to_external(&mut self) -> Result<(), Refusal> {
        let revision = self.progress.revision;
        *self.shown()? = Some(revision);
        self.changed();
        Ok(())
    }

    /// An external agent's answer counts once, and only for the context that it loaded.
    pub fn expect_external(&mut self) -> Result<(), Refusal> {
        let revision = self.progress.revision;
        if self.shown()?.take() == Some(revision) { Ok(()) } else { Err(Refusal::NotShown(self.id)) }
    }

    fn shown(&mut self) -> Result<&mut Option<u32>, Refusal> {
        let (refusal, waits_for) = (Refusal::NotExternal(self.id, self.state()), self.waits_for());
        match &mut self.stage {
            Stage::Loaded(asking) if waits_for == Some(Wait::ExternalDraft) => Ok(&mut asking.shown),
            _ => Err(refusal),
        }
    }

    pub fn gate(&mut self, review: &Review) -> Result<(), Refusal> {
        let Stage::Drafted(draft, approval) = &self.stage else { return Err(self.refusal("gated")) };
        let Some(gated) = Gated::after(review, draft.clone(), approval.clone()) else {
            return self.refuse_draft(review);
        };
        self.enter(Stage::Gated(gated), Actor::Machine, Entry::Gated { gates: verdicts(review) });
        Ok(())
    }

    /// Only an agent's draft is written again.
    pub(super) fn refuse_draft(&mut self, review: &Review) -> Result<(), Refusal> {
        self.note(Actor::Machine, Entry::Refused { gates: verdicts(review) });
        let reasons = review.objections();
        if matches!(review.gravest(), Verdict::Block(_))
            || self.writer() != Some(Writer::Agent)
            || self.progress.refused_drafts >= MOST_REDRAFTS
        {
            return self.block(Blockage::Objections(reasons));
        }
        self.progress.refused_drafts += 1;
        let redraft = Some(Redraft { draft: self.draft_text().to_owned(), reasons });
        let entry = Entry::Loaded(Loading::Refused { redraft: self.progress.refused_drafts });
        self.enter(Stage::Loaded(Asking { redraft, ..Asking::default() }), Actor::Machine, entry);
        Ok(())
    }

    /// Drops the turn's draft, or dooms the one being written, because the conversation has moved on.
    pub fn outdate(&mut self, why: &'static str) -> Result<(), Refusal> {
        if !self.is_for_an_agent() {
            return Ok(());
        }
        self.progress.revision += 1;
        self.changed();
        match &mut self.stage {
            Stage::Drafted(..) | Stage::Gated(_) => return self.drop_stale_draft(why),
            // An edit that waits to be tried again answers nothing said since.
            Stage::Queued { given } | Stage::Classified { given } => *given = None,
            _ => {}
        }
        Ok(())
    }

    pub fn drop_stale_draft(&mut self, why: &'static str) -> Result<(), Refusal> {
        let failures = match &self.stage {
            Stage::Loaded(asking) => asking.failures,
            Stage::Drafted(..) | Stage::Gated(_) => 0,
            _ => return Err(self.refusal("redrafted")),
        };
        (self.stage, self.notes) = (Stage::Loaded(Asking { failures, ..Asking::default() }), None);
        self.progress.stale_drafts += 1;
        if self.progress.stale_drafts >= MOST_STALE_DRAFTS {
            return self.block(Blockage::Overtaken);
        }
        self.waiting.take_if(|waiting| !matches!(waiting.reason, Wait::Settle | Wait::Takeover));
        self.note(Actor::Machine, Entry::Loaded(Loading::Stale { stale: why }));
        Ok(())
    }
}

fn verdicts(review: &Review) -> BTreeMap<&'static str, String> {
    review.verdicts.iter().map(|(gate, verdict)| (gate.word(), verdict.to_string())).collect()
}
