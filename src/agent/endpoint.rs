//! Where a model's server is, and what it is asked with.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::prompt::Prompt;
use crate::system::{http, paths, secret};

#[derive(Debug, Clone)]
pub struct Endpoint {
    /// With no slash at its end.
    pub url: String,
    pub model: Option<String>,
    pub key: Key,
    pub max_tokens: Option<u32>,
    pub prompt: Prompt,
    pub timeout: Duration,
    /// Lets messages go, redacted, to a server that is not on this machine.
    pub allow_remote: bool,
}

impl Endpoint {
    pub fn complete(&mut self, folder: &Path) -> Result<()> {
        self.prompt.read_file(folder)?;
        if let Key::File(file) = &mut self.key {
            *file = paths::resolve(file, folder);
        }
        ensure!(self.model.is_some(), "it needs a `model`");
        let url = url::Url::parse(&self.url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let host = url.as_ref().and_then(url::Url::host_str).context("`url` must start with http:// or https://")?;
        ensure!(
            self.allow_remote || http::is_loopback(&self.url),
            "{host} is not this machine; set `allow_remote = true` to let chats go there, redacted"
        );
        Ok(())
    }
}

/// Where the key is kept. It is read for each request, so that it can be changed.
#[derive(Debug, Clone)]
pub enum Key {
    None,
    File(PathBuf),
    Variable(String),
}

impl Key {
    pub fn read(&self) -> Result<Option<String>> {
        match self {
            Self::None => Ok(None),
            Self::File(file) => secret::from_file(file).map(Some),
            Self::Variable(name) => secret::from_variable(name).map(Some),
        }
    }
}
