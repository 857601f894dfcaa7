//! Any server with OpenAI's chat completions: llama.cpp, Ollama, DeepSeek and many more.

use serde_json::json;

use super::server::{Server, text_of};
use super::{Agent, Failure, parse, prompt};
use crate::domain::answer::Answer;
use crate::domain::context::Context;

pub struct OpenAi(pub Server);

impl Agent for OpenAi {
    fn draft(&self, context: &Context) -> Result<Answer, Failure> {
        let settings = &self.0.settings;
        let messages = json!([
            {"role": "system", "content": prompt::instructions(settings, context)},
            {"role": "user", "content": prompt::data(context)},
        ]);
        let mut request = json!({"model": settings.model, "messages": messages});
        if let Some(most) = settings.max_tokens {
            // OpenAI's newer models refuse the older name, which most other servers still need.
            let name = if settings.url().starts_with("https://api.openai.com") {
                "max_completion_tokens"
            } else {
                "max_tokens"
            };
            request[name] = most.into();
        }
        let response = self.0.post("/chat/completions", &request, |request, key| {
            key.into_iter().fold(request, |request, key| request.bearer_auth(key))
        })?;
        let choice = &response["choices"][0];
        match choice["finish_reason"].as_str() {
            _ if !response["error"].is_null() => {
                Err(Failure::outage("the server reported an error in place of an answer"))
            }
            Some("length") => Err(Failure::Unusable("the answer was cut off; raise `max_tokens`")),
            Some("content_filter") => Err(Failure::Unusable("the server's filter cut the answer")),
            _ => parse::answer(&text_of(&choice["message"]["content"])),
        }
    }
}
