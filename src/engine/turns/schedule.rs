//! The order of turns: one at a time for each person, and many people at once.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::advancing::{Surroundings, Want, advance};
use super::answers;
use crate::domain::cause::Blockage;
use crate::domain::context::Context;
use crate::domain::exchange::{Outgoing, Purpose};
use crate::domain::gates::Cleared;
use crate::domain::ids::TurnId;
use crate::domain::job::{Job, Sending};
use crate::domain::lifecycle::Wait;
use crate::domain::turn::{Stage, Turn};
use crate::engine::channels::{Channels, Slot};
use crate::engine::port::{Call, Candidate, Drafted, Effect, Outside};
use crate::engine::scope::{Resources, Scope};
use crate::engine::{journal, memory};
use crate::store;

const MOST_DRAFTS_AT_ONCE: usize = 8;
/// How long a send waits for an earlier paste to be cleared from its box.
const UNTIL_BOX_IS_CLEAR: Duration = Duration::from_secs(3);
/// `run --once` sits out a first retry that is due within this time.
const SHORT_RETRY: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Turns {
    drafting: HashSet<TurnId>,
    /// Some turn is moving, or waits only briefly.
    under_way: bool,
    /// Some turn waits for a channel or an agent to come free.
    wanting: bool,
    wake_at: Option<Duration>,
}

impl Turns {
    pub fn is_idle(&self) -> bool {
        !self.under_way && self.drafting.is_empty()
    }

    pub fn is_wanting(&self) -> bool {
        self.wanting
    }

    /// When the first wait ends.
    pub fn wake_at(&self) -> Duration {
        self.wake_at.unwrap_or(Duration::MAX)
    }

    pub fn take_drafted(&mut self, scope: &Scope, drafted: &Drafted) -> Result<()> {
        scope.store.write(|| answers::take_drafted(scope, drafted))?;
        self.drafting.remove(&drafted.turn);
        Ok(())
    }

    pub fn advance_all(
        &mut self,
        channels: &mut Channels,
        resources: &Resources,
        outside: &mut dyn Outside,
    ) -> Result<()> {
        let Resources { store, clock, .. } = resources;
        let mut busy_parties: HashSet<String> = HashSet::new();
        (self.under_way, self.wanting, self.wake_at) = (false, false, None);
        let changes = store.changes();
        for listed in store.open_turns()? {
            let _span = tracing::info_span!("turn", id = listed.id.0).entered();
            // An earlier turn's step can close a later one.
            let mut turn = if store.changes() == changes { listed } else { store.turn(listed.id)? };
            let mut moving = self.drafting.contains(&turn.id) || channels.is_sending(turn.id);
            if !moving && turn.is_open() {
                let (behind, slot) = (busy_parties.contains(&turn.party), channels.get_mut(&turn.address.channel));
                match self.advance_one(&mut turn, behind, slot, resources, outside) {
                    Ok(is_moving) => moving = is_moving,
                    Err(error) if store::is_temporary(&error) => return Err(error),
                    // One bad turn must not stop the rest.
                    Err(error) => {
                        turn = store.turn(turn.id)?;
                        turn.block(Blockage::Internal(format!("{error:#}")))?;
                        journal::commit(&resources.scope(), &mut turn)?;
                    }
                }
            }
            if turn.is_open() && (moving || turn.waits_for().is_none_or(Wait::is_brief)) {
                busy_parties.insert(turn.party.clone());
                self.under_way = true;
            }
            if let Some(Ok(delay)) =
                turn.waits_until().map(|until| Duration::try_from(until.duration_since(clock.now())))
            {
                self.wake_at = Some(self.wake_at().min(clock.elapsed() + delay));
                self.under_way |=
                    turn.stage.failures() == 1 && delay <= SHORT_RETRY && channels.iter().all(Slot::can_send);
            }
        }
        Ok(())
    }

    /// Gives whether the turn is moving, as opposed to waiting.
    fn advance_one(
        &mut self,
        turn: &mut Turn,
        behind: bool,
        slot: Option<&mut Slot>,
        resources: &Resources,
        outside: &mut dyn Outside,
    ) -> Result<bool> {
        let scope = &resources.scope();
        match &slot {
            None if matches!(turn.stage, Stage::Attempted(_)) => {
                return journal::apply(scope, turn, |turn| turn.block(Blockage::ChannelOff)).map(|()| false);
            }
            // What came while we were away is read before anything older moves on.
            Some(slot) if !slot.has_read() => return Ok(true),
            _ => {}
        }
        let around = Surroundings { behind, channel_ready: slot.as_ref().is_some_and(|slot| slot.can_send()) };
        match (advance(scope, turn, around)?, slot) {
            (Want::Nothing, _) => return Ok(false),
            (Want::Draft(context), _) if self.drafting.len() < MOST_DRAFTS_AT_ONCE => {
                let call = draft_call(scope, turn, &context)?;
                self.drafting.insert(turn.id);
                outside.start(Effect::Call(call.into()), &resources.config);
            }
            (Want::Send(reply, purpose), Some(slot)) if slot.is_free() => {
                if let Some(sending) = begin_send(scope, turn, reply, purpose, slot.abilities.input_box)? {
                    slot.start(Job::Prepare(sending.into()), resources, outside);
                }
            }
            _ => self.wanting = true,
        }
        Ok(true)
    }
}

fn draft_call(scope: &Scope, turn: &Turn, context: &Context) -> Result<Call> {
    let candidate =
        |agent: &String| Ok(Candidate { context: memory::context_for(scope, agent, context)?, agent: agent.clone() });
    let candidates = scope
        .party_of(turn)
        .iter()
        .flat_map(|party| turn.agents_to_ask(&party.agents))
        .map(candidate)
        .collect::<Result<_>>()?;
    Ok(Call::Draft { turn: turn.id, revision: turn.progress.revision, candidates })
}

/// A paste is recorded before it is made, so that it can be cleared after a crash.
fn begin_send(
    scope: &Scope,
    turn: &mut Turn,
    reply: Cleared,
    purpose: Purpose,
    input_box: bool,
) -> Result<Option<Sending>> {
    if input_box && purpose != Purpose::Check {
        if scope.store.chat(&turn.address)?.pasted.is_some() {
            turn.wait(Wait::Channel, Some(scope.now() + UNTIL_BOX_IS_CLEAR));
            return journal::commit(scope, turn).map(|()| None);
        }
        scope.store.set_pasted(turn.chat, Some(reply.text()))?;
    }
    let answering = scope.store.messages_of(turn.id)?.into_iter().map(|record| record.message).collect();
    let outgoing = Outgoing { reply, purpose, answering, halted: Arc::default() };
    Ok(Some(Sending { turn: turn.id, revision: turn.progress.revision, outgoing }))
}
