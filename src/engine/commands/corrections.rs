//! The owner's corrections: to what is remembered, to which chat is trusted, and forgetting.

use anyhow::{Result, ensure};

use crate::domain::exchange::Erasure;
use crate::domain::identity::digest_of;
use crate::domain::ledger::{Entry, Grounds};
use crate::domain::lifecycle::{Actor, Outcome};
use crate::domain::memory::Claim;
use crate::domain::turn::Turn;
use crate::engine::protocol::Correction;
use crate::engine::scope::Scope;
use crate::engine::{alerts, journal, memory};
use crate::store::{Belongings, Mark};
use crate::views::people::ids_to_forget;
use crate::views::replies::{Corrected, Forgotten, Reanchored};

pub fn correct(scope: &Scope, person: &str, correction: &Correction) -> Result<Corrected> {
    let (Scope { store, config, .. }, party) = (scope, scope.config.party(person)?);
    if let Some(former) = &correction.same_as {
        memory::join(scope, former, person)?;
        // The relationship that came with it may differ from the config's.
        memory::adopt_config(scope)?;
    }
    for fact in correction.remove_facts.iter().chain(&correction.confirm_facts) {
        ensure!(store.facts(person)?.iter().any(|known| known.id == *fact), "`{person}` has no fact {fact}");
    }
    correction.remove_facts.iter().try_for_each(|fact| store.remove_fact(*fact))?;
    correction.confirm_facts.iter().try_for_each(|fact| store.set_disputed(*fact, false))?;
    for text in &correction.add_facts {
        store.add_fact(person, &Claim { text: text.clone(), ..Claim::default() })?;
    }
    store.remember(person, correction.summary.as_deref(), None, scope.now())?;
    for (other, relation) in &correction.relations {
        ensure!(
            !config.party(other)?.group && !party.group,
            "only people can be related; a group must not learn private matters"
        );
        store.relate(person, relation.as_deref(), other)?;
    }
    scope.record(None, Actor::Manual, &Entry::Corrected { person: person.to_owned() })?;
    Ok(Corrected { person: person.to_owned(), corrected: true })
}

/// Takes the person's troubled chats as they are now: what they show becomes history.
pub fn reanchor(scope: &Scope, person: &str) -> Result<Reanchored> {
    let chats = scope.config.party(person)?.addresses.iter().map(|address| scope.store.chat(address));
    let mut troubled = chats.collect::<Result<Vec<_>>>()?;
    troubled.retain(|chat| chat.problem.is_some());
    ensure!(!troubled.is_empty(), "no chat of `{person}` needs re-anchoring");
    for chat in &troubled {
        scope.store.start_chat_anew(chat)?;
        scope.record(Some(chat.id), Actor::Manual, &Entry::ReAnchored)?;
        // Their messages were read from a chat that may not be the one now trusted.
        close_unsent(scope, scope.store.unsettled_in(chat.id)?, Outcome::LeftToOwner, "the chat was re-anchored")?;
    }
    Ok(Reanchored { person: person.to_owned(), reanchored: troubled.len() })
}

pub fn forget(scope: &Scope, person: &str) -> Result<Forgotten> {
    let Scope { store, config, .. } = scope;
    let mentions: Vec<String> = config.parties.iter().flat_map(|party| party.mention.clone()).collect();
    for id in ids_to_forget(store, config, person)? {
        let theirs = store.belongings(&id)?;
        let mut turns = store.unsettled_turns()?;
        turns.retain(|turn| theirs.turns.contains(&turn.id));
        close_unsent(scope, turns, Outcome::Dismissed, "forgotten")?;
        memory::redraft_for(scope, &theirs.hosts.iter().cloned().collect())?;
        for chat in store.chats_with_pastes()? {
            if chat.party == id || theirs.hosts.contains(&chat.party) {
                // Without its text, it cannot be told from a draft of the owner's.
                store.set_pasted(chat.id, None)?;
                alerts::raise_leftover(scope, &chat)?;
            }
        }
        leave_word_for_bridges(scope, &id, &theirs)?;
        store.forget(&theirs, &mentions, scope.now())?;
        scope.record(None, Actor::Manual, &Entry::Forgotten { person: id })?;
    }
    memory::put_away_unlisted(scope)?;
    Ok(Forgotten { person: person.to_owned(), forgotten: true })
}

/// A bridge may not be running, so what it is to erase is stored, and it is told at each of its starts.
fn leave_word_for_bridges(scope: &Scope, id: &str, theirs: &Belongings) -> Result<()> {
    for chat in scope.store.chats()?.iter().filter(|chat| scope.config.bridges.contains_key(&chat.address.channel)) {
        let is_theirs = chat.party == id;
        let whole = (is_theirs || theirs.hosts.contains(&chat.party)).then_some((&chat.address.handle, !is_theirs));
        let as_a_member = theirs.seats.iter().filter(|(seat, _)| *seat == chat.id).map(|(_, name)| (name, false));
        for (handle, only_replies) in whole.into_iter().chain(as_a_member) {
            let erasure = Erasure { sha256: digest_of(handle), only_replies, at: scope.now() };
            scope.store.mark_time(Mark::Erasure(&chat.address.channel, &erasure), erasure.at)?;
        }
    }
    Ok(())
}

fn close_unsent(scope: &Scope, turns: Vec<Turn>, outcome: Outcome, why: &'static str) -> Result<()> {
    turns.into_iter().filter(|turn| !turn.is_attempted()).try_for_each(|mut turn| {
        journal::apply(scope, &mut turn, |turn| turn.close(outcome, Actor::Manual, Some(Grounds::Why(why))))
    })
}
