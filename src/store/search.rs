//! Finding messages. FTS5's own ranking reads every message that has any of the terms, which for a common word may be
//! most of a chat. So this reads only the latest of each term's messages, and estimates how many there are in all.

use std::collections::HashMap;

use anyhow::Result;
use rusqlite::params;

use super::Store;
use super::index::{Amount, Unindexed, token};
use crate::domain::ids::{ChatId, MessageId};
use crate::domain::recall::{Frequencies, Held, Hit, Match, Query, best};

/// How many entries of a chat's index a search reads, shared among its terms.
const ENTRIES_READ: usize = 8000;
const MOST_ENTRIES_A_TERM: usize = 1000;
/// How many of a party's messages are counted before the rest are estimated.
const MESSAGES_COUNTED: usize = 2000;
/// Two terms that are too common to be read whole may still be rare together. The rarest few of those are tried in
/// pairs, unless they are so common that it would take long.
const PAIRED_TERMS: usize = 3;
const COMMONEST_PAIRED: f64 = 20_000.0;
const ENTRIES_A_PAIR: usize = 200;
/// How many more than are wanted get their full score.
const RUNNERS_UP: usize = 100;

/// How much a search reads of what the index lacks.
#[derive(Clone, Copy)]
pub enum Patience {
    /// In the daemon, where replies wait meanwhile: each party's latest.
    Brief,
    Endless,
}

pub struct Found {
    /// Best first.
    pub hits: Vec<Hit>,
    /// False if the index is still being filled, and some messages were not looked at.
    pub complete: bool,
}

struct Search<'a> {
    store: &'a Store,
    query: &'a Query,
    frequencies: Frequencies,
    /// Each chat's tokens, with their terms' places.
    places: HashMap<ChatId, HashMap<String, usize>>,
    /// What the index has shown so far of each message.
    indexed: HashMap<MessageId, Held>,
    unindexed: Vec<Match>,
}

impl Store {
    /// The best `most` among the messages of these parties that are `wanted`.
    pub fn search(
        &self,
        parties: &[&str],
        query: &Query,
        wanted: impl Fn(MessageId) -> bool,
        most: usize,
        patience: Patience,
    ) -> Result<Found> {
        // Beside a running daemon, the mark and the index must be of one moment.
        let _snapshot = self.connection.is_autocommit().then(|| self.connection.unchecked_transaction()).transpose()?;
        let frequencies = Frequencies { messages: 0.0, with_term: vec![0.0; query.terms().len()] };
        let (places, indexed, unindexed) = Default::default();
        let (mut search, mut complete) = (Search { store: self, query, frequencies, places, indexed, unindexed }, true);
        for party in parties.iter().filter(|_| !query.terms().is_empty()) {
            search.read_index(party)?;
            complete &= search.read_unindexed(party, patience)?;
        }
        search.indexed.retain(|id, _| wanted(*id));
        search.unindexed.retain(|found| wanted(found.id));
        Ok(Found { hits: search.rank(most)?, complete })
    }

    /// The messages just before and after this one in its chat, unless much has come between them on other channels.
    pub fn neighbours(&self, id: MessageId) -> Result<Vec<MessageId>> {
        let mut found = Vec::new();
        for (side, order) in [("<", "DESC"), (">", "ASC")] {
            let sql = format!(
                "SELECT id FROM (
                     SELECT id, chat, kind, octet_length(text) AS bytes FROM messages
                     WHERE party = (SELECT party FROM messages WHERE id = ?1) AND id {side} ?1 ORDER BY id {order} LIMIT 20)
                 WHERE chat = (SELECT chat FROM messages WHERE id = ?1) AND bytes IS NOT NULL
                 AND kind NOT IN ('time', 'notice', 'reaction') LIMIT 1"
            );
            found.extend(self.one(&sql, [id], |row| row.get::<_, MessageId>(0))?);
        }
        Ok(found)
    }

    /// The latest first.
    fn entries(&self, tokens: &str, most: usize) -> Result<Vec<MessageId>> {
        let sql = "SELECT rowid FROM message_index WHERE message_index MATCH ? ORDER BY rowid DESC LIMIT ?";
        self.all(sql, params![tokens, most as i64], |row| row.get(0))
    }
}

/// How many there are from `first` on, going by how close together the `latest` lie. No more than `limit` were read.
fn estimate(latest: &[MessageId], limit: usize, first: MessageId) -> f64 {
    match latest {
        [newest, .., oldest] if latest.len() == limit => {
            limit as f64 * (newest.0 - first.0) as f64 / (newest.0 - oldest.0) as f64
        }
        _ => latest.len() as f64,
    }
}

impl Search<'_> {
    fn read_index(&mut self, party: &str) -> Result<()> {
        let (store, terms) = (self.store, self.query.terms());
        let sql = "SELECT id FROM messages WHERE party = ? AND id <= ? ORDER BY id DESC LIMIT ?";
        let latest =
            store.all(sql, params![party, store.indexed_through()?, MESSAGES_COUNTED as i64], |row| row.get(0))?;
        let Some(first) = store.first_message_of(party)?.filter(|_| !latest.is_empty()) else {
            return Ok(());
        };
        self.frequencies.messages += estimate(&latest, MESSAGES_COUNTED, first);
        let limit = (ENTRIES_READ / terms.len()).min(MOST_ENTRIES_A_TERM);
        for chat in store.all("SELECT id FROM chats WHERE party = ?", [party], |row| row.get(0))? {
            let tokens: Vec<String> = terms.iter().map(|term| token(chat, term)).collect();
            let mut common = Vec::new();
            for (place, token) in tokens.iter().enumerate() {
                let entries = store.entries(&format!("\"{token}\""), limit)?;
                let count = estimate(&entries, limit, first);
                self.frequencies.with_term[place] += count;
                common.extend((entries.len() == limit && count <= COMMONEST_PAIRED).then_some((count, place)));
                self.take(entries, &[place]);
            }
            common.sort_by(|one, other| one.0.total_cmp(&other.0));
            common.truncate(PAIRED_TERMS);
            for (rank, &(_, one)) in common.iter().enumerate() {
                for &(_, other) in &common[..rank] {
                    let both = format!("\"{}\" AND \"{}\"", tokens[one], tokens[other]);
                    self.take(store.entries(&both, ENTRIES_A_PAIR)?, &[one, other]);
                }
            }
            self.places.insert(chat, tokens.into_iter().zip(0..).collect());
        }
        Ok(())
    }

    fn take(&mut self, entries: Vec<MessageId>, places: &[usize]) {
        for id in entries {
            let held = self.indexed.entry(id).or_default();
            places.iter().for_each(|place| held.add(*place));
        }
    }

    /// True if it has read all of them.
    fn read_unindexed(&mut self, party: &str, patience: Patience) -> Result<bool> {
        let Self { store, query, frequencies, unindexed, .. } = self;
        let most = match patience {
            Patience::Brief => Amount { messages: 5000, bytes: 500_000 },
            Patience::Endless => Amount { messages: usize::MAX, bytes: usize::MAX },
        };
        let mut take = |Unindexed { id, text, .. }| {
            let (held, length) = query.compare(&text);
            frequencies.messages += 1.0;
            let counts = frequencies.with_term.iter_mut().enumerate();
            counts.filter(|(place, _)| held.has(*place)).for_each(|(_, count)| *count += 1.0);
            unindexed.extend((!held.is_empty()).then_some(Match { id, held, length }));
        };
        let changed = "messages_to_index CROSS JOIN messages ON id = message WHERE party = ?";
        let newer = "messages WHERE party = ? AND id > ? ORDER BY id DESC";
        Ok(store.read_unindexed(changed, [party], most, &mut take)?
            & store.read_unindexed(newer, params![party, store.indexed_through()?], most, &mut take)?)
    }

    fn rank(self, most: usize) -> Result<Vec<Hit>> {
        let (weigh, mut matches) = (self.frequencies.weigher(), Vec::new());
        let indexed = self.indexed.iter().map(|(id, held)| (*id, *held));
        let all = indexed.chain(self.unindexed.iter().map(|found| (found.id, found.held)));
        let likely = best(all.map(|(id, held)| Hit { id, score: weigh(held) }).collect(), most + RUNNERS_UP);
        let mut unindexed: HashMap<_, _> = self.unindexed.into_iter().map(|found| (found.id, found)).collect();
        for Hit { id, .. } in likely {
            let sql =
                "SELECT chat, tokens FROM messages CROSS JOIN message_index ON message_index.rowid = id WHERE id = ?";
            if let Some(found) = unindexed.remove(&id) {
                matches.push(found);
            } else if let Some((chat, tokens)) = self.store.one(sql, [id], |row| <(ChatId, String)>::try_from(row.plain))?
                // Another chat's token may be the same by chance.
                && let Some(places) = self.places.get(&chat)
            {
                let mut held = Held::default();
                tokens.split(' ').filter_map(|token| places.get(token)).for_each(|place| held.add(*place));
                matches.push(Match { id, held, length: tokens.split(' ').count() });
            }
        }
        Ok(self.frequencies.rank(&matches, most))
    }
}
