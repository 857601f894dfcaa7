//! OpenClaw, through its command line. Its usual agent has the owner's shell and memory, so a chat goes
//! only to one that is shown to have nothing, or that the owner has named and allowed.

pub mod cli;
pub mod config;
pub mod report;

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::ensure;
use async_trait::async_trait;

use self::cli::Cli;
use self::config::Config;
use super::command::Command;
use super::draft::Agent;
use super::parse;
use super::prompt::{self, Prompt};
use crate::domain::answer::{Answer, Failure};
use crate::domain::context::Context;
use crate::wording::openclaw::{self as wording, Exposure, OWN_AGENT};

/// Nobody's words: a run of them shows what the model is given.
const TRIAL: &str = "This is a test. Answer with the word: ready";

#[derive(Debug, Clone)]
pub struct OpenClaw {
    cli: Cli,
    pub prompt: Prompt,
    agent: Option<String>,
    allow_tools: bool,
    last_trial: Arc<Mutex<Option<Trial>>>,
}

/// A run that showed the agent to have nothing.
#[derive(Debug, Clone)]
struct Trial {
    /// Of OpenClaw's config. Without one, the trial counts for a single draft.
    revision: Option<String>,
    model: String,
}

impl OpenClaw {
    pub fn new(command: Command, prompt: Prompt, agent: Option<String>, allow_tools: bool) -> Self {
        Self { cli: Cli::new(command), prompt, agent, allow_tools, last_trial: Arc::default() }
    }

    pub fn complete(&mut self, folder: &Path) -> anyhow::Result<()> {
        self.prompt.read_file(folder)?;
        if let Some(named) = self.cli.complete(folder)? {
            let agent = self.agent.get_or_insert_with(|| named.clone());
            ensure!(agent.eq_ignore_ascii_case(&named), "`agent` and the `--agent` in `command` differ: delete one");
        }
        ensure!(
            self.agent.is_some() || !self.allow_tools,
            "`allow_tools` lets everyone who writes use an OpenClaw agent's tools, so name that agent: add the line \
             agent = \"NAME\", with an id from `openclaw agents list`"
        );
        // OpenClaw would rewrite any other id, into that of another agent perhaps.
        if let Some(agent) = &mut self.agent {
            agent.make_ascii_lowercase();
            let is_plain = agent.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
            ensure!(
                is_plain && agent.len() <= 64 && agent.starts_with(char::is_alphanumeric),
                "`agent` must be an id from `openclaw agents list`: up to 64 letters, digits, `_` and `-`"
            );
        }
        Ok(())
    }

    pub fn program(&self) -> Option<&str> {
        self.cli.program()
    }

    /// What holds whenever it has given a draft.
    pub fn assurance(&self) -> String {
        let has = if self.allow_tools {
            "keeps its tools, skills and context, as `allow_tools` permits"
        } else {
            "has no tools, skills or injected context"
        };
        format!("OpenClaw's agent `{}` {has}", self.agent())
    }

    fn agent(&self) -> &str {
        self.agent.as_deref().unwrap_or(OWN_AGENT)
    }

    fn refuse(&self, exposure: &Exposure) -> Failure {
        Failure::Refused(wording::refusal(self.agent(), exposure))
    }

    fn remember(&self, trial: Option<Trial>) {
        *self.last_trial.lock().unwrap_or_else(PoisonError::into_inner) = trial;
    }

    /// The config is read first, so that not even a trial runs with the owner's powers.
    async fn read_config(&self) -> Result<Config, Failure> {
        let config = Config::read(&self.cli).await?.ok_or_else(|| self.refuse(&Exposure::Unknown))?;
        config.exposure(self.agent()).map_or(Ok(config), |exposure| Err(self.refuse(&exposure)))
    }

    async fn trial(&self, revision: Option<String>) -> Result<Trial, Failure> {
        let last = self.last_trial.lock().unwrap_or_else(PoisonError::into_inner).clone();
        if let Some(last) = last.filter(|last| revision.is_some() && last.revision == revision) {
            return Ok(last);
        }
        let report = self.cli.ask(self.agent(), &fresh("understudy-trial"), None, TRIAL.to_owned()).await?;
        if let Some(exposure) = report.exposure()?.or_else(|| report.adds_to_message().then_some(Exposure::Context)) {
            return Err(self.refuse(&exposure));
        }
        let trial = Trial { revision, model: report.model() };
        self.remember(Some(trial.clone()));
        Ok(trial)
    }

    async fn ask_confined(&self, session: &str, message: String) -> Result<String, Failure> {
        let config = self.read_config().await?;
        let trial = self.trial(config.revision.clone()).await?;
        // Another model may come with another runtime, and naming one turns the fallbacks off.
        let model = config.has_fallbacks(self.agent()).then_some(trial.model.as_str());
        let report = self.cli.ask(self.agent(), session, model, message).await;
        let reply = report.and_then(|report| match report.exposure()? {
            Some(exposure) => Err(self.refuse(&exposure)),
            None => report.reply(),
        });
        // The next trial may find a fallback that works, or what has changed.
        if matches!(reply, Err(Failure::Outage { .. } | Failure::Refused(_))) {
            self.remember(None);
        }
        reply
    }
}

fn fresh(session: &str) -> String {
    format!("{session}-{:016x}", fastrand::u64(..))
}

#[async_trait]
impl Agent for OpenClaw {
    async fn draft(&self, context: &Context) -> Result<Answer, Failure> {
        let message = format!("{}\n{}", self.prompt.instructions(context), prompt::data(context));
        // An old session holds whatever it was once given, also by whoever had this id before.
        // OpenClaw ignores letter case in keys, and ids may hold any character.
        let session = fresh(&format!("understudy-{}", hex::encode(&context.person.id)));
        let reply = if self.allow_tools {
            self.cli.ask(self.agent(), &session, None, message).await?.reply()?
        } else {
            self.ask_confined(&session, message).await?
        };
        parse::answer(&reply)
    }
}
