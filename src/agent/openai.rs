//! Any server with OpenAI's chat completions: llama.cpp, Ollama, DeepSeek and many more.

use async_trait::async_trait;
use reqwest::RequestBuilder;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::draft::Agent;
use super::server::{Content, Message, Server, text_of};
use super::{parse, prompt};
use crate::domain::answer::{Answer, Failure, or_default};
use crate::domain::context::Context;

pub struct OpenAi(pub Server);

#[derive(Serialize)]
struct Request<'a> {
    model: Option<&'a str>,
    messages: [Message; 2],
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_completion_tokens: Option<u32>,
}

#[derive(Default, Deserialize)]
struct Response {
    #[serde(default, deserialize_with = "or_default")]
    choices: Vec<Choice>,
    error: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
struct Choice {
    finish_reason: Option<String>,
    message: Option<Completion>,
}

#[derive(Deserialize)]
struct Completion {
    content: Option<Content>,
}

#[async_trait]
impl Agent for OpenAi {
    async fn draft(&self, context: &Context) -> Result<Answer, Failure> {
        let endpoint = &self.0.endpoint;
        // OpenAI's newer models refuse the older name, which most other servers still need.
        let is_openai = endpoint.url.starts_with("https://api.openai.com");
        let request = Request {
            model: endpoint.model.as_deref(),
            messages: [
                Message { role: "system", content: endpoint.prompt.instructions(context) },
                Message { role: "user", content: prompt::data(context) },
            ],
            max_tokens: endpoint.max_tokens.filter(|_| !is_openai),
            max_completion_tokens: endpoint.max_tokens.filter(|_| is_openai),
        };
        let sign = |request, key: Option<String>| key.into_iter().fold(request, RequestBuilder::bearer_auth);
        let response: Response = self.0.post("/chat/completions", &request, sign).await?;
        if response.error.is_some() {
            return Err(Failure::outage("the server reported an error in place of an answer"));
        }
        let choice = response.choices.into_iter().next().unwrap_or_default();
        match choice.finish_reason.as_deref() {
            Some("length") => Err(Failure::Unusable("the answer was cut off; raise `max_tokens`")),
            Some("content_filter") => Err(Failure::Unusable("the server's filter cut the answer")),
            _ => parse::answer(&text_of(choice.message.and_then(|message| message.content))),
        }
    }
}
