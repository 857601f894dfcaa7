//! Running a confirmed task, once. Whatever leaves the outcome in doubt is for a person.

mod command;
mod http;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::domain::task::Fields;
use crate::domain::text::shorten;
use crate::domain::words::{Period, one_or_many, word_enum};
use crate::system::{paths, secret};

const LONGEST_MESSAGE: usize = 200;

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

#[derive(Debug, Serialize)]
pub struct Order {
    pub protocol: u32,
    pub task: i64,
    pub workflow: String,
    pub idempotency_key: String,
    pub requester: Option<String>,
    pub fields: Fields,
}

word_enum! {
    pub enum Status {
        Executed = "executed",
        /// Certainly nothing was done.
        Failed = "failed",
        Manual = "manual",
    }
}

#[derive(Debug, Deserialize)]
pub struct Outcome {
    pub status: Status,
    /// The executor's own words, for the group.
    pub message: Option<String>,
    /// Ours, for the ledger and the owner.
    #[serde(skip)]
    pub why: Option<String>,
}

impl Outcome {
    pub fn because(status: Status, why: impl ToString) -> Self {
        Self { status, message: None, why: Some(why.to_string()) }
    }

    /// What an executor reported. `fault` is its own sign of failure, which a claim of success cannot outweigh.
    fn reported(report: &[u8], fault: Option<String>) -> Self {
        // A script may log before it reports.
        let last_line = report.trim_ascii_end().rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
        match (serde_json::from_slice::<Self>(report).or_else(|_| serde_json::from_slice(last_line)), fault) {
            (Err(_) | Ok(Self { status: Status::Executed, .. }), Some(fault)) => Self::because(Status::Manual, fault),
            (Err(_), None) => Self::because(Status::Manual, "it reported no JSON object with a known status"),
            (Ok(outcome), _) => {
                let line = outcome.message.unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
                Self { message: Some(shorten(&line, LONGEST_MESSAGE)).filter(|line| !line.is_empty()), ..outcome }
            }
        }
    }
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

    fn timeout(&self) -> Duration {
        self.timeout.map_or(Duration::from_secs(45), Period::duration)
    }

    pub fn run(&self, order: &Order) -> Outcome {
        match self.kind {
            ExecutorKind::Command => command::run(self, order),
            ExecutorKind::Http => http::run(self, order),
            ExecutorKind::Manual => Outcome::because(Status::Manual, "it is for the listed person to carry out"),
        }
    }
}
