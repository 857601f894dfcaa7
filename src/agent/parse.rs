//! Finding the one final answer in what a model or a program prints.

use std::sync::LazyLock;

use serde_json::{Map, Value};

use super::reasoning;
use crate::domain::answer::{Action, Answer, Failure};
use crate::domain::pattern::{Pattern, pattern};
use crate::domain::prose::{self, Flaw, Setting};

pub const EMPTY: &str = "the answer is empty, or only reasoning";
const BROKEN: Failure = Failure::Unusable("the answer's JSON is broken or has no known action");
const UNCLEAR: Failure = Failure::Unusable("it is unclear which part of what it wrote is the answer");
const NOTES: [&str; 8] = ["follow_up", "summary", "facts", "state", "reading", "relationship", "task", "tasks"];

/// For output that is known to have ended normally. Whether plain text is prose is for the gates to say.
pub fn answer(printed: &str) -> Result<Answer, Failure> {
    let text = final_part(printed)?;
    let answer = match object_in(text)? {
        Some(answer) => answer,
        None => Answer::new(Action::Reply, serde_json::from_str::<String>(text).unwrap_or_else(|_| text.to_owned())),
    };
    Ok(skip_if_silent(answer))
}

/// For output in which only a whole JSON object counts. `None` if it is plain text.
pub fn json_answer(printed: &str) -> Result<Option<Answer>, Failure> {
    Ok(object_in(final_part(printed)?)?.map(skip_if_silent))
}

fn skip_if_silent(answer: Answer) -> Answer {
    let is_silent = answer.action == Action::Reply && answer.text.trim() == "NO_REPLY";
    if is_silent { Answer { action: Action::Skip, text: String::new(), ..answer } } else { answer }
}

fn final_part(printed: &str) -> Result<&str, Failure> {
    let printed = printed.trim_start_matches('\u{FEFF}').trim();
    // Marks inside a whole object are its text, and mark nothing off.
    let is_object = serde_json::from_str::<Map<String, Value>>(printed).is_ok();
    let text = if is_object { Some(printed) } else { reasoning::what_follows(printed) };
    text.filter(|text| !text.is_empty()).ok_or(Failure::Unusable(EMPTY))
}

/// The object must be the only one, and the last word: anything after it may take it back.
fn object_in(text: &str) -> Result<Option<Answer>, Failure> {
    static START: LazyLock<Pattern> = LazyLock::new(|| pattern(r#"(?:```(?i-u:json)?\s*)?(\{)\s*""#));
    static FAREWELL: LazyLock<Pattern> = LazyLock::new(|| {
        pattern(
            r"(?i)^\s*(?:```)?\s*(?:done|(?:i )?hope (?:this|that|it) helps|let me know if you need anything(?: else)?|希望[对能]?[你您]?有?帮[助到][你您]?)?[.!。！]?$",
        )
    });
    let Some((fence, brace)) = START.captures(text).and_then(|found| found.get(0).zip(found.get(1))) else {
        return if text.starts_with(['{', '`']) || text.contains("\"action\"") { Err(BROKEN) } else { Ok(None) };
    };
    let (before, rest) = (text.get(..fence.start()).unwrap_or_default(), text.get(brace.start()..).unwrap_or_default());
    let mut objects = serde_json::Deserializer::from_str(rest).into_iter::<Map<String, Value>>();
    let mut object = objects.next().and_then(Result::ok).ok_or(BROKEN)?;
    let (json, after) = rest.split_at_checked(objects.byte_offset()).ok_or(BROKEN)?;
    // Plain words before the object are not sent, whatever they say.
    let is_marked = |flaw| !matches!(flaw, Flaw::Planning | Flaw::BrokenOff);
    if prose::flaw(before, Setting::default()).is_some_and(is_marked) || !FAREWELL.is_match(after) {
        return Err(UNCLEAR);
    }
    let is_bare_reply = before.is_empty()
        && object.get("text").is_some_and(Value::is_string)
        && object.keys().all(|key| key == "text" || NOTES.contains(&key.as_str()));
    // Read from the text, a field that is given twice is an error.
    let answer = if is_bare_reply {
        object.insert("action".into(), "reply".into());
        serde_json::from_value(object.into())
    } else {
        serde_json::from_str(json)
    };
    answer.map(Some).map_err(|_| BROKEN)
}

#[cfg(test)]
mod tests {
    use super::*;

    const DRAFT: &str = r#"{"action":"reply","text":"他在医院"}"#;

    #[test]
    fn the_reply_is_found_in_every_wrapping() {
        for printed in [
            r#"{"action": "reply", "text": "好的"}"#,
            r#"{"text": "好的"}"#,
            r#"{"action": "Reply", "text": "好的", "facts": "none", "state": 3, "summary": "</think>"}"#,
            "```json\n{\"action\": \"reply\", \"text\": \"好的\"}\n```",
            "Here is the JSON: {\"action\": \"reply\", \"text\": \"好的\"} Done.",
            "<think>{\"action\": \"skip\"}</think>\n{\"action\": \"reply\", \"text\": \"好的\"}",
            "they want a yes</think>好的",
            "analysisKeep it vague.assistantfinal好的",
            "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>好的",
            "\"好的\"",
            " 好的\n",
        ] {
            let answer = answer(printed).unwrap();
            assert_eq!((answer.action, answer.text.as_str()), (Action::Reply, "好的"), "{printed}");
        }
        assert_eq!(answer("NO_REPLY").unwrap().action, Action::Skip);
    }

    #[test]
    fn a_draft_in_the_reasoning_gives_way_to_the_final_answer() {
        for (open, close) in [
            ("<mm:think>", "</mm:think>"),
            ("[THINK]", "[/THINK]"),
            ("◁think▷", "◁/think▷"),
            ("<|begin_of_thought|>", "<|end_of_thought|>"),
            ("<思考>", "</思考>"),
            ("", "</seed:think>"),
        ] {
            let printed = format!(r#"{open}{DRAFT}不妥{close}{{"action":"skip"}}"#);
            assert_eq!(answer(&printed).unwrap().action, Action::Skip, "{printed}");
        }
    }

    #[test]
    fn a_broken_or_unclear_answer_is_never_taken_for_a_reply() {
        for printed in [
            "",
            "<think>hm",
            "<think>hm</think>",
            "<think>hm</think>好<think>不妥",
            "我问问他<think>hm</think>，不过",
            r#"{"action": "reply", "facts": [{"text": "住杭州"}], "text": "好"#,
            r#"{"action": "run", "text": "rm"}"#,
            r#"{"type": "thinking", "text": "别说"}"#,
            r#"{"action": "skip", "text": "别说", "action": "reply"}"#,
            "D D",
            "D不妥，还是不回了",
            "<ponder>D",
            "<ponder>D</ponder>好的",
            "[D]",
            "Draft: D",
        ] {
            let printed = printed.replace("Draft", "draft").replace('D', DRAFT);
            assert!(answer(&printed).is_err(), "{printed}");
        }
    }
}
