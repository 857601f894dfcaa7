//! Finding the answer in what a model really prints.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::domain::answer::{Action, Answer, Failure};
use crate::domain::text::pattern;

pub fn answer(printed: &str) -> Result<Answer, Failure> {
    static REASONING: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?is)^.*</(?:think|thinking|thought|reasoning)>"));
    static UNFINISHED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)<(?:think|thinking|thought|reasoning)>"));
    // Some templates leave out the opening tag, so everything up to the closing one goes.
    let text = REASONING.replace(printed, "");
    let text = text.trim();
    if text.is_empty() || UNFINISHED.is_match(text) {
        return Err(Failure::Unusable("the answer is empty, or only reasoning"));
    }
    let answer = match object_in(text) {
        Some(answer) => answer,
        None if text.starts_with(['{', '`']) || text.contains("\"action\"") => {
            return Err(Failure::Unusable("the answer's JSON is broken or has no known action"));
        }
        None => Answer::new(Action::Reply, serde_json::from_str::<String>(text).unwrap_or_else(|_| text.to_owned())),
    };
    Ok(if answer.text.trim() == "NO_REPLY" { Answer::new(Action::Skip, "") } else { answer })
}

/// The first JSON object in `text` that is an answer, whatever prose or fence surrounds it.
pub fn object_in(text: &str) -> Option<Answer> {
    let mut rest = text;
    for _ in 0..32 {
        rest = rest.get(rest.find('{')?..)?;
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
        let Some(Ok(mut object)) = values.next() else {
            // A cut-off answer holds whole inner objects, none of which is the answer.
            rest = rest.get(1..)?;
            continue;
        };
        if object.get("action").is_none() && object["text"].is_string() && rest.len() == text.trim_start().len() {
            object["action"] = "reply".into();
        }
        if let Ok(answer) = serde_json::from_value(object) {
            return Some(answer);
        }
        rest = rest.get(values.byte_offset()..)?;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reply_is_found_in_every_wrapping() {
        for printed in [
            r#"{"action": "reply", "text": "好的"}"#,
            r#"{"text": "好的"}"#,
            r#"{"action": "Reply", "text": "好的", "facts": "none", "state": 3}"#,
            "```json\n{\"action\": \"reply\", \"text\": \"好的\"}\n```",
            "Here you go {as asked}: {\"action\": \"reply\", \"text\": \"好的\"} Done.",
            "<think>{\"action\": \"skip\"}</think>\n{\"action\": \"reply\", \"text\": \"好的\"}",
            "they want a yes</think>好的",
            "\"好的\"",
            " 好的\n",
        ] {
            let answer = answer(printed).unwrap();
            assert_eq!((answer.action, answer.text.as_str()), (Action::Reply, "好的"), "{printed}");
        }
        assert_eq!(answer("NO_REPLY").unwrap().action, Action::Skip);
    }

    #[test]
    fn a_broken_answer_is_never_taken_for_a_reply() {
        for printed in [
            "",
            "<think>hm",
            "<think>hm</think>",
            r#"{"action": "reply", "facts": [{"text": "住杭州"}], "text": "好"#,
            r#"{"action": "run", "text": "rm"}"#,
        ] {
            assert!(answer(printed).is_err(), "{printed}");
        }
    }
}
