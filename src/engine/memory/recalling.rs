//! Finding a party's older messages that bear on a turn.

use std::collections::HashSet;

use anyhow::Result;

use crate::domain::budget::{ALWAYS_IN_HISTORY, most_messages};
use crate::domain::context::Entry;
use crate::domain::history::{Record, merge};
use crate::domain::ids::MessageId;
use crate::domain::policy::{Party, without_mentions};
use crate::domain::recall::{Query, with_neighbours};
use crate::domain::redact;
use crate::domain::turn::{Errand, Turn};
use crate::engine::scope::Scope;
use crate::store::Patience;

/// Of a longer burst, the latest are looked for.
const MESSAGES_ASKING: usize = 10;
/// How many older messages are read for each private number or address in a draft, and for how many of those.
const SOURCES_OF_A_VALUE: usize = 10;
const MOST_VALUES: usize = 5;

#[derive(Default)]
pub struct Recalled {
    /// Oldest first.
    pub entries: Vec<Entry>,
    /// Their ids, in the order in which they deserve room.
    pub by_merit: Vec<MessageId>,
}

/// `history` is what came before the `new` messages, oldest first.
pub fn recalled(scope: &Scope, turn: &Turn, party: &Party, new: &[Record], history: &[Record]) -> Result<Recalled> {
    if !turn.is_for_an_agent() {
        return Ok(Recalled::default());
    }
    let (query, records) = bearing_on(scope, Some(turn), party, new, history)?;
    let by_merit = records.iter().map(|record| record.id).collect();
    let entry = |mut record: Record| {
        record.message.text = query.passage(&record.message.text).unwrap_or(record.message.text);
        Entry::new(record, scope.local.time_zone())
    };
    Ok(Recalled { entries: merge(records).into_iter().map(entry).collect(), by_merit })
}

/// For the gates: the `latest` messages, after the older ones that were recalled for those `answered`.
pub fn with_recalled(
    scope: &Scope,
    turn: Option<&Turn>,
    party: &Party,
    answered: &[Record],
    latest: Vec<Record>,
) -> Result<Vec<Record>> {
    let Some(oldest) = start_if_more_is_stored(scope, party, &latest)? else { return Ok(latest) };
    let mut older = match turn.and_then(|turn| turn.progress.recalled.as_ref()) {
        Some(found) => scope.store.messages_among(&party.id, found)?,
        None => {
            let before = latest.iter().filter(|record| is_history(record, turn, answered)).cloned().collect();
            bearing_on(scope, turn, party, answered, &merge(before))?.1
        }
    };
    older.retain(|record| record.id < oldest);
    Ok(merge(older).into_iter().chain(latest).collect())
}

/// For the gates: older messages that may have given the private numbers and addresses in a draft. An agent may have
/// found one by a search of its own.
pub fn sources_of_values(scope: &Scope, party: &Party, draft: &str) -> Result<Vec<String>> {
    let mut sources = Vec::new();
    for (at, _) in redact::find(draft).into_iter().take(MOST_VALUES) {
        let query = Query::about(draft.get(at));
        for hit in scope.store.search(&[&party.id], &query, |_| true, SOURCES_OF_A_VALUE, Patience::Brief)?.hits {
            sources.extend(scope.store.message(hit.id)?.map(|record| record.message.text));
        }
    }
    Ok(sources)
}

/// Whether a stored message can be shown as having come before the `new` ones.
pub fn is_history(record: &Record, turn: Option<&Turn>, new: &[Record]) -> bool {
    turn.is_none_or(|turn| record.turn != Some(turn.id))
        && !new.iter().any(|new| new.id == record.id)
        && record.message.kind.is_spoken()
}

fn start_if_more_is_stored(scope: &Scope, party: &Party, latest: &[Record]) -> Result<Option<MessageId>> {
    let (first, start) = (scope.store.first_message_of(&party.id)?, latest.first().map(|record| record.id));
    Ok(start.filter(|_| first < start))
}

fn query(scope: &Scope, turn: Option<&Turn>, party: &Party, new: &[Record]) -> Result<Query> {
    let mut texts = Vec::new();
    for Record { message, .. } in new.iter().skip(new.len().saturating_sub(MESSAGES_ASKING)) {
        texts.extend([without_mentions(&message.text, &party.mention)].into_iter().chain(message.quote.clone()));
    }
    if let Some(turn) = turn {
        texts.extend(scope.store.note_of(turn.id)?.map(|note| note.message.text));
        if let Some(Errand::FollowUp(id)) = turn.progress.errand {
            texts.push(scope.store.follow_up(id)?.about);
        }
    }
    Ok(Query::about(texts.iter().map(String::as_str)))
}

/// The query, and what it finds, the most deserving first. What the agent is sure to see anyway is not looked for.
fn bearing_on(
    scope: &Scope,
    turn: Option<&Turn>,
    party: &Party,
    new: &[Record],
    history: &[Record],
) -> Result<(Query, Vec<Record>)> {
    let query = query(scope, turn, party, new)?;
    let (store, most) = (scope.store, most_messages(scope.config.memory.budget));
    let mut seen: HashSet<MessageId> =
        history.iter().rev().take(ALWAYS_IN_HISTORY).chain(new).map(|record| record.id).collect();
    // Such as the owner's answer, and what is left out of a flood.
    if let Some(turn) = turn {
        seen.extend(store.ids_of_messages_in(turn.id)?);
    }
    let is_wanted = |id: MessageId| !seen.contains(&id);
    let hits = store.search(&[&party.id], &query, is_wanted, most, Patience::Brief)?.hits.into_iter();
    let hits = hits.map(|hit| Ok((hit, store.neighbours(hit.id)?))).collect::<Result<Vec<_>>>()?;
    let ids = with_neighbours(&hits).into_iter().filter(|id| is_wanted(*id)).take(most);
    Ok((query, ids.filter_map(|id| store.message(id).transpose()).collect::<Result<_>>()?))
}
