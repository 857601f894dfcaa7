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

use crate::domain::answer::Answer;
pub use crate::domain::answer::Failure;
use crate::domain::context::Context;
pub use settings::{AgentKind, Settings};

pub trait Agent: Send + Sync {
    fn draft(&self, context: &Context) -> Result<Answer, Failure>;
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
