//! What an agent outside the daemon may ask for: only about its own chats, and redacted like any other's.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::desk::Desk;
use super::status::TurnStatus;
use crate::domain::answer::Answer;
use crate::domain::context::Entry;
use crate::domain::history::merge;
use crate::domain::lifecycle::{State, Wait};
use crate::domain::policy::Party;
use crate::store::{Store, Turn};

const MOST_HISTORY: usize = 500;

pub fn waiting_turns(store: &Store) -> Result<Vec<TurnStatus>> {
    Ok(store
        .open_turns()?
        .iter()
        .filter(|turn| turn.waiting == Some(Wait::ExternalDraft))
        .map(TurnStatus::of)
        .collect())
}

impl Desk<'_> {
    fn external_agent<'a>(&self, party: &'a Party) -> Result<&'a String> {
        let is_external = |name: &&String| self.config.agents.get(*name).is_some_and(|agent| agent.is_external());
        party.agents.iter().find(is_external).with_context(|| format!("`{}` has no external agent", party.id))
    }

    pub fn load_external(&self, turn: &mut Turn) -> Result<Value> {
        ensure!(
            turn.waiting == Some(Wait::ExternalDraft),
            "turn {} is {} and is not waiting for an external draft",
            turn.id,
            turn.state
        );
        let party = self.config.party(&turn.party)?;
        turn.progress.shown = Some(turn.progress.revision);
        self.store.save_progress(turn)?;
        Ok(json!(self.context_for(self.external_agent(party)?, &self.context(turn, party)?)?))
    }

    pub fn external_history(&self, person: &str, limit: usize) -> Result<Value> {
        let agent = self.external_agent(self.config.party(person)?)?;
        let records = merge(self.store.history(person, limit.min(MOST_HISTORY))?);
        let entries: Vec<Entry> =
            records.into_iter().map(|record| Entry::new(record, self.local.time_zone())).collect();
        self.redacted_for(agent, person, json!(entries))
    }

    pub fn hand_in(&self, turn: &mut Turn, answer: &Answer) -> Result<()> {
        ensure!(
            turn.state == State::Loaded && turn.waiting == Some(Wait::ExternalDraft),
            "turn {} is not loaded and waiting for an external draft",
            turn.id
        );
        ensure!(
            turn.progress.shown.take() == Some(turn.progress.revision),
            "load the context of turn {} first: it is new or has changed",
            turn.id
        );
        self.take_answer(turn, "external", answer)
    }
}
