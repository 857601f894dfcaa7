//! An executor or a lookup as the owner configures it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::report::{self, Ending, Reply};
use super::{command, http};
use crate::domain::task::run::{Finding, Order, Outcome, Query, Status};
use crate::domain::words::{Period, one_or_many, word_enum};
use crate::system::process::Program;
use crate::system::{paths, runtime, secret};

const RUN_TIMEOUT: Duration = Duration::from_secs(45);
/// Shorter, since someone is waiting for the prompt.
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(10);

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

    /// Dropping the future stops the run, which may or may not have been done by then.
    pub async fn run(&self, order: &Order) -> Outcome {
        if self.kind == ExecutorKind::Manual {
            return Outcome::because(Status::Manual, "it is for the listed person to carry out");
        }
        report::outcome(self.call(order, Some(&order.idempotency_key), RUN_TIMEOUT).await)
    }

    async fn call(&self, input: &impl Serialize, idempotency_key: Option<&str>, usual_timeout: Duration) -> Reply {
        let deadline = self.timeout.map_or(usual_timeout, Period::duration);
        if self.kind == ExecutorKind::Command {
            return command::call(Program::configured(&self.command, &self.folder), input, deadline).await;
        }
        let settings = self.clone();
        match runtime::blocking(move || settings.key()).await {
            Ok(key) => http::call(&self.url, key, input, idempotency_key, deadline).await,
            Err(error) => Ending::NotReached(format!("{error:#}")).into(),
        }
    }
}

/// The `[workflows.lookup]` table: a program or server that tells what a request is about, and changes nothing.
#[derive(Debug, Clone, Deserialize)]
#[serde(transparent)]
pub struct Lookup(pub Settings);

impl Lookup {
    pub fn complete(&mut self, folder: &Path) -> Result<()> {
        ensure!(
            self.0.kind != ExecutorKind::Manual && self.0.person.is_none(),
            "a lookup's `kind` is `command` or `http`, and it has no `person`"
        );
        self.0.complete(folder)
    }

    pub async fn ask(&self, query: &Query) -> Finding {
        report::finding(self.0.call(query, None, LOOKUP_TIMEOUT).await)
    }
}
