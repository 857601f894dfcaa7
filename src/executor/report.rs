//! Reading what an executor or a lookup reports.

use std::sync::LazyLock;

use regex::Captures;
use serde_json::{Map, Value};

use crate::domain::pattern::{Pattern, pattern};
use crate::domain::task::Fields;
use crate::domain::task::run::{Finding, LookupStatus, Outcome, Status};
use crate::domain::text::shorten;

/// In characters, of a message or of an extra field's value.
const LONGEST_TEXT: usize = 200;
const LONGEST_NAME: usize = 40;
const MOST_EXTRA: usize = 20;
const KEPT_OF_STDERR: usize = 1000;

pub struct Reply {
    pub ending: Ending,
    pub stderr: Vec<u8>,
}

pub enum Ending {
    /// So certainly nothing was done.
    NotReached(String),
    BrokeOff(String),
    /// `fault` is its own sign of failure, which a claim of success cannot outweigh.
    Answered {
        answer: Vec<u8>,
        fault: Option<String>,
    },
}

impl From<Ending> for Reply {
    fn from(ending: Ending) -> Self {
        Self { ending, stderr: Vec::new() }
    }
}

pub fn outcome(Reply { ending, stderr }: Reply) -> Outcome {
    let outcome = match ending {
        Ending::NotReached(why) => Outcome::because(Status::Failed, why),
        Ending::BrokeOff(why) => Outcome::because(Status::Manual, why),
        Ending::Answered { answer, fault } => {
            let mut object = object_in(&answer).unwrap_or_default();
            match (take_status(&mut object), fault) {
                (None, None) => Outcome::because(Status::Manual, "it reported no JSON object with a known status"),
                (None, Some(fault)) => Outcome::because(Status::Manual, fault),
                // Its refund number helps whoever looks into it, but the group must not hear that it was done.
                (Some(Status::Executed), Some(fault)) => {
                    Outcome { extra: message_and_extra(object).1, ..Outcome::because(Status::Manual, fault) }
                }
                (Some(status), _) => {
                    let (message, extra) = message_and_extra(object);
                    Outcome { message, extra, ..Outcome::of(status) }
                }
            }
        }
    };
    Outcome { stderr: end_of(&stderr), ..outcome }
}

pub fn finding(Reply { ending, stderr }: Reply) -> Finding {
    let finding = match ending {
        Ending::NotReached(why) | Ending::BrokeOff(why) => Finding::failed(why),
        Ending::Answered { answer, fault } => match object_in(&answer) {
            None => Finding::failed(fault.as_deref().unwrap_or("it answered with no JSON object")),
            Some(mut object) => {
                // Any other `status` is the order's own, such as "shipped", and stays among the extra fields.
                let (status, why) = match (take_status(&mut object), fault) {
                    (Some(LookupStatus::NotFound), _) => (LookupStatus::NotFound, None),
                    (_, Some(fault)) => (LookupStatus::Failed, Some(fault)),
                    (Some(LookupStatus::Failed), None) => (LookupStatus::Failed, Some("it reported a failure".into())),
                    (Some(LookupStatus::Found) | None, None) => (LookupStatus::Found, None),
                };
                let (message, extra) = message_and_extra(object);
                Finding { status, message, extra, stderr: None, why }
            }
        },
    };
    Finding { stderr: end_of(&stderr), ..finding }
}

/// The whole answer, or its last line, since a script may log before it reports.
fn object_in(answer: &[u8]) -> Option<Map<String, Value>> {
    static TOKEN: LazyLock<Pattern> = LazyLock::new(|| pattern(r#""(?:[^"\\]|\\.)*"|(?<number>-?[0-9][0-9.eE+-]*)"#));
    // Numbers are read as strings: a float would lose the last digits of a long refund number.
    let quote = |token: &Captures| match token.name("number") {
        Some(number) => format!("\"{}\"", number.as_str()),
        None => token[0].to_owned(),
    };
    let read = |text: &str| serde_json::from_str(&TOKEN.replace_all(text, quote)).ok();
    let answer = String::from_utf8_lossy(answer);
    let answer = answer.trim_start_matches('\u{FEFF}').trim_end();
    read(answer).or_else(|| read(answer.lines().next_back()?))
}

fn take_status<S: std::str::FromStr>(object: &mut Map<String, Value>) -> Option<S> {
    let status = object.get("status")?.as_str()?.parse().ok()?;
    object.remove("status").and(Some(status))
}

fn message_and_extra(mut object: Map<String, Value>) -> (Option<String>, Fields) {
    let line = |text: &str, most: usize| {
        let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
        Some(shorten(&words.take(most + 1).collect::<Vec<_>>().join(" "), most)).filter(|line| !line.is_empty())
    };
    let text = |value: Value| match value {
        Value::Null => None,
        Value::String(text) => line(&text, LONGEST_TEXT),
        other => line(&other.to_string(), LONGEST_TEXT),
    };
    let message = object.remove("message").and_then(text);
    let extra = object.into_iter().filter_map(|(name, value)| line(&name, LONGEST_NAME).zip(text(value)));
    (message, extra.take(MOST_EXTRA).collect())
}

/// As text that is safe to print, without a terminal's colours.
fn end_of(stderr: &[u8]) -> Option<String> {
    static CONTROLS: LazyLock<Pattern> = LazyLock::new(|| pattern(r"\x1B\[[0-9;?]*[A-Za-z]|[\p{Cc}--\n\t]"));
    let text = String::from_utf8_lossy(stderr);
    let text = CONTROLS.replace_all(&text, "");
    let text = text.trim();
    match text.char_indices().rev().nth(KEPT_OF_STDERR) {
        Some((at, last_cut)) => Some(format!("…{}", text.get(at + last_cut.len_utf8()..)?)),
        None => Some(text.to_owned()).filter(|text| !text.is_empty()),
    }
}
