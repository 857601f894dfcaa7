//! What an agent hands back. Nothing in it can change a mode, a list or a recipient.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::distress;
use super::follow_up::Plan;
use super::memory::{Claim, Stance};
use super::policy::Relationship;
use super::task::request::Suggestion;
use super::words::word_enum;

word_enum! {
    pub enum Action {
        Reply = "reply",
        /// Tells the sender `text`, if there is any, and asks the owner `question`.
        Ask = "ask",
        Skip = "skip",
        Escalate = "escalate",
    }
}

/// The optional parts are dropped if malformed: a small model's bad notes should not cost its reply.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Answer {
    pub action: Action,
    #[serde(default, deserialize_with = "or_default")]
    pub text: String,
    #[serde(default, deserialize_with = "or_default")]
    pub question: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub follow_up: Option<Plan>,
    #[serde(default, deserialize_with = "or_default")]
    pub reading: Option<Impression>,
    #[serde(default, deserialize_with = "or_default")]
    pub summary: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub facts: Vec<Claim>,
    #[serde(default, deserialize_with = "or_default")]
    pub state: Option<Stance>,
    /// Only ever a proposal.
    #[serde(default, deserialize_with = "or_default")]
    pub relationship: Option<Relationship>,
    /// Only ever values to be checked and confirmed.
    #[serde(default, deserialize_with = "or_default")]
    pub task: Option<Suggestion>,
    #[serde(default, deserialize_with = "sound_ones", skip_serializing_if = "Vec::is_empty")]
    pub tasks: Vec<Suggestion>,
}

impl Answer {
    pub fn new(action: Action, text: impl Into<String>) -> Self {
        Self {
            action,
            text: text.into(),
            question: None,
            follow_up: None,
            reading: None,
            summary: None,
            facts: Vec::new(),
            state: None,
            relationship: None,
            task: None,
            tasks: Vec::new(),
        }
    }

    /// A model may give its first task in both places, or fill `task` with nothing beside a list.
    pub fn suggestions(&self) -> impl Iterator<Item = &Suggestion> {
        let is_listed = |task: &Suggestion| {
            let given = || task.fields.keys().filter(|name| task.value(name).is_some());
            !task.hold && self.tasks.iter().any(|listed| given().all(|name| listed.value(name) == task.value(name)))
        };
        self.task.iter().filter(move |task| !is_listed(task)).chain(&self.tasks)
    }

    /// `stakes` and `self` are left out: they tell of what might happen, and of the agent.
    pub fn reports_distress(&self) -> bool {
        self.reading.as_ref().is_some_and(|Impression { emotion, need, attitude, expectation, distress, .. }| {
            *distress || [emotion, need, attitude, expectation].into_iter().any(|note| distress::is_reported_in(note))
        })
    }
}

/// It never quotes what the agent printed, which may hold the chat.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Failure {
    /// Worth waiting out.
    #[error("{why}")]
    Outage { why: String, retry_after: Option<Duration> },
    /// It answered, but not with anything usable.
    #[error("{0}")]
    Unusable(&'static str),
    /// The provider will not take this request, however often it is asked.
    #[error("{0}")]
    Refused(String),
}

/// What a provider refuses a request for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ground {
    Content,
    Size,
    Credit,
    Key,
    Model,
    Pictures,
    Request,
}

impl Failure {
    pub fn outage(why: impl ToString) -> Self {
        Self::Outage { why: why.to_string(), retry_after: None }
    }
}

/// The agent's reading of the other side, and of its own reply.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Impression {
    #[serde(deserialize_with = "or_default")]
    pub emotion: String,
    #[serde(deserialize_with = "or_default")]
    pub need: String,
    #[serde(deserialize_with = "or_default")]
    pub attitude: String,
    #[serde(deserialize_with = "or_default")]
    pub expectation: String,
    /// What each side wants, and what this reply gives or risks.
    #[serde(deserialize_with = "in_words")]
    pub stakes: String,
    /// Why the agent takes its stance.
    #[serde(rename = "self", deserialize_with = "in_words")]
    pub motive: String,
    /// They may be in danger, or at risk of harming themselves.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "std::ops::Not::not")]
    pub distress: bool,
}

impl Impression {
    /// Each under its name in the protocol.
    pub fn notes(&self) -> [(&'static str, &str); 6] {
        let Self { emotion, need, attitude, expectation, stakes, motive, distress: _ } = self;
        [
            ("emotion", emotion),
            ("need", need),
            ("attitude", attitude),
            ("expectation", expectation),
            ("stakes", stakes),
            ("self", motive),
        ]
    }
}

/// A model that is held to no schema may give a note of several parts as a list or an object.
fn in_words<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    fn words(value: &Value) -> String {
        let parts: Vec<String> = match value {
            Value::String(text) => return text.clone(),
            Value::Array(parts) => parts.iter().map(words).collect(),
            Value::Object(parts) => parts.iter().map(|(name, part)| format!("{name}: {}", words(part))).collect(),
            _ => Vec::new(),
        };
        parts.join("; ")
    }
    Value::deserialize(deserializer).map(|value| words(&value))
}

/// Reads a list in which one faulty entry must not cost the others.
fn sound_ones<'de, D: Deserializer<'de>, T: DeserializeOwned>(deserializer: D) -> Result<Vec<T>, D::Error> {
    let entries = match serde_json::Value::deserialize(deserializer)? {
        serde_json::Value::Array(entries) => entries,
        one => vec![one],
    };
    Ok(entries.into_iter().filter_map(|entry| serde_json::from_value(entry).ok()).collect())
}

/// Reads a field whose fault must not cost the rest.
pub fn or_default<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(deserializer: D) -> Result<T, D::Error> {
    Ok(serde_json::from_value(Value::deserialize(deserializer)?).unwrap_or_default())
}
