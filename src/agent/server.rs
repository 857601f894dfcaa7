//! Posting JSON to a model's server.

use std::io::Read;
use std::sync::OnceLock;
use std::time::Duration;

use reqwest::blocking::{Client, RequestBuilder, Response};
use serde_json::Value;

use super::{Failure, Settings};
use crate::system::http::{self, Redirects};
use crate::system::process::MAX_OUTPUT;

pub struct Server {
    pub settings: Settings,
    client: OnceLock<Result<Client, String>>,
}

impl Server {
    pub fn new(settings: Settings) -> Self {
        Self { settings, client: OnceLock::new() }
    }

    /// `path` is added unless the owner's address already ends in it.
    pub fn post(
        &self,
        path: &str,
        body: &Value,
        sign: impl FnOnce(RequestBuilder, Option<String>) -> RequestBuilder,
    ) -> Result<Value, Failure> {
        let base = self.settings.url();
        let url = format!("{}{path}", base.strip_suffix(path).unwrap_or(base));
        let client =
            self.client.get_or_init(|| http::client(&url, Redirects::Refuse).map_err(|error| format!("{error:#}")));
        let key = self.settings.key().map_err(|error| Failure::outage(format!("{error:#}")))?;
        let request = client.as_ref().map_err(Failure::outage)?.post(&url).timeout(self.settings.timeout()).json(body);
        let response = sign(request, key).send().map_err(|error| match error.is_timeout() {
            true => Failure::outage(format!("the server did not answer within {:?}", self.settings.timeout())),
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
        let mut bytes = Vec::new();
        response
            .take(MAX_OUTPUT as u64 + 1)
            .read_to_end(&mut bytes)
            .map_err(|_| Failure::outage("the server's answer broke off"))?;
        if bytes.len() > MAX_OUTPUT {
            return Err(Failure::Unusable("the server's answer is over the limit of 1 MB"));
        }
        // A proxy's or a hotel network's page, most likely.
        serde_json::from_slice(&bytes).map_err(|_| Failure::outage("the server's answer is not JSON"))
    }
}

/// In seconds, or as a date.
fn retry_after(response: &Response) -> Option<Duration> {
    let value = response.headers().get(reqwest::header::RETRY_AFTER)?.to_str().ok()?.trim();
    let until_date =
        || jiff::fmt::rfc2822::parse(value).ok()?.timestamp().duration_since(jiff::Timestamp::now()).try_into().ok();
    value.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).or_else(until_date)
}

/// Content that is a string, or a list of blocks of which only the text ones count.
pub fn text_of(content: &Value) -> String {
    let blocks = content.as_array().into_iter().flatten().filter(|block| block["type"] == "text");
    content.as_str().into_iter().chain(blocks.filter_map(|block| block["text"].as_str())).collect()
}
