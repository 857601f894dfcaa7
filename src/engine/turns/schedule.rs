//! The order of turns: one at a time for each person, and many people at once.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use super::advancing::{Surroundings, Want, advance};
use super::agenda::{Agenda, Server, Standing};
use super::answers;
use crate::domain::cause::Blockage;
use crate::domain::context::Context;
use crate::domain::exchange::{Outgoing, Purpose};
use crate::domain::gates::Cleared;
use crate::domain::ids::TurnId;
use crate::domain::job::{Job, Sending};
use crate::domain::lifecycle::Wait;
use crate::domain::media::Unopened;
use crate::domain::turn::{Stage, Turn};
use crate::engine::channels::{Channels, Slot};
use crate::engine::port::{Call, Candidate, Drafted, Effect, Outside};
use crate::engine::scope::{Resources, Scope};
use crate::engine::{journal, memory};
use crate::store;

/// For each agent, so that one that hangs holds up no other.
const MOST_DRAFTS_AT_ONCE: usize = 8;
/// How long a send waits for an earlier paste to be cleared from its box.
const UNTIL_BOX_IS_CLEAR: Duration = Duration::from_secs(3);
/// `run --once` sits out a first retry that is due within this time.
const SHORT_RETRY: Duration = Duration::from_secs(2);
/// A draft can grow too old while it waits for something else, so every turn is looked at this often.
const LOOK_AT_ALL: SignedDuration = SignedDuration::from_mins(1);

/// Where a look has left a turn.
enum Motion {
    Waiting,
    Moving,
    Queued(Server),
}

#[derive(Default)]
pub struct Turns {
    agenda: Agenda,
    /// With the first agent that each was given to.
    drafting: HashMap<TurnId, String>,
    /// When every turn was last looked at, and which channels had been read and could send.
    looked_at_all: Option<(Timestamp, Vec<[bool; 2]>)>,
    retry_is_near: bool,
    wake_at: Option<Duration>,
}

impl Turns {
    pub fn is_idle(&self) -> bool {
        !self.agenda.has_any_under_way() && !self.retry_is_near && self.drafting.is_empty()
    }

    /// Whether some turn waits for a channel or an agent to come free.
    pub fn is_wanting(&self) -> bool {
        self.agenda.has_a_queue()
    }

    /// When the first wait ends.
    pub fn wake_at(&self) -> Duration {
        self.wake_at.unwrap_or(Duration::MAX)
    }

    /// After a change that may concern any turn, such as a command or a new config.
    pub fn reconsider(&mut self) {
        self.looked_at_all = None;
    }

    pub fn take_drafted(&mut self, scope: &Scope, drafted: &Drafted) -> Result<()> {
        scope.store.write(|| answers::take_drafted(scope, drafted))?;
        self.drafting.remove(&drafted.turn);
        self.agenda.look_at([drafted.turn]);
        Ok(())
    }

    /// Moves the turns that something has happened to, oldest first.
    pub fn advance_due(
        &mut self,
        channels: &mut Channels,
        resources: &Resources,
        outside: &mut dyn Outside,
    ) -> Result<()> {
        let Resources { store, clock, .. } = resources;
        self.find_due(channels, resources)?;
        while let Some(id) = self.agenda.next(|server| self.is_free(server, channels)) {
            let standing = self.look_at(id, channels, resources, outside)?;
            // One turn's step can close another, or begin one.
            self.agenda.look_at(store.take_saved_turns());
            self.agenda.file(id, standing);
        }
        let now = clock.now();
        let delay = |until: Timestamp| Duration::try_from(until.duration_since(now)).unwrap_or_default();
        self.wake_at = self.agenda.first_timer().map(|until| clock.elapsed() + delay(until));
        self.retry_is_near = self.agenda.has_a_retry_by(now + SHORT_RETRY) && channels.iter().all(Slot::can_send);
        Ok(())
    }

    fn find_due(&mut self, channels: &Channels, Resources { store, clock, .. }: &Resources) -> Result<()> {
        let now = clock.now();
        let readiness: Vec<_> = channels.iter().map(|slot| [slot.has_read(), slot.can_send()]).collect();
        let still_holds = |(at, known): &(Timestamp, _)| (*at..*at + LOOK_AT_ALL).contains(&now) && *known == readiness;
        if !self.looked_at_all.as_ref().is_some_and(still_holds) {
            self.agenda.look_at(store.open_turn_ids()?);
            self.agenda.look_at_all();
            self.looked_at_all = Some((now, readiness));
        }
        self.agenda.look_at(store.take_saved_turns());
        self.agenda.pass_time(now);
        Ok(())
    }

    fn is_free(&self, server: &Server, channels: &Channels) -> bool {
        match server {
            Server::Agent(agent) => self.drafting.values().filter(|busy| *busy == agent).count() < MOST_DRAFTS_AT_ONCE,
            Server::Channel(channel) => channels.get(channel).is_none_or(Slot::is_free),
        }
    }

    /// Gives `None` if the turn is no longer open.
    fn look_at(
        &mut self,
        id: TurnId,
        channels: &mut Channels,
        resources: &Resources,
        outside: &mut dyn Outside,
    ) -> Result<Option<Standing>> {
        let _span = tracing::info_span!("turn", id = id.0).entered();
        let (store, now) = (&resources.store, resources.clock.now());
        // One that was begun in a transaction that failed has no row.
        let Some(mut turn) = store.open_turn(id)? else { return Ok(None) };
        let behind = self.agenda.is_behind(&turn.party, id);
        let motion = match self.advance_one(&mut turn, behind, channels, resources, outside) {
            Ok(motion) => motion,
            Err(error) if store::is_temporary(&error) => return Err(error),
            // One bad turn must not stop the rest.
            Err(error) => {
                turn = store.turn(id)?;
                turn.block(Blockage::Internal(format!("{error:#}")))?;
                return journal::commit(&resources.scope(), &mut turn).map(|()| None);
            }
        };
        Ok(turn.is_open().then(|| Standing {
            under_way: !matches!(motion, Motion::Waiting) || turn.waits_for().is_none_or(Wait::is_brief),
            behind,
            queued_for: if let Motion::Queued(server) = motion { Some(server) } else { None },
            until: turn.waits_until().filter(|until| *until > now),
            retries: turn.stage.failures() == 1,
            party: turn.party,
        }))
    }

    fn advance_one(
        &mut self,
        turn: &mut Turn,
        behind: bool,
        channels: &mut Channels,
        resources: &Resources,
        outside: &mut dyn Outside,
    ) -> Result<Motion> {
        let scope = &resources.scope();
        let agent = scope.party_of(turn).and_then(|party| party.agents.first()).cloned().unwrap_or_default();
        let (its_agent, its_channel) = (Server::Agent(agent.clone()), Server::Channel(turn.address.channel.clone()));
        let agent_free = self.is_free(&its_agent, channels);
        match channels.get(&turn.address.channel) {
            _ if self.drafting.contains_key(&turn.id) => return Ok(Motion::Moving),
            // A send that is called off changes nothing in its turn, so only the channel's coming free tells.
            _ if channels.is_sending(turn.id) => return Ok(Motion::Queued(its_channel)),
            None if matches!(turn.stage, Stage::Attempted(_)) => {
                return journal::apply(scope, turn, |turn| turn.block(Blockage::ChannelOff)).map(|()| Motion::Waiting);
            }
            // What came while we were away is read before anything older moves on.
            Some(slot) if !slot.has_read() => return Ok(Motion::Moving),
            _ => {}
        }
        let slot = channels.get_mut(&turn.address.channel);
        let channel_ready = slot.as_ref().is_some_and(|slot| slot.can_send());
        Ok(match (advance(scope, turn, Surroundings { behind, agent_free, channel_ready })?, slot) {
            (Want::Agent, _) => Motion::Queued(its_agent),
            (Want::Draft(context), _) => {
                let candidates = candidates(scope, turn, &context)?;
                let call = Call::Draft { turn: turn.id, revision: turn.progress.revision, candidates };
                self.drafting.insert(turn.id, agent);
                outside.start(Effect::Call(call.into()), &resources.config);
                Motion::Moving
            }
            (Want::Send(reply, purpose), Some(slot)) if slot.is_free() => {
                match begin_send(scope, turn, reply, purpose, slot.abilities.input_box)? {
                    Some(sending) => slot.start(Job::Prepare(sending.into()), resources, outside),
                    None => return Ok(Motion::Waiting),
                }
                Motion::Queued(its_channel)
            }
            (Want::Send(..), Some(_)) => Motion::Queued(its_channel),
            (Want::Nothing | Want::Send(..), _) => Motion::Waiting,
        })
    }
}

pub fn candidates(scope: &Scope, turn: &Turn, context: &Context) -> Result<Vec<Candidate>> {
    let candidate =
        |agent: &String| Ok(Candidate { context: memory::context_for(scope, agent, context)?, agent: agent.clone() });
    let agents = scope.party_of(turn).into_iter().flat_map(|party| turn.agents_to_ask(&party.agents));
    let mut candidates = agents.map(candidate).collect::<Result<Vec<_>>>()?;
    // A fallback that may not see the pictures, and has nothing else to go by, could only guess.
    let is_blind = |Candidate { context, .. }: &Candidate| {
        turn.answers_messages() && context.new_messages.iter().all(|entry| entry.unopened == Some(Unopened::NoText))
    };
    if !candidates.iter().all(is_blind) {
        candidates.retain(|candidate| !is_blind(candidate));
    }
    Ok(candidates)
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
