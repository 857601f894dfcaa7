//! Who writes the draft. An agent gets a context and gives an answer; it can do nothing else.

mod anthropic;
mod command;
mod openai;
mod openclaw;
mod parse;
mod prompt;
mod rules;
mod server;
mod settings;

use std::sync::Arc;
use std::time::Duration;

use crate::domain::answer::Answer;
use crate::domain::context::Context;
pub use settings::{AgentKind, Settings};

pub trait Agent: Send + Sync {
    fn draft(&self, context: &Context) -> Result<Answer, Failure>;
}

/// It never quotes what the agent printed, which may hold the chat.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// Worth waiting out.
    #[error("{why}")]
    Outage { why: String, retry_after: Option<Duration> },
    /// It answered, but not with anything usable.
    #[error("{0}")]
    Nonsense(&'static str),
}

impl Failure {
    pub fn outage(why: impl ToString) -> Self {
        Self::Outage { why: why.to_string(), retry_after: None }
    }
}

/// `None` for an external agent, whose drafts are handed in.
pub fn build(settings: &Settings) -> Option<Arc<dyn Agent>> {
    let settings = settings.clone();
    Some(match settings.kind {
        AgentKind::Rules => Arc::new(rules::Rules(settings.rules)),
        AgentKind::Command => Arc::new(command::Program(settings)),
        AgentKind::OpenAi => Arc::new(openai::OpenAi(server::Server::new(settings))),
        AgentKind::Anthropic => Arc::new(anthropic::Anthropic(server::Server::new(settings))),
        AgentKind::OpenClaw => Arc::new(openclaw::OpenClaw(settings)),
        AgentKind::External => return None,
    })
}
