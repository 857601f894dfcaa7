//! Masking verification codes whose name is in another message, whichever of the two came first.

use std::collections::HashSet;

use anyhow::Result;
use jiff::SignedDuration;

use super::scope::Scope;
use crate::domain::codes::{self, Candidate, Likeness, Tie};
use crate::domain::history::Record;
use crate::domain::intent::Intent;
use crate::domain::message::{Message, Side};
use crate::domain::policy::Party;

/// How many stored messages are searched for a code once it is known.
const LOOK_BACK: usize = 20;
/// Messages are close if they are within this time, and within so many of each other.
const CLOSE_TIME: SignedDuration = SignedDuration::from_mins(30);
const CLOSE_MESSAGES: usize = 6;
/// How many messages away a bare number is a code, however much time has passed.
const LOOSE_MESSAGES: usize = 3;

pub struct Masked {
    /// As it may be stored.
    pub message: Message,
    /// It holds a code that it does not name itself.
    pub by_its_neighbours: bool,
    /// The stored messages that have now been masked, as they were.
    pub earlier: Vec<Record>,
}

/// Masks the codes in `message`, and those in the store that it shows to be codes.
pub fn mask(scope: &Scope, party: &Party, message: &Message) -> Result<Masked> {
    let (text, quote) = (message.text.as_str(), message.quote.as_deref());
    let (is_named, unexplained) = (codes::is_named_in(text), codes::unexplained(text));
    if !is_named && unexplained.is_empty() && quote.is_none() {
        return Ok(Masked { message: message.clone(), by_its_neighbours: false, earlier: Vec::new() });
    }
    let mut recent = scope.store.history(&party.id, LOOK_BACK)?;
    recent.retain(|record| record.message.kind.is_spoken() && record.message.key != message.key);
    let neighbours = || {
        let tied = |(distance, record)| Some((record, tie(party, message, record, distance)?));
        recent.iter().rev().enumerate().filter_map(tied)
    };
    // Of a message with attachments, only the first part carries the quote.
    let whole = recent.iter().find(|record| message.part_of() == Some(record.message.key.as_str()));
    let answered = quote.or(whole.and_then(|record| record.message.quote.as_deref()));
    let tie = match is_named || answered.is_some_and(codes::is_named_in) {
        true => Some(Tie::Close),
        false => neighbours().filter(|(record, _)| names_a_code(record)).map(|(_, tie)| tie).max(),
    };
    let mut found =
        if is_named { unexplained } else { tie.map(|tie| codes::beside_a_name(text, tie)).unwrap_or_default() };
    if let Some(workflow) = scope.config.workflow_of(&party.id) {
        found.retain(|code| !workflow.takes_for_an_order(text, code));
    }
    if !is_named && !found.is_empty() {
        let ordinary: HashSet<_> = recent.iter().flat_map(|record| codes::explained_in(&record.message.text)).collect();
        found.retain(|code| !ordinary.contains(&code.value));
    }
    let mut values: HashSet<String> = found.iter().map(|code| code.value.clone()).collect();
    if is_named {
        // With a code of its own, it does not point at one in the words before it.
        let closest = if found.iter().any(|code| code.likeness == Likeness::Strong) { Tie::Loose } else { Tie::Close };
        let earlier =
            neighbours().flat_map(|(record, tie)| codes::beside_a_name(&record.message.text, tie.min(closest)));
        values.extend(earlier.filter(|code| !is_round(code)).map(|code| code.value));
    }
    Ok(Masked {
        by_its_neighbours: !is_named && !found.is_empty(),
        message: Message {
            text: codes::masked(text, found).into_owned(),
            quote: quote.map(|quote| mask_quote(quote, tie)),
            ..message.clone()
        },
        earlier: mask_stored(scope, party, recent, &values)?,
    })
}

/// `distance` is the number of messages between the two.
fn tie(party: &Party, message: &Message, Record { message: other, .. }: &Record, distance: usize) -> Option<Tie> {
    let is_recent = message.at.duration_since(other.at).abs() <= CLOSE_TIME;
    let is_one_talk = !party.group || message.sender == other.sender || [message.side, other.side].contains(&Side::Out);
    if is_recent && is_one_talk && distance < CLOSE_MESSAGES {
        Some(Tie::Close)
    } else {
        (distance < if is_recent { 2 * CLOSE_MESSAGES } else { LOOSE_MESSAGES }).then_some(Tie::Loose)
    }
}

/// Masking may have taken away what showed it.
fn names_a_code(record: &Record) -> bool {
    record.classification.is_some_and(|found| found.intent == Intent::VerificationCode)
        || codes::is_named_in(&record.message.text)
}

/// A price that was given before the talk turned to codes.
fn is_round(code: &Candidate) -> bool {
    code.likeness == Likeness::Faint && code.value.ends_with("00")
}

/// A quote reads `name: text`. What it quotes may be long past, so a bare code is masked with no name near.
fn mask_quote(quote: &str, tie: Option<Tie>) -> String {
    let quote = codes::mask(quote);
    let start = quote.find([':', '：']).filter(|_| tie != Some(Tie::Close)).unwrap_or(0);
    let (name, text) = quote.split_at(start);
    format!("{name}{}", codes::masked(text, codes::beside_a_name(text, tie.unwrap_or(Tie::Loose))))
}

/// Gives the records that held one of these codes.
fn mask_stored(scope: &Scope, party: &Party, recent: Vec<Record>, values: &HashSet<String>) -> Result<Vec<Record>> {
    let mask = |text: &str| codes::mask_values(text, values).into_owned();
    let mut changed = Vec::new();
    for record in recent.into_iter().filter(|_| !values.is_empty()) {
        let (text, quote) = (mask(&record.message.text), record.message.quote.as_deref().map(mask));
        if text != record.message.text || quote != record.message.quote {
            scope.store.mask_message(record.id, &text, quote.as_deref())?;
            changed.push(record);
        }
    }
    if !changed.is_empty() {
        scope.store.mask_in_notes(&party.id, LOOK_BACK, mask)?;
    }
    Ok(changed)
}
