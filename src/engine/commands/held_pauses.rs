//! Pauses that were given while the store could not take them.

use anyhow::{Context, Result};

use super::dispatch::obey;
use crate::engine::protocol::{Command, Response};
use crate::engine::scope::Scope;
use crate::store::PauseNote;
use crate::views::replies::Paused;

pub struct HeldPauses {
    /// The disk may not have had room even for their notes.
    people: Vec<Option<String>>,
    may_have_notes: bool,
}

impl Default for HeldPauses {
    fn default() -> Self {
        Self { people: Vec::new(), may_have_notes: true }
    }
}

impl HeldPauses {
    pub fn hold(&mut self, scope: &Scope, person: Option<String>) -> Result<Response> {
        person.as_ref().map(|id| scope.config.party(id)).transpose()?;
        self.people.push(person.clone());
        self.may_have_notes = true;
        PauseNote::leave(&scope.config.data_dir, person.as_deref())
            .context("it is paused, but that cannot be stored, so it holds only while this daemon runs")?;
        Ok(Response::Paused(Paused { person, paused: true, until: None }))
    }

    /// Nothing may be sent until this has worked.
    pub fn store(&mut self, scope: &Scope) -> Result<()> {
        if !self.may_have_notes {
            return Ok(());
        }
        let notes = PauseNote::all_in(&scope.config.data_dir);
        let mut people: Vec<_> = notes.iter().map(|note| &note.person).chain(&self.people).collect();
        people.sort();
        people.dedup();
        for person in people {
            // Nobody could check the id when it was given, and the owner wanted someone stopped.
            let person = person.clone().filter(|id| scope.config.party(id).is_ok());
            obey(scope, &Command::Pause { person })?;
        }
        notes.into_iter().try_for_each(PauseNote::remove)?;
        (self.people, self.may_have_notes) = (Vec::new(), false);
        Ok(())
    }
}
