//! Having an agent draw facts and a summary from a chat that the owner answered alone. Nothing is sent to anyone.

use anyhow::Result;
use jiff::SignedDuration;

use super::context::{context_for, person};
use super::write_back::{Kept, keep_fact, written_summary};
use crate::domain::answer::Answer;
use crate::domain::cause::Cause;
use crate::domain::context::{Context, Entry, PROTOCOL};
use crate::domain::history::{Record, merge};
use crate::domain::ids::{ChatId, MessageId, TurnId};
use crate::domain::iso_time::local_time;
use crate::domain::ledger::Entry as Step;
use crate::domain::lifecycle::Actor;
use crate::domain::memory::MOST_FACTS_A_TURN;
use crate::domain::message::Kind;
use crate::domain::policy::{Mode, Party};
use crate::domain::redact::map_text;
use crate::domain::summary::is_excerpt;
use crate::engine::alerts::{self, About};
use crate::engine::port::{Call, Candidate, CaughtUp, Effect, Outside};
use crate::engine::scope::{Resources, Scope};
use crate::store::{Chat, DueCatchUp};

/// Of a longer stretch, only the latest are read.
const MOST_MESSAGES: usize = 100;
/// So many fit in a request of the default size, however long they are.
const MESSAGES_A_REQUEST: usize = 25;
const MOST_TRIES: u32 = 3;
const BETWEEN_TRIES: SignedDuration = SignedDuration::from_hours(1);
/// However short the owner's `takeover`, one chat's stretches are read no more often than this.
const BETWEEN_STRETCHES: SignedDuration = SignedDuration::from_mins(15);

/// The owner has written in `chat`. It is read once they have left it alone for as long as a takeover lasts.
pub fn plan_catch_up(scope: &Scope, party: &Party, chat: &Chat) -> Result<()> {
    match reader(scope, party)? {
        Some(_) => scope.store.plan_catch_up(chat.id, chat.takeover_until.unwrap_or(scope.now()), BETWEEN_STRETCHES),
        None => Ok(()),
    }
}

/// The agent that would be given the party's next message, if it takes such requests. A group's agent is given only
/// what bears on a mention.
fn reader<'a>(scope: &Scope, party: &'a Party) -> Result<Option<&'a String>> {
    let catches_up = |name: &&String| scope.config.agents.get(*name).is_some_and(|agent| agent.catch_up);
    let agent = party.agents.first().filter(catches_up).filter(|_| !party.group && party.mode > Mode::DryRun);
    Ok(if agent.is_none() || scope.store.is_paused(&party.id)? { None } else { agent })
}

/// What an agent is reading.
struct Stretch {
    chat: ChatId,
    party: String,
    summary: Option<String>,
    messages: Vec<Record>,
    has_more: bool,
}

/// One at a time, so that they never crowd out replies.
#[derive(Default)]
pub struct CatchUps(Option<Stretch>);

impl CatchUps {
    pub fn is_idle(&self) -> bool {
        self.0.is_none()
    }

    pub fn start_due(&mut self, resources: &Resources, outside: &mut dyn Outside) -> Result<()> {
        if !self.is_idle() {
            return Ok(());
        }
        for due in resources.store.due_catch_ups(resources.clock.now())? {
            if let Some((stretch, candidate)) = resources.store.write(|| begin(&resources.scope(), &due))? {
                self.0 = Some(stretch);
                outside.start(Effect::Call(Call::CatchUp(candidate.into()).into()), &resources.config);
                break;
            }
        }
        Ok(())
    }

    pub fn take(&mut self, scope: &Scope, CaughtUp { agent, outcome }: &CaughtUp) -> Result<()> {
        let Some(stretch) = &self.0 else { return Ok(()) };
        scope.store.write(|| match outcome {
            Ok(answer) if stretch.still_stands(scope)? => stretch.keep(scope, agent, answer),
            Ok(_) => Ok(()),
            Err(failure) => {
                let step = Step::AgentFailed { agent: agent.clone(), why: failure.to_string() };
                scope.record(Some(stretch.chat), Actor::Unavailable, &step)
            }
        })?;
        self.0 = None;
        Ok(())
    }
}

fn begin(scope: &Scope, due: &DueCatchUp) -> Result<Option<(Stretch, Candidate)>> {
    let (store, party) = (scope.store, scope.config.party(&due.party).ok());
    let agent = party.map(|party| reader(scope, party)).transpose()?.flatten();
    let mut messages = store.messages_after(&due.party, due.covered, MOST_MESSAGES)?;
    messages.retain(|record| record.message.kind.is_spoken() && record.message.kind != Kind::Note);
    let Some((party, agent)) = party.zip(agent).filter(|_| !messages.is_empty()) else {
        return store.drop_catch_up(due.chat).map(|()| None);
    };
    let has_more = messages.len() > MESSAGES_A_REQUEST;
    messages.truncate(MESSAGES_A_REQUEST);
    store.try_catch_up(due.chat, scope.now(), (due.tries + 1 < MOST_TRIES).then(|| scope.now() + BETWEEN_TRIES))?;
    let summary = store.summary_and_stance(&party.id)?.0;
    let stretch = Stretch { chat: due.chat, party: party.id.clone(), summary, messages, has_more };
    let context = context_for(scope, agent, &stretch.request(scope, party, &due.channel)?)?;
    Ok(Some((stretch, Candidate { agent: agent.clone(), context })))
}

impl Stretch {
    fn request(&self, scope: &Scope, party: &Party, channel: &str) -> Result<Context> {
        let (Scope { store, config, local, .. }, zone) = (scope, scope.local.time_zone());
        let mut context = Context {
            protocol: PROTOCOL,
            turn: TurnId(0),
            catch_up: true,
            person: person(scope, party)?,
            channel: channel.to_owned(),
            owner: config.identity.owner.clone(),
            agent: config.identity.agent.clone(),
            now: local_time(scope.now(), zone),
            weekday: local.strftime("%A").to_string(),
            new_messages: merge(self.messages.clone()).into_iter().map(|record| Entry::new(record, zone)).collect(),
            summary: self.summary.clone().filter(|summary| !is_excerpt(summary)).unwrap_or_default(),
            facts: store.facts(&party.id)?,
            ..Context::default()
        };
        context.fit(config.memory.budget, 0, &[])?;
        Ok(context)
    }

    /// Not if a message has been erased, changed or moved since, or if someone has written a newer summary.
    fn still_stands(&self, Scope { store, .. }: &Scope) -> Result<bool> {
        for read in &self.messages {
            let is_the_same = store.message(read.id)?.is_some_and(|now| now.message == read.message);
            if !is_the_same || store.party_of_message(read.id)?.as_ref() != Some(&self.party) {
                return Ok(false);
            }
        }
        Ok(store.summary_and_stance(&self.party)?.0 == self.summary)
    }

    /// Whatever else the answer holds, such as a reply, is dropped.
    fn keep(&self, scope: &Scope, agent: &str, answer: &Answer) -> Result<()> {
        let (store, redactor) = (scope.store, scope.store.redactor(&self.party)?);
        let answer = map_text(answer, |text| redactor.restore(text))?;
        if let Some(summary) = written_summary(&answer) {
            store.remember(&self.party, Some(&summary), None, scope.now())?;
        }
        let mut facts = Vec::new();
        for claim in answer.facts.iter().take(MOST_FACTS_A_TURN) {
            let Kept::Fact { fact, against } = keep_fact(scope, &self.party, claim)? else { continue };
            if !against.is_empty() {
                alerts::raise(scope, About::Party(&self.party), fact, Cause::Contradiction { fact, others: against })?;
            }
            facts.push(fact);
        }
        let through = self.messages.last().map_or(MessageId(0), |record| record.id);
        store.advance_catch_up(self.chat, through, self.has_more.then(|| scope.now()))?;
        scope.record(Some(self.chat), Actor::Manual, &Step::CaughtUp { agent: agent.to_owned(), through, facts })
    }
}
