//! Calling the `openclaw` program.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use serde_json::Value;
use tempfile::NamedTempFile;

use super::report::Report;
use crate::agent::command::Command;
use crate::domain::answer::Failure;
use crate::system::runtime;
use crate::wording::openclaw::NO_GATEWAY;

#[derive(Debug, Clone)]
pub struct Cli {
    /// What starts every call, so that all reach the same OpenClaw.
    command: Command,
    /// The owner's options for `openclaw agent`.
    options: Vec<String>,
}

/// How a call ended.
pub struct Printed {
    pub succeeded: bool,
    /// Null if it printed none.
    pub json: Value,
}

impl Cli {
    pub fn new(command: Command) -> Self {
        Self { command, options: Vec::new() }
    }

    /// Sorts the words of `command`, and gives the agent that they name, if any.
    pub fn complete(&mut self, folder: &Path) -> anyhow::Result<Option<String>> {
        self.command.folder = folder.to_owned();
        let start = &mut self.command.words;
        ensure!(
            !start.iter().any(|word| word == "exec" || word.starts_with("--deliver")),
            "`--deliver` would send past the gates and `exec` would give chats a shell, so neither is allowed"
        );
        let subcommand = start.iter().position(|word| word == "agent").unwrap_or(start.len());
        let mut rest = start.split_off(subcommand).into_iter().skip(1);
        if start.is_empty() {
            start.push("openclaw".to_owned());
        }
        let mut agent = None;
        while let Some(word) = rest.next() {
            let (name, joined) = word.split_once('=').map_or((&*word, None), |(name, value)| (name, Some(value)));
            let mut value = || {
                let value = joined.map(str::to_owned).or_else(|| rest.next());
                value.with_context(|| format!("`{name}` in `command` needs a value"))
            };
            match name {
                "--json" => {}
                "--agent" => agent = Some(value()?),
                "--local" => self.options.push(name.to_owned()),
                "--model" | "--thinking" | "--verbose" | "--timeout" => {
                    self.options.extend([name.to_owned(), value()?])
                }
                "--dev" | "--no-color" => start.push(name.to_owned()),
                "--profile" | "--container" | "--log-level" => start.extend([name.to_owned(), value()?]),
                _ => bail!(
                    "delete `{name}` from `command`: it could lead a chat to another agent or session. After `agent` \
                     may stand `--agent`, `--local`, `--model`, `--thinking`, `--verbose` and `--timeout`"
                ),
            }
        }
        Ok(agent)
    }

    pub fn program(&self) -> Option<&str> {
        self.command.words.first().map(String::as_str)
    }

    pub fn uses_gateway(&self) -> bool {
        !self.options.iter().any(|option| option == "--local")
    }

    pub async fn call(&self, arguments: &[&str]) -> Result<Printed, Failure> {
        let mut command = self.command.clone();
        command.words.extend(arguments.iter().map(|&word| word.to_owned()));
        let output = command.run(b"").await?;
        let json = json_in(&String::from_utf8_lossy(&output.stdout));
        let says = |field: &str, start: &str| json["error"][field].as_str().is_some_and(|text| text.starts_with(start));
        if says("type", "gateway_transport_error") || says("message", "Gateway not reachable") {
            return Err(Failure::outage(NO_GATEWAY));
        }
        if output.status.code().is_none() {
            return Err(Failure::outage(format!("OpenClaw ended with {}", output.status)));
        }
        Ok(Printed { succeeded: output.status.success(), json })
    }

    pub async fn call_gateway(&self, method: &str) -> Result<Printed, Failure> {
        let milliseconds = self.command.timeout.as_millis().max(1).to_string();
        self.call(&["gateway", "call", method, "--json", "--timeout", &milliseconds]).await
    }

    /// One run of an agent.
    pub async fn ask(&self, agent: &str, session: &str, model: Option<&str>, text: String) -> Result<Report, Failure> {
        // A private file keeps the chat out of the process list.
        let write = move || NamedTempFile::new().and_then(|mut file| file.write_all(text.as_bytes()).map(|()| file));
        let file = runtime::blocking(write).await.map_err(Failure::outage)?;
        let path = file.path().to_string_lossy();
        // The Gateway's run would otherwise go on for ten minutes after a lost connection. Zero means for ever.
        let seconds = self.command.timeout.as_millis().div_ceil(1000).max(1).to_string();
        let mut arguments = vec!["agent", "--json", "--session-key", session, "--message-file", &path];
        arguments.extend(["--agent", agent, "--timeout", &seconds]);
        arguments.extend(model.into_iter().flat_map(|model| ["--model", model]));
        arguments.extend(self.options.iter().map(String::as_str));
        let Printed { succeeded, json } = self.call(&arguments).await?;
        Ok(Report::new(succeeded, json))
    }
}

/// It may log before it reports.
pub fn json_in(printed: &str) -> Value {
    let mut starts = std::iter::once(0).chain(printed.match_indices("\n{").map(|(index, _)| index));
    starts.find_map(|start| serde_json::from_str(printed.get(start..)?).ok()).unwrap_or_default()
}
