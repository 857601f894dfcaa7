//! From an `[agents.NAME]` table to the settings of its kind.

use std::path::PathBuf;
use std::time::Duration;

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use super::command::Command;
use super::endpoint::Endpoint;
use super::openclaw::OpenClaw;
use super::prompt::Prompt;
use super::rules::{Rule, Rules};
use super::settings::{Kind, Settings};
use crate::domain::words::{Period, one_or_many, word_enum};
use crate::system::access::{Access, Key, Provider};

word_enum! {
    pub enum KindName {
        Rules = "rules",
        OpenAi = "openai",
        Anthropic = "anthropic",
        OpenClaw = "openclaw",
        Command = "command",
        External = "external",
    }
}

/// The keys of every kind. A tagged enum would lose the line of each error.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    kind: KindName,
    command: Option<Words>,
    agent: Option<String>,
    allow_tools: Option<bool>,
    rules: Option<Vec<Rule>>,
    #[serde(alias = "base_url")]
    url: Option<String>,
    model: Option<String>,
    api_key_env: Option<String>,
    api_key_file: Option<PathBuf>,
    api_key_header: Option<String>,
    max_tokens: Option<u32>,
    max_completion_tokens: Option<u32>,
    extra_body: Option<Map<String, Value>>,
    prompt: Option<String>,
    prompt_file: Option<PathBuf>,
    timeout: Option<Period>,
    allow_remote: Option<bool>,
    local: Option<bool>,
    vision: Option<bool>,
    allow_remote_pictures: Option<bool>,
    fallback: Option<String>,
    catch_up: Option<bool>,
}

#[derive(Deserialize)]
#[serde(transparent)]
struct Words(#[serde(deserialize_with = "one_or_many")] Vec<String>);

impl<'de> Deserialize<'de> for Settings {
    /// The kind takes its own keys out of the table, so any that is left belongs to another.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut table = Table::deserialize(deserializer)?;
        let name = table.kind;
        let kind = match name {
            KindName::Rules => Kind::Rules(Rules(table.rules.take().unwrap_or_default())),
            KindName::OpenAi => Kind::OpenAi(table.take_openai()),
            KindName::Anthropic => Kind::Anthropic(table.take_endpoint(Provider::ANTHROPIC)),
            KindName::OpenClaw => {
                let (agent, allow_tools) = (table.agent.take(), table.allow_tools.take().unwrap_or_default());
                Kind::OpenClaw(OpenClaw::new(table.take_command(), table.take_prompt(), agent, allow_tools))
            }
            KindName::Command => Kind::Command(table.take_command()),
            KindName::External => Kind::External,
        };
        let local = table.local.take_if(|_| name != KindName::Rules);
        let fallback = table.fallback.take_if(|_| name != KindName::External);
        let may_catch_up = !matches!(name, KindName::Rules | KindName::External);
        // A program would take the request for a turn, unless the owner says that it knows better.
        let catch_up = may_catch_up && table.catch_up.take().unwrap_or(name != KindName::Command);
        // OpenClaw's command line takes no picture, and its agent may read no file.
        let can_see = !matches!(name, KindName::Rules | KindName::OpenClaw);
        let vision = table.vision.take_if(|_| can_see).unwrap_or_default();
        let allow_remote_pictures = table.allow_remote_pictures.take_if(|_| can_see).unwrap_or_default();
        match table.key_left() {
            Some(key) => Err(D::Error::custom(format!("an agent of kind `{name}` takes no {key}"))),
            None => Ok(Self { kind, local, vision, allow_remote_pictures, fallback, catch_up }),
        }
    }
}

impl Table {
    fn take_timeout(&mut self) -> Duration {
        self.timeout.take().map_or(Duration::from_secs(60), Period::duration)
    }

    fn take_prompt(&mut self) -> Prompt {
        Prompt::new(self.prompt.take(), self.prompt_file.take())
    }

    fn take_command(&mut self) -> Command {
        let words = self.command.take().map(|Words(words)| words).unwrap_or_default();
        Command { words, timeout: self.take_timeout(), folder: PathBuf::new() }
    }

    fn take_openai(&mut self) -> Endpoint {
        let mut endpoint = self.take_endpoint(Provider::OPENAI);
        if let Some(limit) = self.max_completion_tokens.take() {
            endpoint.max_tokens = None;
            endpoint.extra_body.insert("max_completion_tokens".into(), limit.into());
        }
        endpoint
    }

    fn take_endpoint(&mut self, usual: Provider) -> Endpoint {
        let key = Key::named(self.api_key_file.take(), self.api_key_env.take());
        let allow_remote = self.allow_remote.take().unwrap_or_default();
        Endpoint {
            access: Access::new(usual, self.url.take(), key, self.api_key_header.take(), allow_remote),
            model: self.model.take(),
            max_tokens: self.max_tokens.take(),
            extra_body: self.extra_body.take().unwrap_or_default(),
            prompt: self.take_prompt(),
            timeout: self.take_timeout(),
        }
    }

    fn key_left(&self) -> Option<&'static str> {
        let keys = [
            ("`command`", self.command.is_some()),
            ("`agent`", self.agent.is_some()),
            ("`allow_tools`", self.allow_tools.is_some()),
            ("`rules`", self.rules.is_some()),
            ("`url` or `base_url`", self.url.is_some()),
            ("`model`", self.model.is_some()),
            ("`api_key_env`", self.api_key_env.is_some()),
            ("`api_key_file`", self.api_key_file.is_some()),
            ("`api_key_header`", self.api_key_header.is_some()),
            ("`max_tokens`", self.max_tokens.is_some()),
            ("`max_completion_tokens`", self.max_completion_tokens.is_some()),
            ("`extra_body`", self.extra_body.is_some()),
            ("`prompt`", self.prompt.is_some()),
            ("`prompt_file`", self.prompt_file.is_some()),
            ("`timeout`", self.timeout.is_some()),
            ("`allow_remote`", self.allow_remote.is_some()),
            ("`local`", self.local.is_some()),
            ("`vision`", self.vision.is_some()),
            ("`allow_remote_pictures`", self.allow_remote_pictures.is_some()),
            ("`fallback`", self.fallback.is_some()),
            ("`catch_up`", self.catch_up.is_some()),
        ];
        keys.into_iter().find_map(|(key, is_left)| is_left.then_some(key))
    }
}
