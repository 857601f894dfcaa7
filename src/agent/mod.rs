//! Who writes the draft. An agent gets a context and gives an answer; it can do nothing else.

mod anthropic;
mod command;
mod complaint;
mod content;
mod dialect;
mod draft;
mod endpoint;
mod openai;
mod openclaw;
mod parse;
mod pictures;
mod prompt;
mod reasoning;
mod rule_tasks;
mod rules;
mod schema;
mod server;
mod settings;
mod stderr;
mod table;

use std::sync::Arc;

pub use draft::Agent;
use server::Server;
use settings::Kind;
pub use settings::Settings;
pub use stderr::overheard;

/// For the fuzz targets.
#[cfg(feature = "internal")]
pub mod parsers {
    pub use super::anthropic::Anthropic;
    pub use super::complaint::Complaint;
    pub use super::openai::OpenAi;
    pub use super::openclaw::{cli::json_in, config::Config as OpenClawConfig, report::Report};
    pub use super::parse::answer;
    pub use super::rule_tasks::Finder;
    pub use super::server::Api;
    pub use super::stderr::end_of as end_of_stderr;
}

/// `None` for an external agent, whose drafts are handed in.
pub fn build(settings: &Settings) -> Option<Arc<dyn Agent>> {
    let sees = settings.sees_pictures();
    Some(match settings.kind.clone() {
        Kind::Rules(rules) => Arc::new(rules),
        Kind::Command(command) => Arc::new(command),
        Kind::OpenAi(endpoint) => Arc::new(Server::new(openai::OpenAi, endpoint, sees)),
        Kind::Anthropic(endpoint) => Arc::new(Server::new(anthropic::Anthropic, endpoint, sees)),
        Kind::OpenClaw(openclaw) => Arc::new(openclaw),
        Kind::External => return None,
    })
}
