//! Adding and removing standing instructions.

use anyhow::{Context, Result, ensure};

use crate::domain::codes;
use crate::domain::ids::{InstructionId, TurnId, VersionedId};
use crate::domain::ledger::Entry;
use crate::domain::lifecycle::Actor;
use crate::domain::phone::{PhoneAnswer, Teaching};
use crate::domain::teaching::{Instruction, Lesson, ROOM_FOR_INSTRUCTIONS, are_too_long};
use crate::engine::scope::Scope;
use crate::views;

/// Gives the instruction that was added or removed.
pub fn teach(scope: &Scope, lesson: &Lesson) -> Result<Instruction> {
    match lesson {
        Lesson::Add { person, text } => add(scope, person.clone(), text),
        Lesson::Accept { draft, for_everyone } => accept(scope, *draft, *for_everyone),
        Lesson::Remove(id) => remove(scope, *id),
    }
}

pub fn teach_by_phone(scope: &Scope, lesson: &Lesson) -> Result<PhoneAnswer> {
    let Instruction { id, person, .. } = teach(scope, lesson)?;
    Ok(PhoneAnswer::Teaching(match lesson {
        Lesson::Remove(id) => Teaching::Removed(*id),
        Lesson::Add { .. } | Lesson::Accept { .. } => Teaching::Added { id, person },
    }))
}

/// Saying it again adds nothing.
fn add(scope: &Scope, person: Option<String>, text: &str) -> Result<Instruction> {
    person.as_ref().map(|id| scope.config.party(id)).transpose()?;
    let text = text.trim().replace("\r\n", "\n");
    ensure!(!text.is_empty(), "the instruction is empty");
    let mut all = views::teaching::instructions(scope.store, scope.config)?;
    let too_long = || {
        format!("the instructions for one chat would pass {ROOM_FOR_INSTRUCTIONS} characters; remove or shorten some")
    };
    ensure!(text.chars().count() <= ROOM_FOR_INSTRUCTIONS, too_long());
    let new = Instruction { id: None, person, text: codes::mask(&text).into_owned() };
    if let Some(known) = all.iter().find(|known| known.person == new.person && known.text == new.text) {
        return Ok(known.clone());
    }
    all.push(new.clone());
    ensure!(!are_too_long(&all), too_long());
    let id = scope.store.add_instruction(new.person.as_deref(), &new.text)?;
    record(scope, id, &new, true)?;
    Ok(Instruction { id: Some(id), ..new })
}

fn accept(scope: &Scope, draft: VersionedId<TurnId>, for_everyone: bool) -> Result<Instruction> {
    let correction = scope.store.correction_of(draft.id, Some(draft.version))?;
    let said = correction.as_ref().and_then(|correction| Some((&correction.party, correction.reason()?)));
    let (party, reason) = said.with_context(|| format!("no reason is stored for draft {draft}"))?;
    add(scope, (!for_everyone).then(|| party.clone()), reason)
}

fn remove(scope: &Scope, id: InstructionId) -> Result<Instruction> {
    let found = scope.store.instructions()?.into_iter().find(|instruction| instruction.id == Some(id));
    let instruction = found.with_context(|| format!("there is no instruction {id}"))?;
    scope.store.remove_instruction(id)?;
    record(scope, id, &instruction, false)?;
    Ok(instruction)
}

fn record(scope: &Scope, id: InstructionId, Instruction { person, .. }: &Instruction, stands: bool) -> Result<()> {
    scope.record(None, Actor::Manual, &Entry::Instruction { instruction: id, person: person.clone(), stands })
}
