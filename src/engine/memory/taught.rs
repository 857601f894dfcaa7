//! What a request holds of the owner's teaching, and of the agent's own last reading.

use anyhow::Result;

use super::knowing::outlives_a_note;
use crate::domain::iso_time::local_time;
use crate::domain::teaching::{Example, LastReading, Overruled, Ruling, instructions_for};
use crate::domain::turn::Turn;
use crate::engine::scope::Scope;
use crate::knowledge::Current;
use crate::views;

const MOST_EXAMPLES: usize = 5;
const MESSAGES_IN_AN_EXAMPLE: usize = 3;

pub fn instructions(Scope { store, config, .. }: &Scope, party: &str) -> Result<Vec<String>> {
    let all = views::teaching::instructions(store, config)?;
    Ok(instructions_for(&all, party).into_iter().map(|instruction| config.identity.fill(&instruction.text)).collect())
}

/// From this party's own chats alone. A draft that was never sent must not bring back a note that they have lost.
pub fn examples(scope: &Scope, turn: &Turn, notes: Option<&Current>) -> Result<Vec<Example>> {
    let corrections = scope.store.corrections_to_learn_from(&turn.party, turn.id, MOST_EXAMPLES)?;
    let mut examples = Vec::new();
    for correction in corrections {
        if !outlives_a_note(scope, &scope.store.turn(correction.id.id)?, notes)? {
            examples.push(example(scope, correction)?);
        }
    }
    Ok(examples)
}

fn example(scope: &Scope, correction: Overruled) -> Result<Example> {
    let mut messages = scope.store.unerased_messages_of(correction.id.id)?;
    messages.retain(|record| Some(record.id) <= correction.through);
    let latest = messages.iter().skip(messages.len().saturating_sub(MESSAGES_IN_AN_EXAMPLE));
    Ok(Example {
        at: local_time(correction.at, scope.local.time_zone()),
        asked: latest.map(|record| record.message.text.as_str()).collect::<Vec<_>>().join("\n"),
        reason: correction.reason().map(str::to_owned),
        edit: (correction.ruling == Ruling::Edited).then_some(correction.words),
        verdict: correction.ruling,
        draft: correction.draft,
    })
}

pub fn last_reading(scope: &Scope, party: &str, notes: Option<&Current>) -> Result<Option<LastReading>> {
    let Scope { store, local, .. } = scope;
    let Some(turn) = store.last_turn_with_a_reading(party)?.map(|id| store.turn(id)).transpose()? else {
        return Ok(None);
    };
    if outlives_a_note(scope, &turn, notes)? {
        return Ok(None);
    }
    let (at, sent) = (local_time(turn.created_at, local.time_zone()), turn.is_attempted());
    Ok(turn.notes.and_then(|notes| notes.reading).map(|reading| LastReading { at, sent, reading }))
}
