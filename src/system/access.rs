//! Where a model's server is, whether anything may go there, and its key.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use reqwest::RequestBuilder;
use reqwest::header::HeaderName;

use super::{http, paths, secret};

/// Whom a table with no `url` means.
pub struct Provider {
    url: &'static str,
    key_variable: &'static str,
}

impl Provider {
    pub const OPENAI: Self = Self { url: "https://api.openai.com/v1", key_variable: "OPENAI_API_KEY" };
    pub const ANTHROPIC: Self = Self { url: "https://api.anthropic.com", key_variable: "ANTHROPIC_API_KEY" };
}

#[derive(Debug, Clone)]
pub struct Access {
    /// With no slash at its end.
    pub url: String,
    pub key: Key,
    /// Carries the key, in place of the provider's usual header.
    key_header: Option<String>,
    /// Lets requests go to a server that is not on this machine.
    allow_remote: bool,
}

impl Access {
    pub fn new(usual: Provider, url: Option<String>, key: Key, key_header: Option<String>, allow_remote: bool) -> Self {
        let key = match key {
            // The usual variable goes only to the provider that it belongs to.
            Key::None if url.is_none() => Key::Variable(usual.key_variable.to_owned()),
            named => named,
        };
        let url = url.as_deref().unwrap_or(usual.url).trim().trim_end_matches('/').to_owned();
        Self { url, key, key_header, allow_remote }
    }

    /// Finds the key's file from the config's `folder`, and checks the rest.
    pub fn complete(&mut self, folder: &Path) -> Result<()> {
        if let Key::File(file) = &mut self.key {
            *file = paths::resolve(file, folder);
        }
        ensure!(http::is_web_address(&self.url), "`url` must start with http:// or https://");
        ensure!(
            self.key_header.iter().all(|name| HeaderName::try_from(name).is_ok()),
            "`api_key_header` must be a header's name, such as \"api-key\""
        );
        Ok(())
    }

    /// The server's name, if it is another machine and the owner has not allowed that.
    pub fn forbidden_host(&self) -> Option<String> {
        let host = || url::Url::parse(&self.url).ok()?.host_str().map(str::to_owned);
        (!self.allow_remote && !http::is_loopback(&self.url)).then(|| host().unwrap_or_default())
    }

    /// The owner's address with its query, and with as much of `path` added as it lacks.
    pub fn url_ending_in(&self, path: &str) -> String {
        let (base, query) = self.url.split_at(self.url.find(['?', '#']).unwrap_or(self.url.len()));
        let base = base.trim_end_matches('/');
        let version = if path.starts_with("/v1/") { "/v1" } else { "" };
        let base = base.strip_suffix(path).or_else(|| base.strip_suffix(version)).unwrap_or(base);
        format!("{base}{path}{query}")
    }

    /// `usual` adds the provider's own headers. It is given the key only if the owner has named no header for it.
    pub fn signed(
        &self,
        request: RequestBuilder,
        key: Option<&str>,
        usual: impl FnOnce(RequestBuilder, Option<&str>) -> RequestBuilder,
    ) -> RequestBuilder {
        match self.key_header.as_deref().zip(key) {
            Some((name, key)) if name.eq_ignore_ascii_case("authorization") => usual(request.bearer_auth(key), None),
            Some((name, key)) => usual(request.header(name, key), None),
            None => usual(request, key),
        }
    }

    /// The key as OpenAI and its imitators take it.
    pub fn as_bearer(&self, request: RequestBuilder, key: Option<&str>) -> RequestBuilder {
        let is_azure = self.url.contains("/openai/deployments/") || self.url.contains("api-version=");
        match key {
            // Azure takes a key in one header and a token in the other, and this may be either.
            Some(key) if is_azure => request.bearer_auth(key).header("api-key", key),
            Some(key) => request.bearer_auth(key),
            None => request,
        }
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
    /// The file wins.
    pub fn named(file: Option<PathBuf>, variable: Option<String>) -> Self {
        file.map(Self::File).or(variable.map(Self::Variable)).unwrap_or(Self::None)
    }

    pub fn read(&self) -> Result<Option<String>> {
        match self {
            Self::None => Ok(None),
            Self::File(file) => secret::from_file(file).map(Some),
            Self::Variable(name) => secret::from_variable(name).map(Some),
        }
    }
}
