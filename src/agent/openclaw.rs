//! OpenClaw, through `openclaw agent --json`.

use std::io::Write;
use std::path::Path;

use anyhow::ensure;
use async_trait::async_trait;
use serde::Deserialize;
use tempfile::NamedTempFile;

use super::command::Command;
use super::draft::Agent;
use super::parse;
use super::prompt::{self, Prompt};
use crate::domain::answer::{Answer, Failure, or_default};
use crate::domain::context::Context;
use crate::system::runtime;

#[derive(Debug, Clone)]
pub struct OpenClaw {
    pub command: Command,
    pub prompt: Prompt,
}

impl OpenClaw {
    pub fn complete(&mut self, folder: &Path) -> anyhow::Result<()> {
        self.prompt.read_file(folder)?;
        self.command.folder = folder.to_owned();
        let words = &mut self.command.words;
        ensure!(
            !words.iter().any(|word| word == "exec" || word.starts_with("--deliver")),
            "`--deliver` would send past the gates and `exec` would give chats a shell, so neither is allowed"
        );
        if words.is_empty() {
            words.push("openclaw".to_owned());
        }
        if !words.iter().any(|word| word == "agent") {
            words.push("agent".to_owned());
        }
        Ok(())
    }
}

#[async_trait]
impl Agent for OpenClaw {
    async fn draft(&self, context: &Context) -> Result<Answer, Failure> {
        // A private file keeps the chat out of the process list.
        let message = format!("{}\n{}", self.prompt.instructions(context), prompt::data(context));
        let write = move || NamedTempFile::new().and_then(|mut file| file.write_all(message.as_bytes()).map(|()| file));
        let file = runtime::blocking(write).await.map_err(Failure::outage)?;
        // All direct chats share one session by default, which would mix people's contexts.
        // OpenClaw ignores letter case in keys, and ids may hold any character.
        let session = format!("understudy-{}", hex::encode(&context.person.id));
        let mut command = self.command.clone();
        command.words.extend(
            ["--json", "--session-key", &session, "--message-file", &file.path().to_string_lossy()].map(str::to_owned),
        );
        let output = command.run(b"").await?;
        if !output.status.success() {
            return Err(Failure::outage(format!("OpenClaw ended with {}", output.status)));
        }
        // It may log before it reports.
        let printed = String::from_utf8_lossy(&output.stdout);
        let mut starts = std::iter::once(0).chain(printed.match_indices("\n{").map(|(index, _)| index));
        let report = starts.find_map(|start| serde_json::from_str::<Report>(printed.get(start..)?).ok());
        parse::answer(&report.ok_or(Failure::Unusable("OpenClaw printed no JSON"))?.reply()?)
    }
}

/// The payloads are under `result`, or else at the top.
#[derive(Deserialize)]
struct Report {
    status: Option<String>,
    ok: Option<bool>,
    #[serde(default, deserialize_with = "or_default")]
    result: RunResult,
    payloads: Option<Vec<Payload>>,
}

#[derive(Default, Deserialize)]
struct RunResult {
    payloads: Option<Vec<Payload>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Payload {
    text: Option<String>,
    is_error: Option<bool>,
}

impl Report {
    fn reply(self) -> Result<String, Failure> {
        let payloads = self.result.payloads.or(self.payloads).unwrap_or_default();
        let has_error = self.ok == Some(false) || payloads.iter().any(|payload| payload.is_error == Some(true));
        match self.status.as_deref() {
            Some("in_flight") => Err(Failure::outage("OpenClaw is still working on an earlier request")),
            Some("error" | "timeout") => Err(Failure::outage("OpenClaw's run failed or timed out")),
            _ if has_error => Err(Failure::outage("OpenClaw reported an error")),
            _ => Ok(payloads.into_iter().filter_map(|payload| payload.text).collect::<Vec<_>>().join("\n")),
        }
    }
}
