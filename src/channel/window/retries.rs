//! Chats that could not be read, and when each is tried again.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::domain::backoff::Backoff;
use crate::domain::message::Address;

const RETRY: Backoff = Backoff { first: Duration::from_secs(1), factor: 3, cap: Duration::from_secs(24 * 3600) };
/// The owner is told once this many tries have failed, some 13 seconds after the first.
const TRIES_IN_SILENCE: u32 = 4;
/// After some 18 minutes it is left until its row changes, since each try holds the desktop.
const MOST_TRIES: u32 = 8;
/// How often a chat is read again because the copying of its messages was disturbed.
const MOST_DISTURBED_COPIES: u32 = 2;

#[derive(Default)]
struct Retry {
    tries: u32,
    at: Duration,
    /// The first try took the unread mark away.
    unread: usize,
    disturbed_copies: u32,
}

pub enum Verdict {
    TryAgain,
    TellAndTryAgain,
    GiveUp,
}

#[derive(Default)]
pub struct Retries {
    chats: BTreeMap<Address, Retry>,
    /// The first end of a wait that the last scan left running.
    next: Option<Duration>,
}

impl Retries {
    pub fn note_failure(&mut self, chat: &Address, now: Duration) -> Verdict {
        let retry = self.chats.entry(chat.clone()).or_default();
        (retry.at, retry.tries) = (now + RETRY.after(retry.tries), retry.tries + 1);
        match retry.tries {
            ..TRIES_IN_SILENCE => Verdict::TryAgain,
            TRIES_IN_SILENCE..MOST_TRIES => Verdict::TellAndTryAgain,
            _ => Verdict::GiveUp,
        }
    }

    /// Adds a badge that we have just taken away. Gives all that were taken since the chat was last read.
    pub fn count_unread(&mut self, chat: &Address, badge: usize) -> usize {
        let retry = self.chats.entry(chat.clone()).or_default();
        retry.unread += badge;
        retry.unread
    }

    /// Counts one more disturbance, and gives whether the chat is to be read again for it.
    pub fn may_copy_again(&mut self, chat: &Address) -> bool {
        let retry = self.chats.entry(chat.clone()).or_default();
        retry.disturbed_copies += 1;
        retry.disturbed_copies <= MOST_DISTURBED_COPIES
    }

    pub fn forget(&mut self, chat: &Address) {
        self.chats.remove(chat);
    }

    /// A trigger ends the wait.
    pub fn hurry(&mut self, chat: &Address) {
        self.chats.get_mut(chat).into_iter().for_each(|retry| retry.at = Duration::ZERO);
    }

    pub fn is_waiting(&self, chat: &Address, now: Duration) -> bool {
        self.chats.get(chat).is_some_and(|retry| now < retry.at)
    }

    /// Notes when the next wait after `now` ends.
    pub fn await_next(&mut self, now: Duration) {
        self.next = self.chats.values().map(|retry| retry.at).filter(|at| *at > now).min();
    }

    /// True once, when that wait has ended.
    pub fn take_ended_wait(&mut self, now: Duration) -> bool {
        self.next.take_if(|at| now >= *at).is_some()
    }

    /// Whether a chat waits that the owner has not been told of.
    pub fn has_untold(&self, now: Duration) -> bool {
        self.chats.values().any(|retry| now < retry.at && retry.tries < TRIES_IN_SILENCE)
    }
}
