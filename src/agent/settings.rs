//! An `[agents.NAME]` table.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::rules::Rule;
use crate::domain::words::{Period, one_or_many, word_enum};
use crate::system::{http, paths, secret};

word_enum! {
    pub enum AgentKind {
        Rules = "rules",
        OpenAi = "openai",
        Anthropic = "anthropic",
        OpenClaw = "openclaw",
        Command = "command",
        External = "external",
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub kind: AgentKind,
    #[serde(default, deserialize_with = "one_or_many")]
    pub command: Vec<String>,
    #[serde(default)]
    pub(super) rules: Vec<Rule>,
    #[serde(alias = "base_url")]
    url: Option<String>,
    pub(super) model: Option<String>,
    api_key_env: Option<String>,
    api_key_file: Option<PathBuf>,
    pub(super) max_tokens: Option<u32>,
    pub(super) prompt: Option<String>,
    prompt_file: Option<PathBuf>,
    timeout: Option<Period>,
    /// Lets messages go, redacted, to a server that is not on this machine.
    #[serde(default)]
    allow_remote: bool,
    /// The owner's word that what this agent is given stays on this machine.
    local: Option<bool>,
    /// The agent to ask when this one fails.
    pub fallback: Option<String>,
    /// The config's folder.
    #[serde(skip)]
    pub folder: PathBuf,
}

impl Settings {
    /// Checks that this kind has what it needs, and reads the prompt file.
    pub fn complete(&mut self, folder: &std::path::Path) -> Result<()> {
        self.folder = folder.to_owned();
        if let Some(file) = &self.prompt_file {
            let file = paths::resolve(file, folder);
            self.prompt = Some(
                std::fs::read_to_string(&file)
                    .with_context(|| format!("cannot read the prompt file {}", file.display()))?,
            );
        }
        match self.kind {
            AgentKind::Rules => ensure!(!self.rules.is_empty(), "it needs at least one entry in `rules`"),
            AgentKind::Command => ensure!(!self.command.is_empty(), "it needs a `command`"),
            AgentKind::OpenClaw => {
                let forbidden = self.command.iter().find(|word| *word == "exec" || word.starts_with("--deliver"));
                ensure!(
                    forbidden.is_none(),
                    "`--deliver` would send past the gates and `exec` would give chats a shell, so neither is allowed"
                );
            }
            AgentKind::OpenAi | AgentKind::Anthropic => {
                ensure!(self.model.is_some(), "it needs a `model`");
                let url = url::Url::parse(self.url()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
                let host = url
                    .and_then(|url| url.host_str().map(str::to_owned))
                    .context("`url` must start with http:// or https://")?;
                ensure!(
                    self.allow_remote || http::is_loopback(self.url()),
                    "{host} is not this machine; set `allow_remote = true` to let chats go there, redacted"
                );
            }
            AgentKind::External => {}
        }
        Ok(())
    }

    pub(super) fn url(&self) -> &str {
        let default =
            if self.kind == AgentKind::Anthropic { "https://api.anthropic.com" } else { "https://api.openai.com/v1" };
        self.url.as_deref().unwrap_or(default).trim().trim_end_matches('/')
    }

    pub(super) fn timeout(&self) -> Duration {
        self.timeout.map_or(Duration::from_secs(60), Period::duration)
    }

    /// Whether numbers and addresses may reach it as they are.
    pub fn is_local(&self) -> bool {
        match self.kind {
            AgentKind::Rules => true,
            AgentKind::OpenAi | AgentKind::Anthropic => http::is_loopback(self.url()) && self.local != Some(false),
            AgentKind::Command | AgentKind::OpenClaw | AgentKind::External => self.local == Some(true),
        }
    }

    /// The program that it starts, if any.
    pub fn program(&self) -> Option<&str> {
        match self.kind {
            AgentKind::Command | AgentKind::OpenClaw => Some(self.command.first().map_or("openclaw", String::as_str)),
            _ => None,
        }
    }

    /// The environment variable that its key comes from, if any.
    pub fn key_variable(&self) -> Option<&str> {
        let usual = match self.kind {
            AgentKind::Anthropic => "ANTHROPIC_API_KEY",
            AgentKind::OpenAi => "OPENAI_API_KEY",
            _ => return None,
        };
        // The usual variable goes only to the provider that it belongs to.
        self.api_key_env.as_deref().or(self.url.is_none().then_some(usual)).filter(|_| self.api_key_file.is_none())
    }

    pub fn key(&self) -> Result<Option<String>> {
        let from_file = self.api_key_file.as_ref().map(|file| secret::from_file(&paths::resolve(file, &self.folder)));
        from_file.or_else(|| self.key_variable().map(secret::from_variable)).transpose()
    }
}
