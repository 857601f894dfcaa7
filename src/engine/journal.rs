//! Committing a turn together with what happened to it.

use anyhow::Result;

use super::alerts::{self, About};
use super::owed;
use super::scope::Scope;
use crate::domain::cause::Cause;
use crate::domain::ledger::Entry;
use crate::domain::lifecycle::Actor;
use crate::domain::turn::{Happening, Refusal, Turn};
use crate::wording;

/// Applies one of the turn's rules, and commits what it did.
pub fn apply<T>(scope: &Scope, turn: &mut Turn, rule: impl FnOnce(&mut Turn) -> Result<T, Refusal>) -> Result<T> {
    let product = rule(turn)?;
    commit(scope, turn)?;
    Ok(product)
}

pub fn commit(scope: &Scope, turn: &mut Turn) -> Result<()> {
    let journal = std::mem::take(&mut turn.journal);
    if journal.is_empty() {
        return Ok(());
    }
    let record = |actor, entry| scope.store.add_entry(Some(turn.id), Some(turn.chat), actor, &entry, scope.now());
    let alert = |key: String, cause| alerts::raise(scope, About::Turn(turn), key, cause);
    scope.store.write(|| {
        scope.store.save_turn(turn)?;
        let closing = journal.iter().find_map(|happening| match happening {
            Happening::Step(_, Entry::Closed { outcome, .. }) => Some(*outcome),
            _ => None,
        });
        journal.into_iter().try_for_each(|happening| match happening {
            Happening::Changed => Ok(()),
            Happening::Step(actor, entry) => {
                record(actor, entry.clone()).and_then(|()| owed::take_step(scope, turn, &entry))
            }
            Happening::Alert { key, cause } => match cause.matter() {
                Some(matter) => owed::take(scope, turn, matter, cause),
                None => alert(key, cause),
            },
            Happening::Held { hold, version } => {
                record(Actor::Machine, Entry::Held { why: wording::alerts::hold(&hold) })?;
                alert(version.to_string(), Cause::DraftHeld { hold, version })
            }
            Happening::Blocked(blockage) => {
                let (reason, why) = (blockage.reason(), wording::alerts::blockage(&blockage));
                record(Actor::Machine, Entry::Blocked { reason, why })?;
                owed::take_blocking(scope, turn)?;
                alert(scope.now().to_string(), Cause::Blocked(blockage))
            }
        })?;
        closing.map_or(Ok(()), |outcome| owed::take_closing(scope, turn, outcome))
    })
}
