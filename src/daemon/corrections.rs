//! The owner's corrections to what is remembered, and forgetting.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::desk::Desk;
use super::owner::Correction;
use crate::domain::lifecycle::{Actor, Outcome};
use crate::domain::memory::Claim;
use crate::store::Chat;

impl Desk<'_> {
    pub(super) fn correct(&self, person: &str, correction: &Correction) -> Result<Value> {
        self.config.party(person)?;
        for fact in correction.remove_facts.iter().chain(&correction.confirm_facts) {
            ensure!(self.store.facts(person)?.iter().any(|known| known.id == *fact), "`{person}` has no fact {fact}");
        }
        correction.remove_facts.iter().try_for_each(|fact| self.store.remove_fact(*fact))?;
        correction.confirm_facts.iter().try_for_each(|fact| self.store.set_disputed(*fact, false))?;
        for text in &correction.add_facts {
            self.store.add_fact(person, &Claim { text: text.clone(), ..Claim::default() })?;
        }
        self.store.remember(person, correction.summary.as_deref(), None, self.now())?;
        for (other, relation) in &correction.relations {
            ensure!(
                !self.config.party(other)?.group && !self.config.party(person)?.group,
                "only people can be related; a group must not learn private matters"
            );
            self.store.relate(person, relation.as_deref(), other)?;
        }
        self.store.note_event(None, "corrected", Actor::Manual, json!({"person": person}), self.now())?;
        Ok(json!({"person": person, "corrected": true}))
    }

    pub(super) fn forget(&self, person: &str) -> Result<Value> {
        // Someone taken off the list can still be forgotten.
        let chats: Vec<Chat> = self.store.chats()?.into_iter().filter(|chat| chat.party == person).collect();
        ensure!(
            !chats.is_empty() || !self.store.history(person, 1)?.is_empty(),
            "nothing is stored under the id `{person}`"
        );
        let is_theirs = |turn: &crate::store::Turn| {
            chats.iter().any(|chat| {
                chat.id == turn.chat || !chat.address.group && turn.sender.as_ref() == Some(&chat.address.handle)
            })
        };
        for mut turn in self.store.open_turns()?.into_iter().chain(self.store.blocked_turns()?) {
            if !turn.attempted && is_theirs(&turn) {
                self.close(&mut turn, Outcome::Dismissed, Actor::Manual, json!({"why": "forgotten"}))?;
            }
        }
        self.store.forget(person, self.now())?;
        self.store.note_event(None, "forgotten", Actor::Manual, json!({"person": person}), self.now())?;
        Ok(json!({"person": person, "forgotten": true}))
    }
}
