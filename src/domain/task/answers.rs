//! Reading a bare answer to the daemon's question, where the agent has made nothing of it.

use serde_json::Value;

use super::request::Suggestion;
use super::tokens::{Presence, codes_in, presence};
use super::{Field, Task, Workflow};
use crate::domain::amount::amounts_in;

impl Workflow {
    /// What `text` gives of the values that `task` lacks. If it lacks one, the text is that, fit or not.
    pub fn answer_in(&self, text: &str, task: &Task) -> Option<Suggestion> {
        let missing = self.missing(&task.fields);
        let value = |field: &&Field| {
            let labelled = after_label(text, field);
            let whole = labelled
                .or((missing.len() == 1).then_some(text))
                .map(|text| text.trim_end_matches(['。', '.', '！', '!']));
            let value = self.part_for(field, labelled.unwrap_or(text)).or(whole.map(str::to_owned))?;
            Some((field.name.clone(), Value::from(value)))
        };
        let fields = missing.iter().filter_map(value).collect();
        Some(Suggestion { id: Some(task.id), fields, confidence: 1.0, hold: false })
            .filter(|found| !found.fields.is_empty())
    }

    /// The one part of `text` that is of the field's kind.
    fn part_for(&self, field: &Field, text: &str) -> Option<String> {
        let mut parts: Vec<String> = if self.is_amount(&field.name) {
            amounts_in(text).into_iter().filter_map(|written| text.get(written.at)).map(str::to_owned).collect()
        } else if !field.choices.is_empty() {
            field.choices.iter().filter(|choice| presence(text, choice) == Presence::Whole).cloned().collect()
        } else {
            codes_in(text)
                .into_iter()
                .filter(|code| field.pattern.is_some() && !field.fits(text) && field.fits(code))
                .collect()
        };
        parts.pop().filter(|_| parts.is_empty())
    }
}

/// What follows `原因：` or `reason is`.
fn after_label<'a>(text: &'a str, field: &Field) -> Option<&'a str> {
    let labels = [&field.label, &field.name].map(|label| regex::escape(label)).join("|");
    let label = regex::Regex::new(&format!(r"(?i)(?:{labels})(?:\s*(?:[:：=]|是|为)|\s+is\s|\s)\s*")).ok()?;
    text.get(label.find(text)?.end()..).filter(|rest| !rest.is_empty())
}
