//! What the engine does between a channel's steps: it commits the attempt, and settles it.

use anyhow::Result;

use crate::domain::backoff::Backoff;
use crate::domain::exchange::{Finding, Leftover, NotSent, Prepared};
use crate::domain::job::Sending;
use crate::domain::lifecycle::Outcome;
use crate::domain::message::Address;
use crate::domain::send::{Attempt, Evidence, SendStatus};
use crate::engine::scope::Scope;
use crate::engine::{alerts, journal, questions};

/// How often a send whose outcome is open is looked for again.
const MOST_CHECKS: u32 = 6;
const LOOK_AGAIN: Backoff = Backoff::seconds(5, 3, 1215);

/// Gives the attempt, if the send is to go ahead once this is committed.
pub fn take_prepared(scope: &Scope, sending: &Sending, prepared: &Prepared) -> Result<Option<Attempt>> {
    let (store, outgoing) = (scope.store, &sending.outgoing);
    let mut turn = store.turn(sending.turn)?;
    let unchanged = scope.party_of(&turn).is_some_and(|party| turn.still_sends(sending.revision, party.mode));
    if !unchanged || store.is_paused(&turn.party)? {
        return Ok(None);
    }
    let before = turn.take_prepared(prepared, outgoing.purpose, scope.now())?;
    let attempt =
        before.map(|before| store.begin_attempt(&turn, outgoing.reply.text(), before, scope.now())).transpose()?;
    attempt.iter().try_for_each(|attempt| turn.take_attempt(attempt))?;
    if turn.outcome() == Some(Outcome::Pasted) {
        // It is the owner's now, so it is not ours to clear.
        store.set_pasted(turn.chat, None)?;
        questions::take_plan(scope, &mut turn)?;
    }
    journal::commit(scope, &mut turn).map(|()| attempt)
}

/// The channel failed in the middle of a send. Before the attempt that is an obstacle, so that a send
/// which always crashes it ends with the owner.
pub fn take_interruption(scope: &Scope, sending: &Sending, why: &str) -> Result<()> {
    let mut turn = scope.store.turn(sending.turn)?;
    if turn.still_sends(sending.revision, turn.mode) {
        turn.take_obstacle(why, scope.now())?;
    }
    journal::commit(scope, &mut turn)
}

/// What the job that made the paste says of it. No later job can know whether it went to another chat.
pub fn take_paste(scope: &Scope, address: &Address, leftover: Leftover) -> Result<()> {
    let chat = scope.store.chat(address)?;
    if chat.pasted.is_some() {
        scope.store.set_paste_traced(chat.id, true)?;
    }
    take_leftover(scope, address, leftover)
}

pub fn take_leftover(scope: &Scope, address: &Address, leftover: Leftover) -> Result<()> {
    let chat = scope.store.chat(address)?;
    let (tells_the_owner, is_over) = match leftover {
        Leftover::None => (false, true),
        Leftover::NotFound => (chat.pasted.is_some() && !scope.store.is_paste_traced(chat.id)?, true),
        Leftover::Possible => (false, false),
        Leftover::Unseen => (true, false),
        Leftover::Stuck => (true, true),
    };
    if tells_the_owner {
        alerts::raise_leftover(scope, &chat)?;
    }
    if is_over { scope.store.set_pasted(chat.id, None) } else { Ok(()) }
}

pub fn take_refusal(scope: &Scope, attempt: &Attempt, refusal: &NotSent) -> Result<()> {
    let mut turn = scope.store.turn(attempt.turn)?;
    scope.store.settle_attempt(attempt.id, SendStatus::NotSent, None)?;
    journal::apply(scope, &mut turn, |turn| turn.take_refusal(refusal, scope.now()))
}

/// `submitted` is what the channel said of the send itself, if this follows it directly.
pub fn take_finding(scope: &Scope, attempt: &Attempt, submitted: Option<&Evidence>, finding: &Finding) -> Result<()> {
    let (stored, mut turn) = (scope.store.attempt(attempt.id)?, scope.store.turn(attempt.turn)?);
    let mut signals = submitted.cloned().unwrap_or_default();
    signals.extend(finding.evidence.clone());
    let looks_again = finding.look_again && attempt.checks < MOST_CHECKS;
    let check_at = looks_again.then(|| scope.now() + LOOK_AGAIN.after(attempt.checks));
    let status = if stored.status.is_settled() { stored.status } else { finding.status };
    scope.store.settle_attempt(attempt.id, status, check_at)?;
    if finding.box_empty && stored.status == SendStatus::Pending {
        scope.store.set_pasted(turn.chat, None)?;
    }
    journal::apply(scope, &mut turn, |turn| turn.take_finding(&stored, finding, signals))
}
