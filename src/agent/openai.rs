//! Any server with OpenAI's chat completions: llama.cpp, Ollama, DeepSeek and many more.

use reqwest::RequestBuilder;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::complaint::Complaint;
use super::content::{self, Content};
use super::dialect::{Dialect, Format};
use super::endpoint::Endpoint;
use super::pictures;
use super::schema::Schema;
use super::server::{Api, Question};
use crate::domain::answer::{Answer, Failure};

pub struct OpenAi;

#[derive(Serialize)]
struct Request<'a> {
    #[serde(flatten)]
    fields: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_format: Option<ResponseFormat<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum ResponseFormat<'a> {
    JsonSchema { json_schema: NamedSchema<'a> },
    JsonObject,
}

#[derive(Serialize)]
struct NamedSchema<'a> {
    name: &'static str,
    schema: &'a Schema,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Choice {
    finish_reason: Option<String>,
    message: Option<Completion>,
    error: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Completion {
    content: Option<Content>,
    refusal: Option<String>,
    tool_calls: Option<Vec<Value>>,
    function_call: Value,
}

impl Api for OpenAi {
    fn url(&self, endpoint: &Endpoint) -> String {
        endpoint.access.url_ending_in("/chat/completions")
    }

    fn body(&self, endpoint: &Endpoint, question: &Question, dialect: Dialect) -> serde_json::Result<String> {
        let content = pictures::content(&question.pictures, &question.data, |picture| {
            let url = format!("data:{};base64,{}", picture.mime, picture.base64);
            json!({"type": "image_url", "image_url": {"url": url}})
        });
        let messages = json!([
            {"role": "system", "content": question.instructions},
            {"role": "user", "content": content},
        ]);
        // OpenAI's newer models refuse the older name, which most other servers still need.
        let is_new = dialect.new_limit_name || endpoint.access.url.starts_with("https://api.openai.com");
        let fields = endpoint.body_with([
            ("messages", Some(messages)),
            (if is_new { "max_completion_tokens" } else { "max_tokens" }, endpoint.max_tokens.map(Value::from)),
            ("enable_thinking", dialect.no_thinking.then_some(false.into())),
        ]);
        let response_format = match dialect.format {
            _ if fields.contains_key("response_format") => None,
            Format::Schema => Some(ResponseFormat::JsonSchema {
                json_schema: NamedSchema { name: "answer", schema: &question.schema },
            }),
            // Without a schema, only the instructions can say which object is wanted.
            Format::Object if question.instructions.contains("\"action\"") => Some(ResponseFormat::JsonObject),
            Format::Object | Format::Free => None,
        };
        serde_json::to_string(&Request { fields, response_format })
    }

    fn headers(&self, endpoint: &Endpoint, request: RequestBuilder, key: Option<&str>) -> RequestBuilder {
        endpoint.access.as_bearer(request, key)
    }

    fn read(&self, response: Value) -> Result<Answer, Failure> {
        let choice = Choice::deserialize(&response["choices"][0]).unwrap_or_default();
        let message = choice.message.unwrap_or_default();
        if let Some(error) = &choice.error {
            return Err(Complaint::in_answer(error).into());
        }
        if message.refusal.is_some_and(|refusal| !refusal.is_empty()) {
            return Err(content::declined());
        }
        // Some servers fill in an empty call.
        let calls_a_function = message.function_call["name"].as_str().is_some_and(|name| !name.is_empty());
        if calls_a_function || message.tool_calls.is_some_and(|calls| !calls.is_empty()) {
            return Err(content::TOOL_CALL);
        }
        content::answer(message.content, choice.finish_reason.as_deref())
    }
}
