//! All the news of one chat in one reading.

use anyhow::Result;

use super::messages::Inbox;
use crate::domain::cause::Cause;
use crate::domain::codes;
use crate::domain::exchange::{Revision, Update};
use crate::domain::history::Record;
use crate::domain::intent::{has_words, is_a_transcript};
use crate::domain::media::Media;
use crate::domain::message::{Address, Kind, Message, Side};
use crate::domain::text::letters;
use crate::engine::alerts::{self, About};
use crate::engine::scope::Scope;
use crate::engine::{restored, workflows};
use crate::store::Chat;

/// How many stored messages the history on screen is compared with, after a re-anchor.
const HISTORY_COMPARED: usize = 200;

/// Gives the chat as it now stands, or `None` if it is not listed, when nothing is stored.
pub fn take_update(scope: &Scope, update: &Update) -> Result<Option<Chat>> {
    let Some(party) = scope.config.party_at(&update.address) else { return Ok(None) };
    let mut inbox = Inbox::open(scope, party, &update.address)?;
    let messages: Vec<Message> = update.messages.iter().flat_map(as_stored).collect();
    let has_history = messages.iter().any(|message| message.history);
    let known = if has_history { scope.store.history(&party.id, HISTORY_COMPARED)? } else { Vec::new() };
    let was_forgotten = scope.store.forgotten_at(&party.id)?.is_some();
    for message in &messages {
        let is_repeat = || message.approximate && is_among(message, &update.address, &known);
        let unwanted = message.history && (was_forgotten || is_repeat());
        if unwanted {
            continue;
        }
        match scope.store.message_by_key(inbox.chat.id, &message.key)? {
            None => inbox.take_message(message, update.marked_read)?,
            Some(record) if record.media == Some(Media::Awaited) => inbox.take_download(&record, message)?,
            Some(_) => {}
        }
    }
    let is_for_the_agent = |message: &Message| {
        let addressed = party.is_addressed_by(&message.text) || workflows::decision_in(scope, party, message).is_some();
        message.side == Side::In && !message.history && addressed
    };
    // The alert of a new problem sends the owner to the chat as well.
    let has_new_problem = update.problem.as_ref().is_some_and(|new| new.is_some() && *new != inbox.chat.problem);
    // An answer to the daemon's question needs no mention.
    let is_in_a_turn = |message: &Message| {
        let stored = scope.store.message_by_key(inbox.chat.id, &message.key);
        message.side == Side::In && stored.is_ok_and(|record| record.is_some_and(|record| record.turn.is_some()))
    };
    if update.marked_read
        && !has_new_problem
        && !messages.iter().any(is_for_the_agent)
        && !messages.iter().any(is_in_a_turn)
    {
        let key = format!("{}:{}", inbox.chat.id, scope.local.date());
        alerts::raise(scope, About::Party(&party.id), key, Cause::NothingForTheAgent)?;
    }
    inbox.revise(&update.revisions)?;
    restored::hold_what_may_be_answered(scope, &inbox.chat, update)?;
    if let Some(problem) = update.problem.as_ref().filter(|problem| **problem != inbox.chat.problem) {
        inbox.take_problem(problem.clone())?;
    }
    let mut chat = inbox.chat;
    chat.cursor = update.cursor.clone().or(chat.cursor);
    if let Some(mut anchor) = update.anchor.clone() {
        if was_forgotten {
            anchor.seal(|key| update.messages.iter().any(|message| message.history && message.key == key));
        }
        chat.anchor = Some(anchor);
    }
    if let Some(anchor) = &mut chat.anchor {
        anchor.seal(|key| inbox.masked_keys.contains(key));
    }
    scope.store.save_chat(&chat)?;
    Ok(Some(chat))
}

/// Takes in edits and recalls that a channel found outside a reading.
pub fn revise(scope: &Scope, address: &Address, revisions: &[Revision]) -> Result<()> {
    let Some(party) = scope.config.party_at(address) else { return Ok(()) };
    Inbox::open(scope, party, address)?.revise(revisions)
}

/// Whoever made a transcript, it can be wrong.
fn as_stored(message: &Message) -> Vec<Message> {
    let message = Message { doubtful: message.doubtful || is_a_transcript(message), ..message.bounded() };
    match message.kind == Kind::Image && message.attachment.is_some() && has_words(message.kind, &message.text) {
        true => message.into_caption_and_picture().into(),
        false => vec![message],
    }
}

/// After a re-anchor, the history on screen comes again under new keys.
fn is_among(message: &Message, address: &Address, known: &[Record]) -> bool {
    let (whole, masked) = (letters(&message.text), letters(&codes::mask_digits(&message.text)));
    let is_same = |old: &str| match old.contains(codes::MASK) {
        true => letters(&codes::mask_digits(old)) == masked,
        false => letters(old) == whole,
    };
    known.iter().any(|old| {
        old.address == *address
            && (old.message.side, old.message.kind) == (message.side, message.kind)
            && (is_same(&old.message.text) || old.is_read_from_a_picture())
    })
}
