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

pub fn hand_in(scope: &Scope, turn: &mut Turn, answer: &Answer) -> Result<()> {
    turn.expect_external()?;
    turns::take_answer(scope, turn, "external", answer)
}
