//! Asking agents for a draft, and taking in what they say.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use super::desk::Desk;
use crate::agent::{Agent, Failure};
use crate::domain::answer::{Action, Answer};
use crate::domain::context::Context;
use crate::domain::lifecycle::{Actor, Outcome, Reason, State, Wait};
use crate::domain::notice::Notice;
use crate::domain::redact::map_strings;
use crate::store::Turn;
use crate::system::runtime;

/// Unusable answers before the turn goes to the owner, and failures before they hear of an outage.
const PATIENCE: u32 = 3;
const LONGEST_BACK_OFF: Duration = Duration::from_secs(300);

/// An agent to try, with the context as it may have it. An external agent has no code here.
pub struct Candidate {
    pub name: String,
    pub agent: Option<Arc<dyn Agent>>,
    pub context: Context,
}

pub struct Drafted {
    pub turn: i64,
    pub revision: u32,
    pub failures: Vec<(String, Failure)>,
    pub answer: Option<(String, Answer)>,
    /// The agent next in line is external.
    pub external: bool,
}

pub fn ask(turn: i64, revision: u32, candidates: Vec<Candidate>) -> Drafted {
    let mut drafted = Drafted { turn, revision, failures: Vec::new(), answer: None, external: false };
    for Candidate { name, agent, context } in candidates {
        let Some(agent) = agent else { return Drafted { external: true, ..drafted } };
        match runtime::wait(agent.draft(&context)) {
            Ok(answer) => return Drafted { answer: Some((name, answer)), ..drafted },
            Err(failure) => drafted.failures.push((name, failure)),
        }
    }
    drafted
}

impl Desk<'_> {
    pub fn take_drafted(&self, drafted: &Drafted) -> Result<()> {
        let _span = tracing::info_span!("turn", id = drafted.turn).entered();
        let mut turn = self.store.turn(drafted.turn)?;
        for (name, failure) in &drafted.failures {
            self.note(&turn, "agent-failed", Actor::Unavailable, json!({"agent": name, "why": failure.to_string()}))?;
        }
        let overtaken = turn.progress.revision != drafted.revision;
        match &drafted.answer {
            _ if turn.state != State::Loaded => Ok(()),
            Some(_) if overtaken => self.drop_stale_draft(&mut turn, "the conversation moved on while the agent wrote"),
            _ if overtaken => Ok(()),
            Some((name, answer)) => self.take_answer(&mut turn, name, answer),
            None if drafted.external => self.wait(&mut turn, Wait::ExternalDraft, None),
            None => self.wait_out(&mut turn, &drafted.failures),
        }
    }

    pub fn take_answer(&self, turn: &mut Turn, agent: &str, answer: &Answer) -> Result<()> {
        let redactor = self.store.redactor(&turn.party)?;
        let mut value = serde_json::to_value(answer)?;
        map_strings(&mut value, &mut |text| redactor.restore(text));
        let answer: Answer = serde_json::from_value(value)?;
        // Its words stay with the turn, where `forget` reaches them; the ledger says who read.
        let reader = if answer.reading.is_some() { Actor::Manual } else { Actor::Unavailable };
        self.note(turn, "reading", reader, json!({"agent": agent}))?;
        turn.progress.answer = Some(Answer { text: String::new(), ..answer.clone() });
        if let Some(party) = self.party_of(turn).filter(|party| self.config.workflow_of(&party.id).is_some()) {
            let suggestion = answer.task.as_ref().filter(|_| answer.action != Action::Escalate);
            if suggestion.is_some() || self.holds_a_decision(turn, party)? {
                if answer.action == Action::Escalate {
                    self.tell(turn, Notice::Escalated, "", "part of this is for you to answer")?;
                }
                return self.take_request(turn, party, suggestion);
            }
        }
        match answer.action {
            Action::Reply => self.set_draft(turn, &answer.text, agent),
            Action::Skip => self.close(turn, Outcome::Skipped, Actor::Manual, json!({"by": agent})),
            Action::Escalate => self.close(turn, Outcome::Escalated, Actor::Manual, json!({"by": agent})),
        }
    }

    fn wait_out(&self, turn: &mut Turn, failures: &[(String, Failure)]) -> Result<()> {
        turn.progress.failures += 1;
        let why = failures.iter().map(|(name, failure)| format!("{name}: {failure}")).collect::<Vec<_>>().join("; ");
        let nonsense = failures.iter().all(|(_, failure)| matches!(failure, Failure::Unusable(_)));
        if nonsense {
            turn.progress.nonsense += 1;
        }
        if turn.progress.nonsense >= PATIENCE {
            return self.block(turn, Reason::AgentFailed, &why);
        }
        if turn.progress.failures == PATIENCE {
            self.tell(turn, Notice::Delayed, "agent", &why)?;
        }
        let asked_for = failures
            .iter()
            .filter_map(
                |(_, failure)| if let Failure::Outage { retry_after, .. } = failure { *retry_after } else { None },
            )
            .max();
        let back_off = if nonsense {
            Duration::ZERO
        } else {
            (Duration::from_secs(1) * 2_u32.pow(turn.progress.failures.min(9))).min(LONGEST_BACK_OFF)
        };
        let delay = asked_for.map_or(back_off, |asked| asked.clamp(back_off / 2, Duration::from_secs(3600)));
        self.store.save_progress(turn)?;
        self.wait(turn, Wait::Agent, Some(self.now() + delay))
    }
}
