//! Where a model's server is, and what it is asked with.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use reqwest::header::HeaderName;
use serde_json::{Map, Value};

use super::prompt::Prompt;
use crate::system::{http, paths, secret};

/// Fields that the owner's `extra_body` may not replace.
const OURS: [&str; 4] = ["model", "messages", "system", "stream"];

#[derive(Debug, Clone)]
pub struct Endpoint {
    /// With no slash at its end.
    pub url: String,
    pub model: Option<String>,
    pub key: Key,
    /// Carries the key, in place of the provider's usual header.
    pub key_header: Option<String>,
    pub max_tokens: Option<u32>,
    /// Added to each request's body.
    pub extra_body: Map<String, Value>,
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
        ensure!(
            self.key_header.iter().all(|name| HeaderName::try_from(name).is_ok()),
            "`api_key_header` must be a header's name, such as \"api-key\""
        );
        for field in OURS {
            ensure!(!self.extra_body.contains_key(field), "`extra_body` may not set `{field}`");
        }
        Ok(())
    }

    /// The owner's address with its query, and with as much of `path` added as it lacks.
    pub fn url_ending_in(&self, path: &str) -> String {
        let (base, query) = self.url.split_at(self.url.find(['?', '#']).unwrap_or(self.url.len()));
        let base = base.trim_end_matches('/');
        let version = if path.starts_with("/v1/") { "/v1" } else { "" };
        let base = base.strip_suffix(path).or_else(|| base.strip_suffix(version)).unwrap_or(base);
        format!("{base}{path}{query}")
    }

    /// The fields that every request has, those of `fields` that are given, and the owner's.
    pub fn body_with<const N: usize>(&self, fields: [(&str, Option<Value>); N]) -> Map<String, Value> {
        // Some servers stream unless they are told not to.
        let usual = [("model", Some(self.model.clone().into())), ("stream", Some(false.into()))];
        let given = usual.into_iter().chain(fields).filter_map(|(name, value)| Some((name.to_owned(), value?)));
        given.chain(self.extra_body.clone()).collect()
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
