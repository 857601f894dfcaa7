//! After a confirmed send: summary, facts and the agent's state, in one transaction.

use anyhow::Result;

use super::relationships::propose;
use crate::domain::answer::{Action, Answer};
use crate::domain::cause::Cause;
use crate::domain::codes;
use crate::domain::history::merge;
use crate::domain::ids::FactId;
use crate::domain::ledger::Entry;
use crate::domain::lifecycle::{Actor, Outcome, State};
use crate::domain::memory::{self, Audit, Claim, LONGEST_SUMMARY, MOST_FACTS_A_TURN};
use crate::domain::policy::Mode;
use crate::domain::summary::{excerpt, is_excerpt};
use crate::domain::text::shorten;
use crate::domain::turn::{Turn, Writer};
use crate::engine::scope::Scope;
use crate::engine::{journal, questions};

/// The messages that an excerpt and the tone are taken from.
const RECENT_MESSAGES: usize = 20;
const MESSAGES_FOR_TONE: usize = 6;

pub fn write_back(scope: &Scope, turn: &mut Turn) -> Result<()> {
    scope.store.write(|| {
        if turn.state() == State::Sent {
            questions::take_plan(scope, turn)?;
            if turn.writer() == Some(Writer::Owner) {
                questions::take_owners_reply(scope, turn)?;
            }
            remember(scope, turn)?;
        }
        journal::apply(scope, turn, |turn| turn.close(Outcome::Answered, Actor::Machine, None))
    })
}

/// Of a turn that is left to the owner. The agent's other notes tell of a reply, and none has gone.
pub fn keep_summary(scope: &Scope, turn: &Turn) -> Result<()> {
    let Some(summary) = turn.notes.as_ref().and_then(written_summary) else { return Ok(()) };
    scope.store.remember(&turn.party, Some(&summary), None, scope.now())
}

/// Of a turn whose draft the owner has made needless by answering. What the agent learnt of the person still holds.
/// The caller commits the turn.
pub fn keep_facts(scope: &Scope, turn: &mut Turn) -> Result<()> {
    let notes = turn.notes.clone().filter(|_| turn.mode > Mode::DryRun && turn.stage.draft().is_some());
    let claims = notes.map(|notes| notes.facts).unwrap_or_default();
    claims.iter().take(MOST_FACTS_A_TURN).try_for_each(|claim| audit(scope, turn, claim).map(drop))
}

pub fn written_summary(notes: &Answer) -> Option<String> {
    let summary = notes.summary.as_deref().filter(|summary| !summary.trim().is_empty())?;
    Some(shorten(&codes::mask(summary), LONGEST_SUMMARY))
}

fn remember(scope: &Scope, turn: &mut Turn) -> Result<()> {
    let (store, notes) = (scope.store, turn.notes.clone().unwrap_or_else(|| Answer::new(Action::Reply, "")));
    let history = merge(store.history(&turn.party, RECENT_MESSAGES)?);
    let written = written_summary(&notes);
    // An excerpt never replaces a summary that an agent wrote.
    let may_excerpt = store.summary_and_stance(&turn.party)?.0.is_none_or(|old| is_excerpt(&old));
    let summary =
        written.clone().or_else(|| may_excerpt.then(|| excerpt(history.iter()))).filter(|text| !text.is_empty());
    store.remember(&turn.party, summary.as_deref(), notes.state.map(|state| state.bounded()).as_ref(), scope.now())?;
    let mut kept = Vec::new();
    for claim in notes.facts.iter().take(MOST_FACTS_A_TURN) {
        kept.extend(audit(scope, turn, claim)?);
    }
    journal::commit(scope, turn)?;
    let tone: Vec<_> =
        history.iter().rev().filter_map(|record| record.classification).take(MESSAGES_FOR_TONE).collect();
    let drifted = store.relationship(&turn.party)?.0.and_then(|current| memory::drift(current, &tone));
    let change = notes.relationship.map(|to| (to, "agent")).or(drifted.map(|to| (to, "tone")));
    if let Some((to, source)) = change.filter(|_| !turn.address.group) {
        propose(scope, &turn.party, to, source)?;
    }
    Ok(turn.write_back(if written.is_some() { "agent" } else { "excerpt" }, kept)?)
}

/// Gives the id of the fact, if it was kept.
fn audit(scope: &Scope, turn: &mut Turn, claim: &Claim) -> Result<Option<FactId>> {
    match keep_fact(scope, &turn.party, claim)? {
        Kept::Fact { fact, against } => {
            if !against.is_empty() {
                turn.alert(fact, Cause::Contradiction { fact, others: against });
            }
            return Ok(Some(fact));
        }
        Kept::AlreadyKnown => {}
        Kept::Refused(why) => turn.note(Actor::Machine, Entry::FactRefused { why }),
    }
    Ok(None)
}

pub enum Kept {
    /// It and those that it goes `against` are marked as disputed.
    Fact {
        fact: FactId,
        against: Vec<FactId>,
    },
    AlreadyKnown,
    Refused(&'static str),
}

pub fn keep_fact(Scope { store, .. }: &Scope, party: &str, claim: &Claim) -> Result<Kept> {
    let cited = claim.message.map(|id| store.their_message(party, id)).transpose()?.unwrap_or(false);
    Ok(match memory::audit(claim, &store.facts(party)?, |_| cited) {
        Audit::Keep => Kept::Fact { fact: store.add_fact(party, claim)?, against: Vec::new() },
        Audit::AlreadyKnown => Kept::AlreadyKnown,
        Audit::Refuse(why) => Kept::Refused(why),
        Audit::Contradicts(against) => {
            let fact = store.add_fact(party, claim)?;
            against.iter().chain([&fact]).try_for_each(|fact| store.set_disputed(*fact, true))?;
            Kept::Fact { fact, against }
        }
    })
}
