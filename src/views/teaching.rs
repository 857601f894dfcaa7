//! The standing instructions, and the corrections that could become one.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use crate::config::Config;
use crate::domain::teaching::{Instruction, Ruling};
use crate::store::Store;

/// Those of the config, and then those that the owner added.
pub fn instructions(store: &Store, config: &Config) -> Result<Vec<Instruction>> {
    Ok([config.instructions.clone(), store.instructions()?].concat())
}

/// What the owner said of a draft.
#[derive(Debug, Serialize)]
pub struct Remark {
    /// The draft's, which `instructions accept` takes.
    pub id: String,
    pub person: String,
    pub at: Timestamp,
    pub verdict: Ruling,
    pub draft: String,
    pub reason: String,
}

/// The latest of one person or of all, oldest first, but for those that are an instruction already.
pub fn remarks(store: &Store, config: &Config, person: Option<&str>, most: usize) -> Result<Vec<Remark>> {
    let (standing, mut found) = (instructions(store, config)?, store.corrections_with_a_reason(person, most)?);
    found.retain(|said| !standing.iter().any(|known| known.holds_for(&said.party) && known.text == said.words));
    let remarks = found.into_iter().map(|said| Remark {
        id: said.id.to_string(),
        person: said.party,
        at: said.at,
        verdict: said.ruling,
        draft: said.draft,
        reason: said.words,
    });
    Ok(remarks.collect())
}
