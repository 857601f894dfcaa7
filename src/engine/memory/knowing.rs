//! What of the owner's notes and calendars one person's turn gets, and what a draft to them may rest on.

use anyhow::Result;
use jiff::Timestamp;
use xxhash_rust::xxh3::xxh3_64;

use crate::domain::answer::Answer;
use crate::domain::context::Context;
use crate::domain::gates::Busy;
use crate::domain::knowledge::Known;
use crate::domain::knowledge::audience::{Audience, Reader};
use crate::domain::phone::PhoneAnswer;
use crate::domain::policy::Party;
use crate::domain::question::LONGEST_NOTE;
use crate::domain::turn::Turn;
use crate::engine::scope::Scope;
use crate::knowledge::Current;
use crate::store::Mark;

/// Notes get as many characters as the history, within these bounds, and `busy` two thirds of that.
const LEAST_ROOM: usize = 3000;
const MOST_ROOM: usize = 6000;
/// "How much is it?" is about what was said just before, which counts for less than the new words.
const EARLIER_MESSAGES: usize = 3;
const EARLIER_WEIGHT: f32 = 0.3;
/// How many of the new messages are looked up, and how much of each.
const LATEST_MESSAGES: usize = 10;
const LONGEST_QUERY: usize = 1000;

fn reader<'a>(scope: &Scope, party: &'a Party) -> Result<Reader<'a>> {
    let relationship = scope.store.relationship(&party.id)?.0.or(party.relationship);
    let passed_on = scope.store.marked_time(Mark::PassedOn(&party.id))?;
    Ok(Reader { id: &party.id, group: party.group, relationship, passed_on })
}

/// Whether a calendar that they may hear of is about to be read.
pub fn awaits_calendars(scope: &Scope, party: &Party) -> Result<bool> {
    let calendars = &scope.config.knowledge.calendars;
    Ok(calendars.are_awaited(&scope.local) && calendars.audience().takes_in(reader(scope, party)?))
}

pub fn known(scope: &Scope, party: &Party, context: &Context, notes: Option<&Current>) -> Result<Known> {
    let (knowledge, reader) = (&scope.config.knowledge, reader(scope, party)?);
    let room = scope.config.memory.budget.clamp(LEAST_ROOM, MOST_ROOM);
    // A flood of new messages may take half of the request.
    let is_a_flood = serde_json::to_string(&context.new_messages)?.chars().count() > room;
    let room = if is_a_flood { room / 2 } else { room };
    let mut known = knowledge.calendars.told_to(reader, &scope.local, room * 2 / 3);
    if let Some(notes) = notes {
        let new = context.new_messages.iter().rev().take(LATEST_MESSAGES);
        let errand = context.owner_answer.iter().chain(context.follow_up.iter().map(|plan| &plan.about));
        let asked = joined(new.flat_map(|entry| [&entry.text].into_iter().chain(&entry.quote)).chain(errand));
        let earlier = joined(context.history.iter().rev().take(EARLIER_MESSAGES).map(|entry| &entry.text));
        let query = [(asked.as_str(), 1.0), (earlier.as_str(), EARLIER_WEIGHT)];
        known.notes = notes.choose(reader, &query, room, scope.local.time_zone());
    }
    Ok(known)
}

fn joined<'a>(texts: impl Iterator<Item = &'a String>) -> String {
    texts.flat_map(|text| text.chars().take(LONGEST_QUERY).chain(['\n'])).collect()
}

/// The passages for this person that are most like the draft, as the files have them now. What the agent was given, or
/// says that it used, does not count.
pub fn backing(scope: &Scope, party: &Party, draft: &str, asked: &str) -> Result<Vec<String>> {
    let Some(notes) = &scope.config.knowledge.notes else { return Ok(Vec::new()) };
    let asked: String = asked.chars().take(LONGEST_QUERY).collect();
    let query = [(draft, 1.0), (asked.as_str(), 0.5)];
    let chosen = notes.choose_again(reader(scope, party)?, &query, MOST_ROOM, scope.local.time_zone());
    Ok(chosen.into_iter().map(|excerpt| excerpt.text).collect())
}

/// Keeps with the turn which passages the agent's words may come from.
pub fn note_sources(scope: &Scope, turn: &mut Turn, answer: &Answer) -> Result<()> {
    let (Some(notes), Some(party)) = (&scope.config.knowledge.notes, scope.party_of(turn)) else { return Ok(()) };
    let reading = answer.reading.as_ref().map(serde_json::to_string).transpose()?;
    for text in std::iter::once(&answer.text).chain(&reading) {
        turn.progress.drew_on.extend(notes.drawn_on(reader(scope, party)?, text));
    }
    Ok(())
}

/// Whether what the agent wrote in `turn` may hold a passage that its person is no longer given.
pub fn outlives_a_note(scope: &Scope, turn: &Turn, notes: Option<&Current>) -> Result<bool> {
    let prints = Vec::from_iter(turn.progress.drew_on.iter().copied());
    Ok(match (notes, scope.party_of(turn)) {
        _ if prints.is_empty() => false,
        (Some(notes), Some(party)) => !notes.still_gives(reader(scope, party)?, &prints),
        _ => true,
    })
}

/// The spans that this person may hear of.
pub fn busy(scope: &Scope, party: &Party) -> Result<Vec<Busy>> {
    let spans = scope.config.knowledge.calendars.told_to(reader(scope, party)?, &scope.local, MOST_ROOM).busy;
    let spans = spans.into_iter().flatten();
    spans
        .map(|it| Ok(Busy { start: it.start.parse()?, end: it.end.parse()?, title: it.title.unwrap_or_default() }))
        .collect()
}

pub fn remember(scope: &Scope, audience: Audience, text: &str, typed_at: Timestamp) -> Result<PhoneAnswer> {
    let Some(notes) = &scope.config.knowledge.notes else { return Ok(PhoneAnswer::NoFolderOfNotes) };
    if text.chars().count() > LONGEST_NOTE {
        return Ok(PhoneAnswer::TooLong(LONGEST_NOTE));
    }
    let mut people = Vec::new();
    for party in &scope.config.parties {
        people.extend(audience.takes_in(reader(scope, party)?).then(|| party.id.clone()));
    }
    let source = notes.add(&audience, text, &typed_at.to_zoned_datetime(scope.local.time_zone().clone()))?;
    scope.store.set_mark(Mark::LastNote, digest(&source))?;
    Ok(PhoneAnswer::Remembered { audience, people, source })
}

/// Only the very last, so that a command which is repeated deletes no more.
pub fn take_back_note(scope: &Scope) -> Result<PhoneAnswer> {
    let Some(notes) = &scope.config.knowledge.notes else { return Ok(PhoneAnswer::NoFolderOfNotes) };
    let last = scope.store.mark(Mark::LastNote)?;
    let source = notes.take_back(|source| Some(digest(source)) == last)?;
    Ok(source.map_or(PhoneAnswer::NoNoteToTakeBack, PhoneAnswer::NoteTakenBack))
}

fn digest(source: &str) -> i64 {
    xxh3_64(source.as_bytes()).cast_signed()
}
