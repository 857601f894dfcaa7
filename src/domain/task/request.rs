//! From an agent's reading of a request to values that the messages bear out, and the task they belong to.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Field, Fields, Task, TaskState, Workflow, comparable};
use crate::domain::ids::TaskId;
use crate::domain::text::holds_word;

const LONGEST_VALUE: usize = 200;

/// The `task` of an agent's answer.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Suggestion {
    pub id: Option<TaskId>,
    pub fields: BTreeMap<String, Value>,
    pub confidence: f64,
}

#[derive(Debug, Default)]
pub struct Values {
    pub accepted: Fields,
    /// Fields whose suggested value cannot be taken.
    pub doubted: Vec<String>,
}

impl Field {
    pub fn compiled(&self) -> Result<Option<regex::Regex>, regex::Error> {
        self.pattern.as_ref().map(|source| regex::Regex::new(&format!("^(?:{source})$"))).transpose()
    }

    fn accept(&self, value: &str) -> Option<String> {
        let fits = self.compiled().ok()?.is_none_or(|pattern| pattern.is_match(value));
        let choice = self.choices.iter().find(|choice| comparable(choice) == comparable(value));
        let value = if self.choices.is_empty() { value } else { choice? };
        (fits && value.chars().count() <= LONGEST_VALUE).then(|| value.to_owned())
    }
}

impl Workflow {
    /// `said` is what people wrote. The agent's words alone never make a value.
    pub fn check(&self, suggestion: &Suggestion, said: &[&str]) -> Values {
        let mut values = Values::default();
        for field in &self.fields {
            let value = match suggestion.fields.get(&field.name) {
                None | Some(Value::Null) => continue,
                Some(Value::String(text)) => {
                    text.replace(char::is_control, " ").split_whitespace().collect::<Vec<_>>().join(" ")
                }
                Some(other) => other.to_string(),
            };
            let believed =
                suggestion.confidence >= self.min_confidence && said.iter().any(|text| holds_word(text, &value));
            match field.accept(&value).filter(|_| believed) {
                _ if value.is_empty() => {}
                Some(value) => drop(values.accepted.insert(field.name.clone(), value)),
                None => values.doubted.push(field.name.clone()),
            }
        }
        values
    }

    /// Which of the sender's `open` tasks the values are for. `named` is one that the message or the agent picked.
    pub fn attach<'a>(&self, given: &Fields, named: Option<TaskId>, open: &'a [Task]) -> Attachment<'a> {
        let key = self.key_of(given);
        let same_key = || open.iter().find(|task| key.is_some() && task.key == key);
        if let Some(task) = open.iter().find(|task| Some(task.id) == named).or_else(same_key) {
            return Attachment::To(task);
        }
        let agrees = |task: &&Task| {
            self.key
                .iter()
                .filter_map(|name| task.fields.get(name).zip(given.get(name)))
                .all(|(a, b)| comparable(a) == comparable(b))
        };
        let completes = |task: &&Task| given.keys().any(|name| !task.fields.contains_key(name));
        let agreeing: Vec<&Task> = open.iter().filter(agrees).collect();
        let completed: Vec<&Task> = agreeing.iter().copied().filter(completes).collect();
        let unconfirmed: Vec<&Task> = open.iter().filter(|task| task.state != TaskState::Confirmed).collect();
        match (&completed[..], &agreeing[..]) {
            ([task], _) | ([], [task]) => Attachment::To(task),
            (_, []) if key.is_some() || unconfirmed.is_empty() => Attachment::New,
            // Half a key that differs may be a correction or the start of another request.
            (_, []) => Attachment::Unclear(unconfirmed),
            ([], _) => Attachment::Unclear(agreeing),
            _ => Attachment::Unclear(completed),
        }
    }
}

pub enum Attachment<'a> {
    New,
    To(&'a Task),
    Unclear(Vec<&'a Task>),
}

impl Values {
    /// `old` with these values. A field in doubt is emptied, unless the agent merely repeated it.
    pub fn over(&self, old: &Fields, suggestion: &Suggestion) -> Fields {
        let repeated = |name: &String, value: &String| suggestion.fields.get(name).is_some_and(|given| given == value);
        let mut fields = old.clone();
        fields.retain(|name, value| !self.doubted.contains(name) || repeated(name, value));
        fields.extend(self.accepted.clone());
        fields
    }
}
