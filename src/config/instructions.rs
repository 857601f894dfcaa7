//! The standing instructions that the file gives.

use anyhow::{Result, ensure};

use super::file::File;
use crate::domain::teaching::{Instruction, ROOM_FOR_INSTRUCTIONS, are_too_long};

pub fn gather(file: &File) -> Result<Vec<Instruction>> {
    let entries = file.people.iter().chain(&file.groups).map(|entry| (Some(&entry.id), &entry.instructions));
    let mut all = Vec::new();
    for (person, texts) in [(None, &file.instructions)].into_iter().chain(entries) {
        let texts = texts.iter().map(|text| text.trim()).filter(|text| !text.is_empty());
        all.extend(texts.map(|text| Instruction { id: None, person: person.cloned(), text: text.to_owned() }));
    }
    ensure!(
        !are_too_long(&all),
        "the `instructions` for one chat, with those for everyone, pass {ROOM_FOR_INSTRUCTIONS} characters; shorten them"
    );
    Ok(all)
}
