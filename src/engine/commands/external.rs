//! What an agent outside the daemon may ask for: only about its own chats, and redacted like any other's.

use anyhow::{Context as _, Result};

use crate::domain::answer::Answer;
use crate::domain::context::{Context, Entry};
use crate::domain::history::merge;
use crate::domain::ids::TurnId;
use crate::domain::policy::Party;
use crate::domain::turn::Turn;
use crate::engine::scope::Scope;
use crate::engine::{journal, memory, turns};
use crate::store::Patience;
use crate::views::search::{SearchLine, SearchResults, search_for_an_agent};

const MOST_HISTORY: usize = 500;

fn agent_of<'a>(scope: &Scope, party: &'a Party) -> Result<&'a String> {
    let is_external = |name: &&String| scope.config.agents.get(*name).is_some_and(|agent| agent.is_external());
    party.agents.iter().find(is_external).with_context(|| format!("`{}` has no external agent", party.id))
}

pub fn load(scope: &Scope, turn: TurnId) -> Result<Context> {
    let mut turn = scope.store.turn(turn)?;
    journal::apply(scope, &mut turn, Turn::show_to_external)?;
    let party = scope.config.party(&turn.party)?;
    memory::context_for(scope, agent_of(scope, party)?, &memory::context(scope, &turn, party)?)
}

pub fn history(scope: &Scope, person: &str, limit: usize) -> Result<Vec<Entry>> {
    let agent = agent_of(scope, scope.config.party(person)?)?;
    let records = merge(scope.store.history(person, limit.min(MOST_HISTORY))?);
    let entries = records.into_iter().map(|record| Entry::new(record, scope.local.time_zone()));
    memory::redacted_for(scope, agent, person, entries.collect())
}

/// Among the messages of a waiting turn's own person or group.
pub fn search(scope: &Scope, turn: TurnId, text: &str, limit: usize) -> Result<SearchResults> {
    let (store, mut turn) = (scope.store, scope.store.turn(turn)?);
    // Only to refuse a turn that does not wait. This copy is not saved.
    turn.show_to_external()?;
    let (agent, party) = (agent_of(scope, scope.config.party(&turn.party)?)?, &turn.party);
    let (text, zone) = (store.redactor(party)?.restore(text), scope.local.time_zone());
    let found = search_for_an_agent(store, std::slice::from_ref(party), &text, limit, Patience::Brief, zone)?;
    memory::prepare_redaction(scope, agent, party, found.messages.iter().flat_map(SearchLine::entries))?;
    memory::redacted_for(scope, agent, party, found)
}

pub fn hand_in(scope: &Scope, turn: &mut Turn, answer: &Answer) -> Result<()> {
    turn.expect_external()?;
    turns::take_answer(scope, turn, "external", answer)
}
