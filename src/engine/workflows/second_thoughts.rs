//! Words with no mention or phrase that may still be meant to stop a task: its requester's next, and a colleague's.

use anyhow::Result;
use jiff::SignedDuration;

use super::decisions::near_miss_in;
use crate::domain::courtesy::is_only_courtesy;
use crate::domain::history::{Author, Record};
use crate::domain::message::Message;
use crate::domain::policy::{Party, without_mentions};
use crate::domain::task::cues::is_a_question;
use crate::domain::task::decision::{Wish, bare};
use crate::domain::task::senders::is_same_sender;
use crate::domain::task::tokens::{Presence, codes_in, is_same_name, numbers_in, presence};
use crate::domain::task::{Task, Workflow};
use crate::domain::text::mentions;
use crate::engine::scope::Scope;

/// For so long after the daemon has spoken of a task, more than the very next words may be for it.
const STILL_TALKING: SignedDuration = SignedDuration::from_mins(10);
/// After so many messages, the chat has moved on.
const LOOK_BACK: usize = 50;
/// Each hold gets a reply, so talk that merely goes on would be answered for ever.
const MOST_HOLDS_BY_TALK: usize = 3;

/// Thanks or assent.
pub fn is_idle(scope: &Scope, party: &Party, message: &Message) -> bool {
    is_only_courtesy(&Message { text: without_mentions(&message.text, &party.mention), ..message.clone() })
        || near_miss_in(scope, party, message) == Some(Wish::Confirm)
}

/// Whether these words carry on their sender's talk with the daemon about a confirmed task.
pub fn follows_talk_of(scope: &Scope, party: &Party, task: &Task, record: &Record) -> Result<bool> {
    let says_something = |message: &Message| !is_idle(scope, party, message) && mentions(&message.text).is_empty();
    if !says_something(&record.message) || task.progress.held_by.len() >= MOST_HOLDS_BY_TALK {
        return Ok(false);
    }
    let is_sender = |name: &Option<String>| is_same_sender(name.as_deref(), record.message.sender.as_deref());
    let (history, mut is_next) = (scope.store.history(&party.id, LOOK_BACK)?, true);
    for earlier in history.iter().rev().filter(|earlier| earlier.id < record.id && earlier.address == record.address) {
        let reply = earlier.turn.filter(|_| earlier.author == Author::Agent).map(|turn| scope.store.turn(turn));
        let tells_of_it = reply.transpose()?.is_some_and(|turn| {
            turn.progress.tasks.contains(&task.id) && (turn.sender.is_none() || is_sender(&turn.sender))
        });
        if tells_of_it || Some(earlier.id) == task.progress.confirmed_by {
            return Ok(is_next || record.message.at.duration_since(earlier.message.at) <= STILL_TALKING);
        }
        is_next &=
            !(earlier.author == Author::Them && is_sender(&earlier.message.sender) && says_something(&earlier.message));
    }
    Ok(false)
}

/// Whether a colleague's `text` says something of the task, as opposed to asking about it or asking for it again.
/// No list holds every way to object, so whatever it says counts.
pub fn says_something_of(workflow: &Workflow, task: &Task, text: &str, is_addressed: bool) -> bool {
    let (names, codes) = (workflow.names_in(&task.fields), codes_in(text));
    // Its digits alone may be the amount of another request.
    let is_written =
        |name: &&str| codes.iter().any(|code| is_same_name(code, name)) || presence(text, name) == Presence::Whole;
    let is_named = numbers_in(text).contains(&task.id) || names.iter().any(is_written);
    let rest = task.fields.values().fold(bare(text), |rest, value| rest.replace(&bare(value), ""));
    let mut values = task.fields.iter().filter(|(name, _)| !workflow.is_amount(name));
    let repeats_it = is_addressed
        && task.fields.keys().any(|name| !workflow.key.contains(name) && !workflow.is_amount(name))
        && values.all(|(_, value)| presence(text, value) == Presence::Whole);
    is_named && rest.contains(char::is_alphabetic) && !is_a_question(text) && !repeats_it
}
