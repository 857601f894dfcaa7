//! An executor as the owner configures it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::{command, http};
use crate::domain::task::run::{Order, Outcome, Status};
use crate::domain::words::{Period, one_or_many, word_enum};
use crate::system::process::Program;
use crate::system::{paths, runtime, secret};

word_enum! {
    pub enum ExecutorKind {
        Command = "command",
        Http = "http",
        Manual = "manual",
    }
}

/// A `[workflows.executors.NAME]` table.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub kind: ExecutorKind,
    #[serde(default, deserialize_with = "one_or_many")]
    pub command: Vec<String>,
    #[serde(default)]
    url: String,
    api_key_file: Option<PathBuf>,
    /// Who a manual executor hands over to.
    pub person: Option<String>,
    timeout: Option<Period>,
    #[serde(skip)]
    folder: PathBuf,
}

impl Settings {
    pub fn key(&self) -> Result<Option<String>> {
        self.api_key_file.as_ref().map(|file| secret::from_file(&paths::resolve(file, &self.folder))).transpose()
    }

    pub fn complete(&mut self, folder: &Path) -> Result<()> {
        self.folder = folder.to_owned();
        match self.kind {
            ExecutorKind::Command => ensure!(!self.command.is_empty(), "it needs a `command`"),
            ExecutorKind::Http => ensure!(
                crate::system::http::is_web_address(&self.url),
                "it needs a `url` that starts with http:// or https://"
            ),
            ExecutorKind::Manual => ensure!(self.person.is_some(), "it needs a `person` to hand over to"),
        }
        Ok(())
    }

    /// The person who carries out a manual executor's tasks.
    pub fn hands_over_to(&self) -> Option<&str> {
        self.person.as_deref().filter(|_| self.kind == ExecutorKind::Manual)
    }

    fn timeout(&self) -> Duration {
        self.timeout.map_or(Duration::from_secs(45), Period::duration)
    }

    /// Dropping the future stops the run, which may or may not have been done by then.
    pub async fn run(&self, order: &Order) -> Outcome {
        match self.kind {
            ExecutorKind::Command => {
                command::run(Program::configured(&self.command, &self.folder), order, self.timeout()).await
            }
            ExecutorKind::Http => {
                let settings = self.clone();
                match runtime::blocking(move || settings.key()).await {
                    Ok(key) => http::run(&self.url, key, order, self.timeout()).await,
                    Err(error) => Outcome::because(Status::Failed, format!("{error:#}")),
                }
            }
            ExecutorKind::Manual => Outcome::because(Status::Manual, "it is for the listed person to carry out"),
        }
    }
}
