//! The `[knowledge]` table.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::calendars::Calendars;
use super::notes::Notes;
use super::source::Source;
use crate::domain::knowledge::audience::{Audience, Listed};
use crate::domain::words::one_or_many;
use crate::system::paths;

const USUAL_DAYS: u16 = 30;
const MOST_DAYS: u16 = 366;
const MOST_CALENDARS: usize = 20;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    folder: Option<PathBuf>,
    #[serde(deserialize_with = "one_or_many")]
    calendars: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    busy_for: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    titles_for: Vec<String>,
    days: Option<u16>,
}

/// It belongs to one config, whose ids its audiences name. Notes are read when they are asked for, and calendars by
/// the engine or by [`Calendars::load`].
pub struct Knowledge {
    pub notes: Option<Notes>,
    pub calendars: Calendars,
}

/// A calendar's address is a secret.
impl std::fmt::Debug for Knowledge {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Knowledge").finish_non_exhaustive()
    }
}

impl Settings {
    /// `base` is the config's folder.
    pub fn open(&self, base: &Path, data_dir: &Path, listed: Vec<Listed>) -> Result<Knowledge> {
        let folder = self.folder.as_deref().map(|folder| paths::resolve(folder, base));
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        ensure!(
            folder.iter().all(|folder| ![base, data_dir].iter().any(|own| real(own).starts_with(real(folder)))),
            "knowledge.folder must be a folder of its own, since a key file beside the config would become a note"
        );
        let days = self.days.unwrap_or(USUAL_DAYS);
        ensure!((1..=MOST_DAYS).contains(&days), "knowledge.days must be from 1 to {MOST_DAYS}");
        ensure!(
            self.calendars.len() <= MOST_CALENDARS,
            "knowledge.calendars may have at most {MOST_CALENDARS} entries"
        );
        let source = |(number, typed): (usize, &String)| {
            Source::new(typed, base, days).with_context(|| format!("calendar {number}"))
        };
        let sources = (1..).zip(&self.calendars).map(source).collect::<Result<_>>()?;
        let busy_for = Audience::of(&self.busy_for, &listed).context("knowledge.busy_for")?;
        let titles_for = Audience::of(&self.titles_for, &listed).context("knowledge.titles_for")?;
        Ok(Knowledge {
            notes: folder.map(|folder| Notes::new(folder, listed)),
            calendars: Calendars::new(sources, busy_for, titles_for),
        })
    }
}
