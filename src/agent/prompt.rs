//! What a model is told. Chats and memory go only in the data, never in the instructions.

use super::Settings;
use crate::domain::context::Context;

pub fn instructions(settings: &Settings, context: &Context) -> String {
    let workflow = if context.workflow.is_some() { include_str!("workflow_prompt.txt") } else { "" };
    [settings.prompt.as_deref().unwrap_or(include_str!("prompt.txt")), workflow]
        .concat()
        .replace("{owner}", &context.owner)
        .replace("{agent}", &context.agent)
}

pub fn data(context: &Context) -> String {
    // In the struct's own order, which a `Value` would lose.
    serde_json::to_string(context).unwrap_or_default()
}
