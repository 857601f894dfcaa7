//! Takes a turn as far as it can go without an agent or a channel.

use anyhow::Result;
use serde_json::json;

use super::desk::Desk;
use crate::channel::Purpose;
use crate::domain::context::{Context, Redraft};
use crate::domain::gates::{Cleared, Review, Verdict};
use crate::domain::intent::{Need, need};
use crate::domain::lifecycle::{Actor, Outcome, Reason, State, Step, Wait};
use crate::domain::notice::Notice;
use crate::domain::policy::{Mode, Party};
use crate::store::Turn;

const MOST_REDRAFTS: u32 = 2;

/// What a turn needs from outside.
pub enum Want {
    Nothing,
    Draft(Box<Context>),
    Send(Cleared, Purpose),
}

/// What the loop knows and the store does not.
#[derive(Clone, Copy)]
pub struct Surroundings {
    /// An earlier turn with the same party is under way.
    pub behind: bool,
    pub channel_ready: bool,
    pub has_input_box: bool,
}

impl Desk<'_> {
    pub fn advance(&self, turn: &mut Turn, around: Surroundings) -> Result<Want> {
        loop {
            let before = turn.state;
            let want = self.take_one_step(turn, around)?;
            if turn.state == before || !turn.is_open() || !matches!(want, Want::Nothing) {
                return Ok(want);
            }
        }
    }

    fn take_one_step(&self, turn: &mut Turn, around: Surroundings) -> Result<Want> {
        let done = |result: Result<()>| result.map(|()| Want::Nothing);
        if turn.attempted {
            return done(if turn.state == State::Gated { Ok(()) } else { self.write_back(turn) });
        }
        let Some(party) =
            self.party_of(turn).filter(|_| self.config.channels().contains(&turn.address.channel.as_str()))
        else {
            return done(self.close(turn, Outcome::Unlisted, Actor::Machine, json!({})));
        };
        if party.mode < turn.mode {
            turn.mode = party.mode;
            self.store.save_progress(turn)?;
        }
        if turn.state == State::Queued {
            let intents: Vec<_> = self
                .store
                .messages_of(turn.id)?
                .iter()
                .filter_map(|record| Some(record.classification?.intent))
                .collect();
            let waiting = (turn.waiting, turn.not_before);
            return done(self.store.write(|| {
                self.step(turn, Step::Classify, Actor::Machine, json!({"intents": intents}))?;
                (turn.waiting, turn.not_before) = waiting;
                self.store.save_progress(turn)
            }));
        }
        if turn.mode == Mode::ReadOnly {
            return done(self.store.write(|| {
                self.take_cancellations(turn, party)?;
                self.close(turn, Outcome::Observed, Actor::Machine, json!({}))
            }));
        }
        // If the clock was set back, a short wait would become a long one.
        let longest = if turn.waiting == Some(Wait::Settle) {
            party.limits.settle
        } else {
            party.limits.takeover.max(crate::domain::limits::DAY)
        };
        if turn.not_before.is_some_and(|time| self.now() < time && time <= self.now() + longest)
            && !matches!(turn.waiting, Some(Wait::Cap | Wait::QuietHours))
        {
            return Ok(Want::Nothing);
        }
        match turn.state {
            _ if turn.waiting == Some(Wait::Takeover) => {
                done(self.close(turn, Outcome::LeftToOwner, Actor::Machine, json!({})))
            }
            State::Gated if turn.progress.hold.is_some() && !turn.progress.approved && turn.mode != Mode::DryRun => {
                done(self.wait(turn, Wait::Approval, None))
            }
            _ if self.is_paused(&party.id)? => done(self.wait(turn, Wait::Paused, None)),
            State::Classified | State::Loaded => self.load(turn, party, around),
            State::Drafted => done(self.gate(turn, party)),
            State::Gated if !around.behind => self.release(turn, party, around),
            _ => Ok(Want::Nothing),
        }
    }

    fn load(&self, turn: &mut Turn, party: &Party, around: Surroundings) -> Result<Want> {
        let mut escalation = None;
        if turn.request_id.is_none() && !turn.progress.sealed {
            let messages = self.store.messages_of(turn.id)?;
            let parts: Vec<_> = messages
                .iter()
                .map(|record| (record.message.kind, self.intent_of(party, &record.message, record.classification)))
                .collect();
            let ending = match need(&parts) {
                _ if messages.is_empty() => Some((Outcome::Recalled, "every message was taken back")),
                Need::Nothing => Some((Outcome::Skipped, "it needs no reply")),
                // A cancellation counts, whatever stands beside it.
                Need::Owner(why) if self.holds_a_decision(turn, party)? => {
                    escalation = Some(why);
                    None
                }
                Need::Owner(why) => Some((Outcome::Escalated, why)),
                Need::Reply => None,
            };
            if let Some((outcome, why)) = ending {
                return self.close(turn, outcome, Actor::Machine, json!({"why": why})).map(|()| Want::Nothing);
            }
        }
        if around.behind || turn.waiting == Some(Wait::ExternalDraft) {
            return Ok(Want::Nothing);
        }
        self.store.write(|| {
            let context = self.context(turn, party)?;
            if let Some(part) = context.missing() {
                self.block(turn, Reason::MissingContext, &format!("no draft is made without a {part}"))?;
                return Ok(Want::Nothing);
            }
            turn.progress.after_attempt = self.store.replies_to(&party.id, 1)?.first().map(|attempt| attempt.id);
            (turn.waiting, turn.not_before) = (turn.waiting.filter(|wait| *wait == Wait::Agent), None);
            if turn.state == State::Classified {
                self.step(turn, Step::Load(&context), Actor::Machine, sizes(&context))?;
            }
            self.store.save_progress(turn)?;
            match turn.progress.draft.clone().filter(|_| turn.progress.by_owner || turn.progress.template) {
                Some(text) => self.set_draft(turn, &text, if turn.progress.template { "daemon" } else { "owner" })?,
                None if escalation.is_some() || self.holds_only_decisions(turn, party)? => {
                    escalation.iter().try_for_each(|why| self.tell(turn, Notice::Escalated, "", why))?;
                    self.take_request(turn, party, None)?
                }
                None => return Ok(Want::Draft(context.into())),
            }
            Ok(Want::Nothing)
        })
    }

    pub fn set_draft(&self, turn: &mut Turn, text: &str, writer: &str) -> Result<()> {
        let draft = self.config.identity.sign(text, self.local.time());
        turn.progress.draft = Some(draft.body().to_owned());
        (turn.progress.failures, turn.progress.obstacles, turn.not_before) = (0, 0, None);
        self.step(
            turn,
            Step::Draft(&draft),
            if turn.progress.template { Actor::Machine } else { Actor::Manual },
            json!({"by": writer, "characters": draft.body().chars().count()}),
        )
    }

    fn gate(&self, turn: &mut Turn, party: &Party) -> Result<()> {
        let review = self.review(party, turn.progress.draft.as_deref().unwrap_or_default(), Some(&turn.progress))?;
        if review.lets_through() {
            self.step(turn, Step::Gate(&review), Actor::Machine, verdicts(&review))
        } else {
            self.refuse_draft(turn, &review)
        }
    }

    fn refuse_draft(&self, turn: &mut Turn, review: &Review) -> Result<()> {
        self.store.write(|| {
            self.note(turn, "refused", Actor::Machine, verdicts(review))?;
            let reasons = review.objections();
            if matches!(review.gravest(), Verdict::Block(_))
                || turn.progress.by_owner
                || turn.progress.template
                || turn.progress.redrafts >= MOST_REDRAFTS
            {
                return self.block(turn, Reason::Gate, &reasons.join("; "));
            }
            let draft = turn.progress.draft.clone().unwrap_or_default();
            turn.progress.drop_draft();
            turn.progress.redraft = Some(Redraft { draft, reasons });
            turn.progress.redrafts += 1;
            self.step(turn, Step::Redraft, Actor::Machine, json!({"redraft": turn.progress.redrafts}))
        })
    }

    /// Holds, limits and a last pass through the gates, since time has gone by.
    fn release(&self, turn: &mut Turn, party: &Party, around: Surroundings) -> Result<Want> {
        let done = |result: Result<()>| result.map(|()| Want::Nothing);
        let (approved, trial) = (turn.progress.approved, turn.mode == Mode::DryRun);
        let latest_reply = self.store.replies_to(&party.id, 1)?.first().map(|attempt| attempt.id);
        if latest_reply > turn.progress.after_attempt
            && !party.group
            && !approved
            && !turn.progress.by_owner
            && !turn.progress.template
        {
            return done(self.store.write(|| self.outdate(turn, "another reply went to this person")));
        }
        let review = self.review(party, turn.progress.draft.as_deref().unwrap_or_default(), Some(&turn.progress))?;
        if !review.lets_through() {
            return done(self.refuse_draft(turn, &review));
        }
        let purpose = match turn.mode {
            Mode::DryRun => Purpose::Check,
            Mode::Paste if around.has_input_box => Purpose::Paste,
            _ => Purpose::Send,
        };
        let limits = &party.limits;
        let in_chat = self.store.sends_in_chat(turn.chat, limits.per_day.max(limits.per_hour).max(limits.breaker))?;
        let newest =
            self.store.messages_of(turn.id)?.iter().map(|record| record.message.at).max().unwrap_or(turn.created_at);
        let hold = match review.gravest() {
            _ if approved || trial => None,
            Verdict::Hold(_) => Some(review.objections().join("; ")),
            _ if purpose == Purpose::Paste => None,
            _ if turn.mode < Mode::Auto && !turn.progress.by_owner => Some(format!("{} mode", turn.mode)),
            _ if self.now().duration_since(newest) > limits.max_age => {
                Some(format!("the message is over {:#} old", limits.max_age))
            }
            _ if limits.breaker_tripped(self.now(), &in_chat) => {
                Some("so many replies in a minute look like two bots answering each other".to_owned())
            }
            _ => None,
        };
        if let Some(why) = hold {
            return done(self.store.write(|| {
                self.note(turn, "held", Actor::Machine, json!({"why": why}))?;
                self.ask_approval(&self.alert_about(turn, Notice::Held, &why), turn.progress.holds)?;
                turn.progress.holds += 1;
                (turn.progress.hold, turn.waiting, turn.not_before) = (Some(why), Some(Wait::Approval), None);
                self.store.save_progress(turn)
            }));
        }
        let is_wechat = turn.address.channel == crate::channel::wechat::NAME;
        let on_wechat = is_wechat
            .then(|| {
                self.store.sends_on_channel(&turn.address.channel, self.now() - jiff::SignedDuration::from_hours(1))
            })
            .transpose()?;
        if let Some((wait, until)) =
            limits.wait(&self.local, &in_chat, on_wechat.as_deref()).filter(|_| purpose == Purpose::Send)
        {
            if wait == Wait::Cap {
                self.tell(turn, Notice::Delayed, wait.word(), "a cap on replies has been reached")?;
            }
            return done(self.wait(turn, wait, Some(until)));
        }
        if !around.channel_ready {
            return done(self.wait(turn, Wait::Channel, None));
        }
        Ok(review.clear(&turn.address, approved || trial).map_or(Want::Nothing, |cleared| Want::Send(cleared, purpose)))
    }
}

fn sizes(context: &Context) -> serde_json::Value {
    json!({"new": context.new_messages.len(), "history": context.history.len(), "facts": context.facts.len()})
}

fn verdicts(review: &Review) -> serde_json::Value {
    let verdicts = review.verdicts.iter().map(|(gate, verdict)| (gate.word().to_owned(), verdict.to_string().into()));
    json!({"gates": verdicts.collect::<serde_json::Map<_, _>>()})
}
