//! Keeping what is stored with its handles, whatever ids the config gives them.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};

use crate::config::Config;
use crate::domain::cause::Cause;
use crate::domain::identity::{self, Holding, Moves};
use crate::domain::ledger::Entry;
use crate::domain::lifecycle::Actor;
use crate::domain::message::Address;
use crate::domain::turn::Writer;
use crate::domain::typed::plain;
use crate::engine::alerts::{self, About};
use crate::engine::journal;
use crate::engine::scope::Scope;
use crate::store::{Chat, Mark, Store};

fn plan(chats: &[Chat], config: &Config) -> Moves {
    let mut erased = HashMap::new();
    if chats.iter().any(|chat| identity::is_erased(&chat.address.handle)) {
        for party in &config.parties {
            let erase =
                |address: &Address| Address { handle: identity::erased_handle(&address.handle), ..address.clone() };
            erased.extend(party.addresses.iter().map(|address| (erase(address), party)));
        }
    }
    let holdings = chats.iter().map(|chat| {
        let party = config.party_at(&chat.address).or_else(|| erased.get(&chat.address).copied());
        Holding { chat: chat.id, stored_as: &chat.party, listed_as: party.map(|party| party.id.as_str()) }
    });
    Moves::plan(&holdings.collect::<Vec<_>>(), &config.parties.iter().map(|party| party.id.as_str()).collect())
}

/// Whether each id means in the store what it means in the config.
pub fn ids_agree(store: &Store, config: &Config) -> Result<bool> {
    Ok(plan(&store.chats()?, config).is_empty())
}

/// Moves what is stored to the ids that now have its handles. The caller commits.
pub fn follow_handles(scope: &Scope) -> Result<()> {
    let (store, chats) = (scope.store, scope.store.chats()?);
    let Moves { renamed, set_aside, parted } = plan(&chats, scope.config);
    // Everything leaves its id before anything arrives. No id in a config has a control character.
    let on_the_way = |number: usize| format!("\u{1}{number}");
    let whole = || renamed.iter().chain(&set_aside).map(|(from, to)| (from, to));
    let all: Vec<(&String, &String)> = whole().chain(parted.iter().map(|(_, from, to)| (from, to))).collect();
    for (number, (chat, from, _)) in (whole().count()..).zip(&parted) {
        store.part_chat(*chat, from, &on_the_way(number))?;
    }
    for (number, (from, _)) in whole().enumerate() {
        store.move_party(from, &on_the_way(number))?;
    }
    for (number, (from, to)) in all.iter().enumerate() {
        store.move_party(&on_the_way(number), to)?;
        scope.record(None, Actor::Machine, &Entry::Moved { from: (*from).clone(), to: (*to).clone() })?;
    }
    // Older notes for such an id are not for whoever has it next.
    for (from, _) in whole().filter(|(from, to)| plain(from) != plain(to)) {
        store.mark_time(Mark::PassedOn(from), scope.now())?;
    }
    if !all.is_empty() {
        redraft_for(scope, &regrouped(&chats, &store.chats()?))?;
    }
    for (id, kept_as) in &set_aside {
        if store.holds_anything_of(kept_as)? {
            let is_group = scope.config.party(id)?.group;
            let same_kind = chats.iter().all(|chat| chat.party != *id || chat.address.group == is_group);
            let cause = Cause::IdReused { id: id.clone(), kept_as: kept_as.clone(), same_kind };
            alerts::raise(scope, About::Party(id), scope.now(), cause)?;
        }
    }
    Ok(())
}

/// The ids whose chats did not all come from one id, or are not all of that id's chats.
fn regrouped(before: &[Chat], after: &[Chat]) -> HashSet<String> {
    let steps: HashSet<(&String, &String)> =
        before.iter().zip(after).map(|(old, new)| (&old.party, &new.party)).collect();
    let (mut leaving, mut arriving) = (HashMap::<_, u32>::new(), HashMap::<_, u32>::new());
    for (from, to) in &steps {
        *leaving.entry(*from).or_default() += 1;
        *arriving.entry(*to).or_default() += 1;
    }
    let is_mixed = |(from, to): &&(&String, &String)| leaving.get(from).max(arriving.get(to)) > Some(&1);
    steps.iter().filter(is_mixed).map(|(_, to)| (*to).clone()).collect()
}

/// The owner's word that `former`, which nobody has in the config, is the listed `id`.
pub fn join(scope: &Scope, former: &str, id: &str) -> Result<()> {
    let Scope { store, config, .. } = scope;
    ensure!(config.party(former).is_err(), "`{former}` is listed too; to join them, put its handles under `{id}`");
    let (mut chats, is_group) = (store.chats()?, config.party(id)?.group);
    chats.retain(|chat| chat.party == former);
    ensure!(!chats.is_empty(), "nothing is stored under the id `{former}`");
    ensure!(chats.iter().all(|chat| chat.address.group == is_group), "a person and a group cannot be the same");
    store.move_party(former, id)?;
    if identity::is_set_aside_from(former, id) {
        store.remove_mark(Mark::PassedOn(id))?;
    }
    scope.record(None, Actor::Manual, &Entry::Moved { from: former.to_owned(), to: id.to_owned() })?;
    redraft_for(scope, &HashSet::from([id.to_owned()]))
}

/// What an agent wrote or is writing for these ids came from a history that they no longer have.
/// The owner's own words and approvals stand.
pub fn redraft_for(scope: &Scope, ids: &HashSet<String>) -> Result<()> {
    for mut turn in scope.store.unsettled_turns()?.into_iter().filter(|turn| ids.contains(&turn.party)) {
        turn.notes = None;
        scope.store.save_turn(&turn)?;
        let is_approved = turn.check_held(turn.version()).is_ok() && turn.hold().is_none();
        let is_the_agents = turn.writer().is_none_or(|writer| writer == Writer::Agent);
        if turn.is_open() && !turn.is_attempted() && is_the_agents && !is_approved {
            journal::apply(scope, &mut turn, |turn| turn.outdate("its history has changed"))?;
        }
    }
    Ok(())
}
