//! An agent's settings, with one type for each kind.

use std::path::Path;

use anyhow::{Result, ensure};

use super::command::Command;
use super::endpoint::Endpoint;
use super::openclaw::OpenClaw;
use super::rules::Rules;
use crate::system::access::Key;
use crate::system::http;

#[derive(Debug, Clone)]
pub struct Settings {
    pub(super) kind: Kind,
    /// The owner's word that what this agent is given stays on this machine.
    pub(super) local: Option<bool>,
    /// Whether its model takes pictures.
    pub vision: bool,
    /// Lets pictures, which cannot be redacted, go to it although it is not local.
    pub(super) allow_remote_pictures: bool,
    /// The agent to ask when this one fails.
    pub fallback: Option<String>,
    /// Whether it is asked for a summary and facts after the owner has answered a chat alone.
    pub catch_up: bool,
}

#[derive(Debug, Clone)]
pub enum Kind {
    Rules(Rules),
    OpenAi(Endpoint),
    Anthropic(Endpoint),
    OpenClaw(OpenClaw),
    Command(Command),
    External,
}

impl Settings {
    /// Checks that this kind has what it needs, and reads the prompt file. `folder` is the config's.
    pub fn complete(&mut self, folder: &Path) -> Result<()> {
        match &mut self.kind {
            Kind::Rules(Rules(rules)) => ensure!(!rules.is_empty(), "it needs at least one entry in `rules`"),
            Kind::OpenAi(endpoint) | Kind::Anthropic(endpoint) => endpoint.complete(folder)?,
            Kind::OpenClaw(openclaw) => openclaw.complete(folder)?,
            Kind::Command(command) => {
                ensure!(!command.words.is_empty(), "it needs a `command`");
                command.folder = folder.to_owned();
            }
            Kind::External => {}
        }
        Ok(())
    }

    /// Whether its drafts are handed in from outside.
    pub fn is_external(&self) -> bool {
        matches!(self.kind, Kind::External)
    }

    /// Whether its replies are the owner's own words.
    pub fn is_rules(&self) -> bool {
        matches!(self.kind, Kind::Rules(_))
    }

    pub fn rule_replies(&self) -> Vec<&String> {
        if let Kind::Rules(rules) = &self.kind { rules.replies().collect() } else { Vec::new() }
    }

    /// Whether numbers and addresses may reach it as they are. A server on this machine may be a proxy to any
    /// other, so only the owner can say.
    pub fn is_local(&self) -> bool {
        match &self.kind {
            Kind::Rules(_) => true,
            Kind::OpenAi(endpoint) | Kind::Anthropic(endpoint) => {
                http::is_loopback(&endpoint.access.url) && self.local == Some(true)
            }
            Kind::Command(_) | Kind::OpenClaw(_) | Kind::External => self.local == Some(true),
        }
    }

    /// Whether it may be given pictures.
    pub fn sees_pictures(&self) -> bool {
        self.vision && (self.is_local() || self.allow_remote_pictures)
    }

    /// Tells of each size in turn, the newest picture's first, whether its request has room for it.
    pub fn room_for_pictures(&self) -> impl FnMut(usize) -> bool + use<> {
        let (is_bounded, mut fits) =
            (matches!(self.kind, Kind::OpenAi(_) | Kind::Anthropic(_)), super::pictures::room());
        move |size| !is_bounded || fits(size)
    }

    /// The program that it starts, if any.
    pub fn program(&self) -> Option<&str> {
        match &self.kind {
            Kind::Command(command) => command.words.first().map(String::as_str),
            Kind::OpenClaw(openclaw) => openclaw.program(),
            _ => None,
        }
    }

    /// What a draft from it proves about its powers, if anything.
    pub fn assurance(&self) -> Option<String> {
        if let Kind::OpenClaw(openclaw) = &self.kind { Some(openclaw.assurance()) } else { None }
    }

    pub fn key_source(&self) -> &Key {
        match &self.kind {
            Kind::OpenAi(endpoint) | Kind::Anthropic(endpoint) => &endpoint.access.key,
            _ => &Key::None,
        }
    }
}
