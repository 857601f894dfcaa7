//! What the owner says of a draft that they send back or drop.

use anyhow::{Result, ensure};

use crate::domain::codes;
use crate::domain::history::Author;
use crate::domain::message::{Kind, Message, Side};
use crate::domain::question::LONGEST_NOTE;
use crate::domain::turn::Turn;
use crate::engine::scope::Scope;
use crate::wording::phone as wording;

pub fn redo(scope: &Scope, turn: &mut Turn, version: u32, instruction: &str) -> Result<()> {
    turn.redo(version, codes::mask(instruction.trim()).as_ref())?;
    keep(scope, turn, instruction)
}

pub fn reject(scope: &Scope, turn: &mut Turn, version: u32, reason: &str) -> Result<()> {
    turn.reject(version)?;
    keep(scope, turn, reason)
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
