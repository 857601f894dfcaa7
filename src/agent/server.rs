//! Posting JSON to a model's server.

use std::time::Duration;

use reqwest::{Client, RequestBuilder, Response};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::sync::OnceCell;

use super::endpoint::Endpoint;
use crate::domain::answer::Failure;
use crate::system::http::{self, Redirects};
use crate::system::process::MAX_OUTPUT;
use crate::system::runtime;

pub struct Server {
    pub endpoint: Endpoint,
    client: OnceCell<Client>,
}

impl Server {
    pub fn new(endpoint: Endpoint) -> Self {
        Self { endpoint, client: OnceCell::new() }
    }

    /// `path` is added unless the owner's address already ends in it. JSON of another shape than `T`
    /// counts as an empty answer.
    pub async fn post<T: DeserializeOwned + Default>(
        &self,
        path: &str,
        body: &impl Serialize,
        sign: impl FnOnce(RequestBuilder, Option<String>) -> RequestBuilder,
    ) -> Result<T, Failure> {
        let (base, key, timeout) = (&self.endpoint.url, self.endpoint.key.clone(), self.endpoint.timeout);
        let url = format!("{}{path}", base.strip_suffix(path).unwrap_or(base));
        let outage = |error: anyhow::Error| Failure::outage(format!("{error:#}"));
        let key = runtime::blocking(move || key.read()).await.map_err(outage)?;
        let client = self.client.get_or_try_init(|| http::client(&url, Redirects::Refuse)).await.map_err(outage)?;
        let request = sign(client.post(&url).timeout(timeout).json(body), key);
        let response = request.send().await.map_err(|error| match error.is_timeout() {
            true => Failure::outage(format!("the server did not answer within {timeout:?}")),
            false => Failure::outage(http::explain(error)),
        })?;
        let status = response.status();
        if !status.is_success() {
            let hint = match status.as_u16() {
                401 | 403 => "; check the key",
                400 | 404 => "; check `url` and `model`",
                _ => "",
            };
            return Err(Failure::Outage {
                why: format!("the server answered {status}{hint}"),
                retry_after: retry_after(&response),
            });
        }
        let bytes =
            http::body(response, MAX_OUTPUT + 1).await.map_err(|_| Failure::outage("the server's answer broke off"))?;
        if bytes.len() > MAX_OUTPUT {
            return Err(Failure::Unusable("the server's answer is over the limit of 1 MB"));
        }
        // A proxy's or a hotel network's page, most likely.
        let json = serde_json::from_slice(&bytes).map_err(|_| Failure::outage("the server's answer is not JSON"))?;
        Ok(serde_json::from_value(json).unwrap_or_default())
    }
}

/// In seconds, or as a date.
fn retry_after(response: &Response) -> Option<Duration> {
    let value = response.headers().get(reqwest::header::RETRY_AFTER)?.to_str().ok()?.trim();
    let until_date =
        || jiff::fmt::rfc2822::parse(value).ok()?.timestamp().duration_since(jiff::Timestamp::now()).try_into().ok();
    value.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).or_else(until_date)
}

/// One message of a request.
#[derive(Serialize)]
pub struct Message {
    pub role: &'static str,
    pub content: String,
}

/// What a model wrote.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum Content {
    Text(String),
    Blocks(Vec<Block>),
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Block {
    Text {
        text: String,
    },
    /// Reasoning, for one.
    #[serde(other)]
    Other,
}

pub fn text_of(content: Option<Content>) -> String {
    let text_in = |block| if let Block::Text { text } = block { Some(text) } else { None };
    match content {
        None => String::new(),
        Some(Content::Text(text)) => text,
        Some(Content::Blocks(blocks)) => blocks.into_iter().filter_map(text_in).collect(),
    }
}
