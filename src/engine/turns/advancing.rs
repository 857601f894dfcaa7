//! Takes a turn as far as it can go without an agent or a channel.

use anyhow::Result;

use crate::domain::cause::Cause;
use crate::domain::context::Context;
use crate::domain::exchange::Purpose;
use crate::domain::gates::{Cleared, Review};
use crate::domain::history::Record;
use crate::domain::ids::AttemptId;
use crate::domain::intent::reads_as;
use crate::domain::lifecycle::{Actor, Outcome};
use crate::domain::limits::{DAY, HOUR, Limits};
use crate::domain::media::{Media, Unopened};
use crate::domain::message::Kind;
use crate::domain::policy::Party;
use crate::domain::turn::{Draft, Errand, Facts, Next, Release, Turn, Writer};
use crate::engine::scope::Scope;
use crate::engine::{journal, memory, workflows};

/// What a turn needs from outside.
pub enum Want {
    Nothing,
    /// Its context is not gathered until its agent can take it.
    Agent,
    Draft(Box<Context>),
    Send(Cleared, Purpose),
}

/// What the schedule knows and the store does not.
#[derive(Clone, Copy)]
pub struct Surroundings {
    /// An earlier turn with the same party is under way.
    pub behind: bool,
    pub agent_free: bool,
    pub channel_ready: bool,
}

pub fn advance(scope: &Scope, turn: &mut Turn, around: Surroundings) -> Result<Want> {
    let party = scope.party_of(turn).filter(|_| scope.config.channels().contains(&turn.address.channel.as_str()));
    let opening = scope.store.media_held_by(turn.id)?.iter().any(|media| *media != Media::Shown);
    let paused = scope.store.is_paused(&turn.party)?;
    let facts = Facts { now: scope.now(), party, paused, behind: around.behind, opening };
    // A draft that goes straight from the gates to its release would be reviewed twice at one reading of the clock.
    let mut just_reviewed = None;
    loop {
        let (before, mut want, review) = (turn.state(), Want::Nothing, just_reviewed.take());
        match turn.next(facts)? {
            Next::Nothing => {}
            Next::Classify => {
                let messages = scope.store.messages_of(turn.id)?;
                turn.classify(messages.iter().filter_map(|record| Some(record.classification?.intent)).collect())?;
            }
            Next::Observe(party) => scope.store.write(|| {
                workflows::take_cancellations(scope, turn, party)?;
                journal::apply(scope, turn, |turn| turn.close(Outcome::Observed, Actor::Machine, None))
            })?,
            Next::Load(party) => want = load(scope, turn, party, around)?,
            Next::Gate(party) => {
                let review = memory::review_draft(scope, party, turn)?;
                turn.gate(just_reviewed.insert(review))?
            }
            Next::Release(party) => want = release(scope, turn, party, review, around)?,
            Next::WriteBack => memory::write_back(scope, turn)?,
        }
        journal::commit(scope, turn)?;
        if turn.state() == before || !turn.is_open() || !matches!(want, Want::Nothing) {
            return Ok(want);
        }
    }
}

fn latest_reply(scope: &Scope, party: &Party) -> Result<Option<AttemptId>> {
    Ok(scope.store.replies_to(&party.id, 1)?.first().map(|attempt| attempt.id))
}

fn load(scope: &Scope, turn: &mut Turn, party: &Party, around: Surroundings) -> Result<Want> {
    let messages = scope.store.messages_of(turn.id)?;
    let workflows::Bearing { is_due, is_all: only_decides } = workflows::bearing(scope, party, turn, &messages)?;
    let is_urgent = messages.iter().filter_map(|record| record.classification).any(|found| found.intent.is_urgent());
    if !is_due && !is_urgent && turn.wait_for_duty(&scope.local, party) {
        return Ok(Want::Nothing);
    }
    let mut for_the_owner = None;
    if turn.answers_messages() && !only_decides {
        let is_in_distress = scope.store.question_of(turn.id)?.is_some_and(|item| item.matter.is_urgent());
        let may_ask_to_type = !party.group && !is_in_distress;
        let part = |record: &Record| {
            (
                counts_as(scope, party, record, may_ask_to_type),
                workflows::intent_of(scope, party, &record.message, record.classification),
            )
        };
        let parts: Vec<_> = messages.iter().map(part).collect();
        // What nobody heard or saw is the owner's, whatever the agent makes of the rest.
        if let Some(why) = messages.iter().find_map(Record::unopened).filter(|_| !is_urgent) {
            turn.alert("", Cause::Unopened(why));
        }
        for_the_owner = turn.triage(&parts, is_due)?;
    }
    let is_external = |name: &String| scope.config.agents.get(name).is_some_and(|agent| agent.is_external());
    if !turn.is_open() || around.behind || turn.awaits_external(party.agents.iter().position(is_external)) {
        return Ok(Want::Nothing);
    }
    let needs_no_agent = for_the_owner.is_some() || only_decides;
    if !needs_no_agent && turn.stage.draft().is_none() && memory::awaits_calendars(scope, party)? {
        return Ok(Want::Nothing);
    }
    if !around.agent_free && !needs_no_agent && turn.stage.draft().is_none() {
        return Ok(Want::Agent);
    }
    scope.store.write(|| {
        let (context, mut want) = (memory::context_to_load(scope, turn, party)?, Want::Nothing);
        match turn.load(&context, latest_reply(scope, party)?)? {
            _ if !turn.is_open() => {}
            Some(given) => turn.take_draft(Draft { text: scope.config.identity.unsigned(&given.text), ..given }, "")?,
            None if needs_no_agent => {
                for_the_owner.iter().for_each(|why| turn.alert("", Cause::BesideDecision { why: why.to_string() }));
                workflows::take_request(scope, turn, party)?;
            }
            None => want = Want::Draft(context.into()),
        }
        journal::commit(scope, turn).map(|()| want)
    })
}

/// A picture that the first agent can see is as good as a text. So is a voice message of which a model can say
/// that it was not heard, though not to a whole group or to someone in distress.
fn counts_as(scope: &Scope, party: &Party, record: &Record, may_ask_to_type: bool) -> Kind {
    let agent = party.agents.first().and_then(|name| scope.config.agents.get(name));
    let is_seen = record.has_a_picture_to_show() && agent.is_some_and(|agent| agent.sees_pictures());
    let is_told = record.unopened().is_some_and(Unopened::is_only_unheard)
        && may_ask_to_type
        && agent.is_some_and(|agent| !agent.is_rules());
    if is_seen || is_told { Kind::Text } else { reads_as(&record.message) }
}

/// The daemon's own words about tasks have one bound, their workflow's.
fn with_limits_of_tasks(scope: &Scope, party: &Party) -> Party {
    let all = scope.config.workflows.iter().map(|workflow| workflow.replies_per_hour);
    let own = scope.config.workflow_of(&party.id).map(|workflow| workflow.replies_per_hour);
    let per_hour = own.or(all.max()).unwrap_or(party.limits.per_hour);
    let unbounded = per_hour.saturating_mul(24).min(1 << 20);
    Party { limits: Limits { per_hour, per_day: unbounded, breaker: unbounded, ..party.limits }, ..party.clone() }
}

fn release(
    scope: &Scope,
    turn: &mut Turn,
    party: &Party,
    review: Option<Review>,
    around: Surroundings,
) -> Result<Want> {
    let of_tasks = turn.writer() == Some(Writer::Workflow);
    let party = &if of_tasks { with_limits_of_tasks(scope, party) } else { party.clone() };
    let (store, limits, channel) = (scope.store, &party.limits, &turn.address.channel);
    let abilities = scope.config.abilities(channel);
    let on_channel =
        (abilities.shared_cap && !of_tasks).then(|| store.sends_on_channel(channel, scope.now() - HOUR)).transpose()?;
    let newest_message = match turn.progress.errand {
        Some(Errand::Holding) => store.question_of(turn.id)?.map(|question| question.asked_at),
        // Quiet hours can put one off by most of a day.
        Some(Errand::FollowUp(id)) => Some(turn.created_at.min(store.follow_up(id)?.due_at + DAY)),
        _ => store.messages_of(turn.id)?.iter().map(|record| record.message.at).max(),
    };
    let facts = Release {
        local: &scope.local,
        party,
        review: review.map_or_else(|| memory::review_draft(scope, party, turn), Ok)?,
        latest_reply: latest_reply(scope, party)?,
        newest_message: newest_message.unwrap_or(turn.created_at),
        sends_in_chat: &store.sends_in_chat(
            turn.chat,
            of_tasks,
            limits.per_day.max(limits.per_hour).max(limits.breaker),
        )?,
        sends_on_channel: on_channel.as_deref(),
        input_box: abilities.input_box,
        channel_ready: around.channel_ready,
    };
    Ok(turn.release(facts)?.map_or(Want::Nothing, |(reply, purpose)| Want::Send(reply, purpose)))
}
