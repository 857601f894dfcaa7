//! Where a model's server is, and what it is asked with.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use serde_json::{Map, Value};

use super::prompt::Prompt;
use crate::system::access::Access;

/// Fields that the owner's `extra_body` may not replace.
const OURS: [&str; 4] = ["model", "messages", "system", "stream"];

#[derive(Debug, Clone)]
pub struct Endpoint {
    pub access: Access,
    pub model: Option<String>,
    pub max_tokens: Option<u32>,
    /// Added to each request's body.
    pub extra_body: Map<String, Value>,
    pub prompt: Prompt,
    pub timeout: Duration,
}

impl Endpoint {
    pub fn complete(&mut self, folder: &Path) -> Result<()> {
        self.prompt.read_file(folder)?;
        ensure!(self.model.is_some(), "it needs a `model`");
        self.access.complete(folder)?;
        if let Some(host) = self.access.forbidden_host() {
            bail!("{host} is not this machine; set `allow_remote = true` to let chats go there, redacted");
        }
        for field in OURS {
            ensure!(!self.extra_body.contains_key(field), "`extra_body` may not set `{field}`");
        }
        Ok(())
    }

    /// The fields that every request has, those of `fields` that are given, and the owner's.
    pub fn body_with<const N: usize>(&self, fields: [(&str, Option<Value>); N]) -> Map<String, Value> {
        // Some servers stream unless they are told not to.
        let usual = [("model", Some(self.model.clone().into())), ("stream", Some(false.into()))];
        let given = usual.into_iter().chain(fields).filter_map(|(name, value)| Some((name.to_owned(), value?)));
        given.chain(self.extra_body.clone()).collect()
    }
}
