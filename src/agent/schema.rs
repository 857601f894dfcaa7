//! The answer's JSON schema, for servers that can hold a model to one.

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::domain::answer::{Action, Impression};
use crate::domain::context::{Context, WorkflowBrief};
use crate::domain::policy::Relationship;

#[derive(Serialize)]
pub struct Schema {
    r#type: &'static str,
    properties: Properties,
    required: [&'static str; 2],
    #[serde(rename = "additionalProperties")]
    additional_properties: bool,
}

/// Servers make the model write fields in this order, which a map would lose. It is the prompt's.
#[derive(Serialize)]
struct Properties {
    action: Value,
    text: Value,
    question: Value,
    follow_up: Value,
    summary: Value,
    facts: Value,
    state: Value,
    reading: Value,
    relationship: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    task: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tasks: Option<Value>,
}

impl Schema {
    pub fn for_answer_to(context: &Context) -> Self {
        let text = || json!({"type": "string"});
        let fact = object([("topic", text()), ("text", text()), ("message", json!({"type": "integer"}))]);
        let promises = json!({"type": "array", "items": text()});
        let impressions = Impression::default().notes().map(|(name, _)| (name, text()));
        let properties = Properties {
            action: json!({"type": "string", "enum": Action::ALL}),
            text: json!({"type": "string", "description": "The message to send, in plain text"}),
            question: text(),
            follow_up: object([("at", text()), ("about", text())]),
            summary: text(),
            facts: json!({"type": "array", "items": fact}),
            state: object([("goal", text()), ("stance", text()), ("tone", text()), ("promises", promises)]),
            reading: object(impressions.into_iter().chain([("distress", json!({"type": "boolean"}))])),
            relationship: json!({"type": "string", "enum": Relationship::ALL}),
            task: context.workflow.as_ref().map(|workflow| task(workflow, None)),
            tasks: (context.workflow.as_ref())
                .map(|workflow| json!({"type": "array", "items": task(workflow, Some(("hold", json!({"type": "boolean"}))))})),
        };
        Self { r#type: "object", properties, required: ["action", "text"], additional_properties: false }
    }
}

fn task(workflow: &WorkflowBrief, more: Option<(&str, Value)>) -> Value {
    let or_null = |name: &str| json!({"anyOf": [{"type": name}, {"type": "null"}]});
    let fields = object(workflow.fields.iter().map(|field| (field.name.as_str(), or_null("string"))));
    object(
        [("id", or_null("integer")), ("fields", fields), ("confidence", json!({"type": "number"}))]
            .into_iter()
            .chain(more),
    )
}

/// With just these fields, all required.
fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let properties: Map<String, Value> = fields.into_iter().map(|(name, schema)| (name.to_owned(), schema)).collect();
    let required: Vec<&String> = properties.keys().collect();
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}
