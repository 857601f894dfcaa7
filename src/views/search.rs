//! Messages found by their words, for the owner and for an external agent.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::domain::budget::shorten_old;
use crate::domain::context::Entry;
use crate::domain::history::Record;
use crate::domain::ids::MessageId;
use crate::domain::recall::{Query, may_hold_part_of_a_number};
use crate::domain::redact::Redactor;
use crate::store::{Patience, Store};

pub const USUAL_HITS: u32 = 20;
const MOST_HITS_FOR_AN_AGENT: usize = 50;
/// So many messages on either side may hold a part of a number that was written over several.
const PARTS_OF_A_NUMBER: usize = 6;

/// A message that was found, between its neighbours.
#[derive(Debug, Serialize, Deserialize)]
pub struct SearchLine {
    pub person: String,
    #[serde(flatten)]
    pub entry: Entry,
    pub before: Option<Entry>,
    pub after: Option<Entry>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SearchResults {
    /// Best first.
    pub messages: Vec<SearchLine>,
    /// False while the index is being filled, if some older messages were not looked at.
    pub complete: bool,
}

/// The one named, or everyone. Someone taken off the list is known for as long as any of their messages are stored.
pub fn parties_to_search(store: &Store, config: &Config, person: Option<&str>) -> Result<Vec<String>> {
    let Some(person) = person else {
        return Ok(Vec::from_iter(store.chats()?.into_iter().map(|chat| chat.party).collect::<BTreeSet<_>>()));
    };
    if store.history(person, 1)?.is_empty() {
        return Ok(vec![config.party_called(person)?.id.clone()]);
    }
    Ok(vec![person.to_owned()])
}

pub fn search(
    store: &Store,
    parties: &[String],
    text: &str,
    most: usize,
    patience: Patience,
    zone: &TimeZone,
) -> Result<SearchResults> {
    let (query, parties) = (Query::typed(text), parties.iter().map(String::as_str).collect::<Vec<_>>());
    ensure!(!query.terms().is_empty(), "the text has no letter or digit to search for");
    let (found, mut messages) = (store.search(&parties, &query, |_| true, most, patience)?, Vec::new());
    let entry = |id: Option<&MessageId>| {
        let record = id.map(|id| store.message(*id)).transpose()?.flatten();
        anyhow::Ok(record.map(|record| Entry::new(record, zone)))
    };
    for hit in found.hits {
        let (Some(person), Some(own)) = (store.party_of_message(hit.id)?, entry(Some(&hit.id))?) else { continue };
        let neighbours = store.neighbours(hit.id)?;
        let before = entry(neighbours.iter().find(|id| **id < hit.id))?;
        let after = entry(neighbours.iter().find(|id| **id > hit.id))?;
        messages.push(SearchLine { person, entry: own, before, after });
    }
    Ok(SearchResults { messages, complete: found.complete })
}

/// The same, with no more messages and no longer ones than a request has.
pub fn search_for_an_agent(
    store: &Store,
    parties: &[String],
    text: &str,
    most: usize,
    patience: Patience,
    zone: &TimeZone,
) -> Result<SearchResults> {
    let (mut found, query) =
        (search(store, parties, text, most.min(MOST_HITS_FOR_AN_AGENT), patience, zone)?, Query::typed(text));
    for SearchLine { entry, before, after, .. } in &mut found.messages {
        for entry in before.iter_mut().chain([entry]).chain(after) {
            entry.text = query.passage(&entry.text).unwrap_or(std::mem::take(&mut entry.text));
            *entry = shorten_old(entry);
        }
    }
    Ok(found)
}

impl SearchLine {
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.before.iter().chain([&self.entry]).chain(&self.after)
    }
}

/// An old message is shown without those around it, and perhaps without its start. They may hold the rest of a private
/// number in it, or the label by which one is known.
pub fn learn_numbers_around<'a>(
    store: &Store,
    party: &str,
    shown: impl IntoIterator<Item = &'a Entry>,
    redactor: &mut Redactor,
) -> Result<()> {
    for entry in shown.into_iter().filter(|entry| may_hold_part_of_a_number(&entry.text)) {
        let around = store.messages_around(party, entry.id, PARTS_OF_A_NUMBER)?;
        redactor.learn_split_numbers(&around);
        let is_cut = |record: &&Record| record.id == entry.id && entry.text.starts_with('…');
        around.iter().filter(is_cut).for_each(|record| drop(redactor.redact(&record.message.text)));
    }
    Ok(())
}
