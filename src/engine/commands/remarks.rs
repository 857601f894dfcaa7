//! The owner's corrections to a draft: their own text, or what they say as they send it back or drop it.

use anyhow::{Result, ensure};

use crate::domain::codes;
use crate::domain::history::Author;
use crate::domain::ids::VersionedId;
use crate::domain::message::{Kind, Message, Side};
use crate::domain::question::LONGEST_NOTE;
use crate::domain::teaching::{Overruled, Ruling};
use crate::domain::turn::{Turn, Writer};
use crate::engine::memory;
use crate::engine::scope::Scope;
use crate::wording::phone as wording;

pub fn redo(scope: &Scope, turn: &mut Turn, version: u32, instruction: &str) -> Result<()> {
    keep_as_example(scope, turn, Ruling::Redone, instruction)?;
    turn.redo(version, codes::mask(instruction.trim()).as_ref())?;
    keep(scope, turn, instruction)
}

pub fn reject(scope: &Scope, turn: &mut Turn, version: u32, reason: &str) -> Result<()> {
    keep_as_example(scope, turn, Ruling::Rejected, reason)?;
    turn.reject(version)?;
    keep(scope, turn, reason)
}

pub fn edit(scope: &Scope, turn: &mut Turn, version: u32, text: &str) -> Result<()> {
    let review = memory::review_owners(scope, scope.config.party(&turn.party)?, text)?;
    if review.body() != turn.draft_text() {
        keep_as_example(scope, turn, Ruling::Edited, review.body())?;
    }
    Ok(turn.edit(version, &review)?)
}

/// Before the turn loses its draft. If the command is then refused, this is undone with it.
fn keep_as_example(scope: &Scope, turn: &Turn, ruling: Ruling, words: &str) -> Result<()> {
    if turn.writer() != Some(Writer::Agent) {
        return Ok(());
    }
    let correction = Overruled {
        id: VersionedId { id: turn.id, version: turn.draft_version() },
        party: turn.party.clone(),
        at: scope.now(),
        through: scope.store.messages_of(turn.id)?.last().map(|record| record.id),
        draft: codes::mask(turn.draft_text()).into_owned(),
        ruling,
        words: codes::mask(words.trim()).into_owned(),
    };
    scope.store.add_correction(turn.chat, &correction)
}

/// In the chat's history it also guides later drafts, and `forget` and retention reach it.
fn keep(scope: &Scope, turn: &Turn, remark: &str) -> Result<()> {
    ensure!(remark.chars().count() <= LONGEST_NOTE, "a remark has at most {LONGEST_NOTE} characters");
    if remark.trim().is_empty() {
        return Ok(());
    }
    let text = wording::remark(scope.config.language, &codes::mask(remark.trim()));
    let key = format!("remark-{}-{}-{}", turn.id, turn.progress.revision, turn.state());
    let note = Message::new(key, Side::Out, Kind::Note, text, scope.now());
    scope.store.add_message(&scope.store.chat(&turn.address)?, &note, Author::Owner, None).map(drop)
}
