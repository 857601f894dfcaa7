//! What each open turn waits for, so that an event costs the turns that it concerns and not all of them.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use crate::domain::ids::TurnId;

/// Something that serves turns, oldest first, and is busy.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Server {
    Agent(String),
    Channel(String),
}

/// How a turn stood when it was last looked at.
#[derive(Debug, Clone)]
pub struct Standing {
    pub party: String,
    /// It is moving, or waits only briefly, so the party's later turns wait for it.
    pub under_way: bool,
    /// An earlier turn of its party was under way.
    pub behind: bool,
    pub queued_for: Option<Server>,
    pub until: Option<Timestamp>,
    /// `until` is its first retry.
    pub retries: bool,
}

/// Turns under a key, oldest first.
struct Lines<K>(BTreeMap<K, BTreeSet<TurnId>>);

impl<K> Default for Lines<K> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<K: Ord + Clone> Lines<K> {
    fn set(&mut self, key: &K, turn: TurnId, present: bool) {
        if present {
            self.0.entry(key.clone()).or_default().insert(turn);
        } else if self.0.get_mut(key).is_some_and(|line| line.remove(&turn) && line.is_empty()) {
            self.0.remove(key);
        }
    }

    fn first(&self, key: &K) -> Option<TurnId> {
        self.0.get(key)?.first().copied()
    }
}

#[derive(Default)]
pub struct Agenda {
    standings: BTreeMap<TurnId, Standing>,
    due: BTreeSet<TurnId>,
    under_way: Lines<String>,
    behind: Lines<String>,
    queues: Lines<Server>,
    timers: BTreeSet<(Timestamp, TurnId)>,
}

impl Agenda {
    pub fn look_at(&mut self, turns: impl IntoIterator<Item = TurnId>) {
        self.due.extend(turns);
    }

    pub fn look_at_all(&mut self) {
        self.due.extend(self.standings.keys());
    }

    /// Makes due each turn whose wait has ended.
    pub fn pass_time(&mut self, now: Timestamp) {
        while let Some(&(until, turn)) = self.timers.first()
            && until <= now
        {
            self.timers.pop_first();
            self.due.insert(turn);
        }
    }

    /// The oldest turn that is due, or first in line for a server that is free. It stays so until it is filed.
    pub fn next(&self, is_free: impl Fn(&Server) -> bool) -> Option<TurnId> {
        let served = self.queues.0.iter().filter(|(server, _)| is_free(server)).filter_map(|(_, line)| line.first());
        served.chain(self.due.first()).min().copied()
    }

    /// `None` for a turn that is no longer open.
    pub fn file(&mut self, turn: TurnId, standing: Option<Standing>) {
        self.due.remove(&turn);
        let old = self.standings.remove(&turn);
        old.iter().for_each(|old| self.index(turn, old, false));
        standing.iter().for_each(|new| self.index(turn, new, true));
        for party in old.iter().chain(&standing).map(|standing| &standing.party) {
            let next_in_line = self.behind.first(party).filter(|next| !self.is_behind(party, *next));
            self.due.extend(next_in_line);
        }
        self.standings.extend(standing.map(|standing| (turn, standing)));
    }

    fn index(&mut self, turn: TurnId, standing: &Standing, present: bool) {
        self.under_way.set(&standing.party, turn, present && standing.under_way);
        self.behind.set(&standing.party, turn, present && standing.behind);
        standing.queued_for.iter().for_each(|server| self.queues.set(server, turn, present));
        match standing.until {
            Some(until) if present => self.timers.insert((until, turn)),
            Some(until) => self.timers.remove(&(until, turn)),
            None => false,
        };
    }

    /// Whether an earlier turn of this party is under way.
    pub fn is_behind(&self, party: &String, turn: TurnId) -> bool {
        self.under_way.first(party).is_some_and(|first| first < turn)
    }

    pub fn has_any_under_way(&self) -> bool {
        !self.under_way.0.is_empty()
    }

    pub fn has_a_queue(&self) -> bool {
        !self.queues.0.is_empty()
    }

    pub fn has_a_retry_by(&self, time: Timestamp) -> bool {
        let soon = self.timers.iter().take_while(|(until, _)| *until <= time);
        soon.filter_map(|(_, turn)| self.standings.get(turn)).any(|standing| standing.retries)
    }

    /// When the first wait ends.
    pub fn first_timer(&self) -> Option<Timestamp> {
        self.timers.first().map(|(until, _)| *until)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moving(party: &str) -> Standing {
        Standing { party: party.into(), under_way: true, behind: false, queued_for: None, until: None, retries: false }
    }

    #[test]
    fn a_queue_is_served_oldest_first_and_only_while_its_server_is_free() {
        let (mut agenda, channel) = (Agenda::default(), Server::Channel("wechat".into()));
        for (turn, party) in [(3, "c"), (2, "b")] {
            agenda.file(TurnId(turn), Some(Standing { queued_for: Some(channel.clone()), ..moving(party) }));
        }
        agenda.look_at([TurnId(4)]);
        assert_eq!([agenda.next(|_| false), agenda.next(|_| true)], [Some(TurnId(4)), Some(TurnId(2))]);
        [2, 3, 4].into_iter().for_each(|turn| agenda.file(TurnId(turn), None));
        assert!(agenda.next(|_| true).is_none() && !agenda.has_a_queue() && !agenda.has_any_under_way());
    }

    #[test]
    fn a_turn_that_ends_wakes_the_next_of_its_party_and_no_other() {
        let mut agenda = Agenda::default();
        agenda.file(TurnId(1), Some(moving("a")));
        [2, 3].into_iter().for_each(|turn| agenda.file(TurnId(turn), Some(Standing { behind: true, ..moving("a") })));
        assert_eq!(agenda.next(|_| true), None);
        agenda.file(TurnId(1), None);
        assert_eq!(agenda.next(|_| true), Some(TurnId(2)));
        agenda.file(TurnId(2), Some(moving("a")));
        assert_eq!(agenda.next(|_| true), None);
        // A long wait lets later turns pass.
        agenda.file(TurnId(2), Some(Standing { under_way: false, ..moving("a") }));
        assert_eq!(agenda.next(|_| true), Some(TurnId(3)));
    }
}
