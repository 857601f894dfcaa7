//! After a confirmed send: summary, facts and the agent's state, in one transaction.

use anyhow::Result;
use serde_json::json;

use super::desk::Desk;
use super::loading::excerpt;
use crate::domain::answer::{Action, Answer};
use crate::domain::codes;
use crate::domain::history::{Author, merge};
use crate::domain::lifecycle::{Actor, Outcome, State, Step};
use crate::domain::memory::{self, Audit, Claim, LONGEST_SUMMARY, MOST_FACTS_A_TURN};
use crate::domain::notice::Notice;
use crate::domain::text::shorten;
use crate::store::Turn;

impl Desk<'_> {
    pub fn write_back(&self, turn: &mut Turn) -> Result<()> {
        self.store.write(|| {
            if turn.state == State::Sent {
                let answer = turn.progress.answer.clone().unwrap_or_else(|| Answer::new(Action::Reply, ""));
                let history = merge(self.store.history(&turn.party, 20)?);
                let written = answer.summary.as_deref().filter(|summary| !summary.trim().is_empty());
                // An excerpt never replaces a summary that an agent wrote.
                let derived = self
                    .store
                    .summary_and_stance(&turn.party)?
                    .0
                    .is_none_or(|old| Author::ALL.iter().any(|author| old.starts_with(&format!("{author}: "))));
                let summary = written
                    .map(|summary| shorten(&codes::mask(summary), LONGEST_SUMMARY))
                    .or_else(|| derived.then(|| excerpt(history.iter())));
                self.store.remember(
                    &turn.party,
                    summary.as_deref().filter(|summary| !summary.is_empty()),
                    answer.state.map(|state| state.bounded()).as_ref(),
                    self.now(),
                )?;
                let mut kept = Vec::new();
                for claim in answer.facts.iter().take(MOST_FACTS_A_TURN) {
                    kept.extend(self.audit(turn, claim)?);
                }
                let latest: Vec<_> = history.iter().rev().filter_map(|record| record.classification).take(6).collect();
                let drifted =
                    self.store.relationship(&turn.party)?.0.and_then(|current| memory::drift(current, &latest));
                if let Some((to, source)) = answer
                    .relationship
                    .map(|to| (to, "agent"))
                    .or(drifted.map(|to| (to, "tone")))
                    .filter(|_| !turn.address.group)
                {
                    self.propose(&turn.party, to, source)?;
                }
                let detail = json!({"summary": if written.is_some() { "agent" } else { "excerpt" }, "facts": kept});
                self.step(turn, Step::WriteBack, Actor::Machine, detail)?;
            }
            self.close(turn, Outcome::Answered, Actor::Machine, json!({}))
        })
    }

    /// Gives the id of the fact, if it was kept.
    fn audit(&self, turn: &Turn, claim: &Claim) -> Result<Option<i64>> {
        let cited = claim.message.map(|id| self.store.their_message(&turn.party, id)).transpose()?.unwrap_or(false);
        match memory::audit(claim, &self.store.facts(&turn.party)?, |_| cited) {
            Audit::Keep => self.store.add_fact(&turn.party, claim).map(Some),
            Audit::AlreadyKnown => Ok(None),
            Audit::Refuse(why) => self.note(turn, "fact-refused", Actor::Machine, json!({"why": why})).map(|()| None),
            Audit::Contradicts(others) => {
                let id = self.store.add_fact(&turn.party, claim)?;
                others.iter().chain([&id]).try_for_each(|fact| self.store.set_disputed(*fact, true))?;
                self.tell(
                    turn,
                    Notice::Contradiction,
                    &id.to_string(),
                    &format!("fact {id} contradicts {others:?}; see `people`"),
                )?;
                Ok(Some(id))
            }
        }
    }
}
