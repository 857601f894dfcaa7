//! Anthropic's Messages API.

use reqwest::RequestBuilder;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::content::{self, Content};
use super::dialect::{Dialect, Format};
use super::endpoint::Endpoint;
use super::pictures;
use super::schema::Schema;
use super::server::{Api, Question};
use crate::domain::answer::{Answer, Failure};

pub struct Anthropic;

#[derive(Serialize)]
struct Request<'a> {
    #[serde(flatten)]
    fields: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_config: Option<OutputConfig<'a>>,
}

#[derive(Serialize)]
struct OutputConfig<'a> {
    format: OutputFormat<'a>,
}

#[derive(Serialize)]
struct OutputFormat<'a> {
    r#type: &'static str,
    schema: &'a Schema,
}

#[derive(Default, Deserialize)]
struct Response {
    stop_reason: Option<String>,
    content: Option<Content>,
}

impl Api for Anthropic {
    fn url(&self, endpoint: &Endpoint) -> String {
        endpoint.access.url_ending_in("/v1/messages")
    }

    fn body(&self, endpoint: &Endpoint, question: &Question, dialect: Dialect) -> serde_json::Result<String> {
        let content = pictures::content(
            &question.pictures,
            &question.data,
            |picture| json!({"type": "image", "source": {"type": "base64", "media_type": picture.mime, "data": picture.base64}}),
        );
        let fields = endpoint.body_with([
            ("max_tokens", Some(endpoint.max_tokens.unwrap_or(2048).into())),
            ("system", Some(question.instructions.as_str().into())),
            ("messages", Some(json!([{"role": "user", "content": content}]))),
        ]);
        let format = OutputFormat { r#type: "json_schema", schema: &question.schema };
        let has_schema = dialect.format == Format::Schema && !fields.contains_key("output_config");
        serde_json::to_string(&Request { fields, output_config: has_schema.then_some(OutputConfig { format }) })
    }

    fn headers(&self, _: &Endpoint, request: RequestBuilder, key: Option<&str>) -> RequestBuilder {
        let request = request.header("anthropic-version", "2023-06-01");
        key.into_iter().fold(request, |request, key| request.header("x-api-key", key))
    }

    fn read(&self, response: Value) -> Result<Answer, Failure> {
        let response: Response = serde_json::from_value(response).unwrap_or_default();
        content::answer(response.content, response.stop_reason.as_deref())
    }
}
