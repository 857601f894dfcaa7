//! What a model wrote, and whether it had finished.

use serde::Deserialize;

use super::parse;
use crate::domain::answer::{Answer, Failure, Ground};
use crate::wording;

/// The words in which servers say that the model stopped of its own accord.
const NORMAL_ENDINGS: [&str; 6] = ["stop", "end_turn", "stop_sequence", "eos", "eos_token", "end"];

pub const TOOL_CALL: Failure = Failure::Unusable("the model called a tool in place of answering");

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Content {
    Text(String),
    Blocks(Vec<Block>),
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Block {
    #[serde(alias = "output_text")]
    Text {
        text: String,
        #[serde(default)]
        thought: bool,
    },
    #[serde(alias = "redacted_thinking", alias = "reasoning")]
    Thinking {},
    #[serde(other)]
    Other,
}

/// `ending` is the server's word for why the model stopped.
pub fn answer(content: Option<Content>, ending: Option<&str>) -> Result<Answer, Failure> {
    match ending.unwrap_or_default().to_lowercase().as_str() {
        ending if NORMAL_ENDINGS.contains(&ending) => parse::answer(&text_of(content)?),
        // A JSON object shows by itself that it is whole.
        "" => parse::json_answer(&text_of(content)?)?
            .ok_or(Failure::Unusable("the server does not say that the answer is finished")),
        "length" | "max_tokens" => Err(Failure::Unusable("the answer was cut off; raise `max_tokens`")),
        "model_context_window_exceeded" | "model_length" => Err(Failure::Refused(wording::refusals::of(Ground::Size))),
        "content_filter" | "refusal" | "sensitive" | "safety" => Err(declined()),
        "tool_calls" | "function_call" | "tool_use" => Err(TOOL_CALL),
        _ => Err(Failure::Unusable("the answer did not end normally")),
    }
}

pub fn declined() -> Failure {
    Failure::Refused(wording::refusals::of(Ground::Content))
}

/// The text after the last reasoning.
fn text_of(content: Option<Content>) -> Result<String, Failure> {
    let add = |so_far: String, block| match block {
        Block::Text { text, thought: false } => Ok(so_far + &text),
        Block::Text { .. } | Block::Thinking {} => Ok(String::new()),
        Block::Other => Err(Failure::Unusable("the answer holds a tool call, or something else that is not text")),
    };
    match content {
        None => Ok(String::new()),
        Some(Content::Text(text)) => Ok(text),
        Some(Content::Blocks(blocks)) => blocks.into_iter().try_fold(String::new(), add),
    }
}
