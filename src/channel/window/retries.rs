//! Chats that could not be read, and when each is tried again.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::domain::message::Address;

/// The owner is told once this many tries have failed, some 13 seconds after the first.
const TRIES_IN_SILENCE: u32 = 4;
/// After some 18 minutes it is left until its row changes, since each try holds the desktop.
const MOST_TRIES: u32 = 8;

#[derive(Default)]
struct Retry {
    tries: u32,
    at: Duration,
    /// The first try took the unread mark away.
    unread: usize,
}

pub enum Verdict {
    TryAgain,
    TellAndTryAgain,
    GiveUp,
}

#[derive(Default)]
pub struct Retries(BTreeMap<Address, Retry>);

impl Retries {
    pub fn note_failure(&mut self, chat: &Address, now: Duration) -> Verdict {
        let retry = self.0.entry(chat.clone()).or_default();
        (retry.at, retry.tries) = (now + Duration::from_secs(3_u64.pow(retry.tries)), retry.tries + 1);
        match retry.tries {
            ..TRIES_IN_SILENCE => Verdict::TryAgain,
            TRIES_IN_SILENCE..MOST_TRIES => Verdict::TellAndTryAgain,
            _ => Verdict::GiveUp,
        }
    }

    /// Adds a badge that we have just taken away. Gives all that were taken since the chat was last read.
    pub fn count_unread(&mut self, chat: &Address, badge: usize) -> usize {
        let retry = self.0.entry(chat.clone()).or_default();
        retry.unread += badge;
        retry.unread
    }

    pub fn forget(&mut self, chat: &Address) {
        self.0.remove(chat);
    }

    /// A trigger ends the wait.
    pub fn hurry(&mut self, chat: &Address) {
        self.0.get_mut(chat).into_iter().for_each(|retry| retry.at = Duration::ZERO);
    }

    pub fn is_waiting(&self, chat: &Address, now: Duration) -> bool {
        self.0.get(chat).is_some_and(|retry| now < retry.at)
    }

    /// When the next wait after `now` ends.
    pub fn next(&self, now: Duration) -> Option<Duration> {
        self.0.values().map(|retry| retry.at).filter(|at| *at > now).min()
    }

    /// Whether a chat waits that the owner has not been told of.
    pub fn has_untold(&self, now: Duration) -> bool {
        self.0.values().any(|retry| now < retry.at && retry.tries < TRIES_IN_SILENCE)
    }
}
