//! Anthropic's Messages API.

use serde_json::json;

use super::server::{Server, text_of};
use super::{Agent, Failure, parse, prompt};
use crate::domain::answer::Answer;
use crate::domain::context::Context;

pub struct Anthropic(pub Server);

impl Agent for Anthropic {
    fn draft(&self, context: &Context) -> Result<Answer, Failure> {
        let settings = &self.0.settings;
        let request = json!({
            "model": settings.model,
            "max_tokens": settings.max_tokens.unwrap_or(2048),
            "system": prompt::instructions(settings, context),
            "messages": [{"role": "user", "content": prompt::data(context)}],
        });
        let path = if settings.url().ends_with("/v1") { "/messages" } else { "/v1/messages" };
        let response = self.0.post(path, &request, |request, key| {
            key.into_iter().fold(request.header("anthropic-version", "2023-06-01"), |request, key| {
                request.header("x-api-key", key)
            })
        })?;
        match response["stop_reason"].as_str() {
            _ if response["type"] == "error" => {
                Err(Failure::outage("the server reported an error in place of an answer"))
            }
            Some("max_tokens") => Err(Failure::Unusable("the answer was cut off; raise `max_tokens`")),
            Some("refusal") => Err(Failure::Unusable("the model declined to answer")),
            _ => parse::answer(&text_of(&response["content"])),
        }
    }
}
