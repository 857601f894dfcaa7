//! Anthropic's Messages API.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use super::draft::Agent;
use super::server::{Content, Message, Server, text_of};
use super::{parse, prompt};
use crate::domain::answer::{Answer, Failure};
use crate::domain::context::Context;

pub struct Anthropic(pub Server);

#[derive(Serialize)]
struct Request<'a> {
    model: Option<&'a str>,
    max_tokens: u32,
    system: String,
    messages: [Message; 1],
}

#[derive(Default, Deserialize)]
struct Response {
    r#type: Option<String>,
    stop_reason: Option<String>,
    content: Option<Content>,
}

#[async_trait]
impl Agent for Anthropic {
    async fn draft(&self, context: &Context) -> Result<Answer, Failure> {
        let endpoint = &self.0.endpoint;
        let request = Request {
            model: endpoint.model.as_deref(),
            max_tokens: endpoint.max_tokens.unwrap_or(2048),
            system: endpoint.prompt.instructions(context),
            messages: [Message { role: "user", content: prompt::data(context) }],
        };
        let path = if endpoint.url.ends_with("/v1") { "/messages" } else { "/v1/messages" };
        let posted = self.0.post(path, &request, |request, key| {
            key.into_iter().fold(request.header("anthropic-version", "2023-06-01"), |request, key| {
                request.header("x-api-key", key)
            })
        });
        let response: Response = posted.await?;
        match response.stop_reason.as_deref() {
            _ if response.r#type.as_deref() == Some("error") => {
                Err(Failure::outage("the server reported an error in place of an answer"))
            }
            Some("max_tokens") => Err(Failure::Unusable("the answer was cut off; raise `max_tokens`")),
            Some("refusal") => Err(Failure::Unusable("the model declined to answer")),
            _ => parse::answer(&text_of(response.content)),
        }
    }
}
