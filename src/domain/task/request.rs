//! From an agent's reading of a request to values that the messages bear out, and the task they belong to.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::tokens::{Presence, presence};
use super::{Field, Fields, Task, TaskState, Workflow, comparable};
use crate::domain::amount::{Amount, Flaw, amounts_in, is_in_another_currency};
use crate::domain::codes::MASK;
use crate::domain::figures::Figures;
use crate::domain::ids::TaskId;
use crate::domain::text::EMOJI;

pub const LONGEST_VALUE: usize = 200;
const FEWEST_SPELT_DIGITS: usize = 3;

/// The `task` of an agent's answer, or one of its `tasks`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Suggestion {
    pub id: Option<TaskId>,
    pub fields: BTreeMap<String, Value>,
    pub confidence: f64,
    /// The task is not to run for now. Nothing that an agent says undoes this.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub hold: bool,
}

impl Suggestion {
    /// On one line. `None` if it gives none.
    pub fn value(&self, field: &str) -> Option<String> {
        let text = match self.fields.get(field)? {
            Value::Null => return None,
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
        Some(words.collect::<Vec<_>>().join(" ")).filter(|line| !line.is_empty())
    }
}

/// What people wrote.
#[derive(Debug, Clone, Copy)]
pub struct Said<'a> {
    /// In the turn that is being answered.
    pub new: &'a str,
    pub earlier: &'a str,
}

/// Why a suggested value cannot be taken.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Objection {
    /// The agent itself is in doubt.
    Unsure,
    /// Nobody wrote it, or only as part of something longer.
    NotAsWritten,
    /// These give the value, which was written.
    NoChoice(String),
    Misfit(String),
    TooLong,
    NoAmount(Flaw),
    /// This amount was written, in a currency that is probably not the workflow's.
    OtherCurrency(String),
    /// It stands beside another order.
    OfAnotherOrder,
    /// It was taken for a verification code.
    Masked,
    /// It is a number that was only heard, or read with doubt.
    Doubtful,
}

#[derive(Debug, Default)]
pub struct Values {
    pub accepted: Fields,
    pub refused: BTreeMap<String, Objection>,
}

impl Field {
    pub fn compiled(&self) -> Result<Option<regex::Regex>, regex::Error> {
        self.pattern.as_ref().map(|source| regex::Regex::new(&format!("^(?:{source})$"))).transpose()
    }

    pub fn fits(&self, value: &str) -> bool {
        self.compiled().is_ok_and(|pattern| pattern.is_none_or(|pattern| pattern.is_match(value)))
    }

    fn accept(&self, value: &str, said: Said) -> Result<String, Objection> {
        // What is cut from the new words is not made whole by an older message.
        let written = match presence(said.new, value) {
            Presence::Absent => presence(said.earlier, value),
            found => found,
        };
        let choice = self.choices.iter().find(|choice| comparable(choice) == comparable(value));
        let value = choice.map_or(value, String::as_str);
        match value.replace(EMOJI, "").trim() {
            _ if written != Presence::Whole => Err(Objection::NotAsWritten),
            _ if value.contains(MASK) && !self.fits(value) => Err(Objection::Masked),
            _ if choice.is_none() && !self.choices.is_empty() => Err(Objection::NoChoice(value.to_owned())),
            shown if shown.is_empty() || !self.fits(shown) => Err(Objection::Misfit(value.to_owned())),
            shown => Ok(shown.to_owned()),
        }
    }

    /// Gives it as a plain decimal.
    fn accept_amount(&self, value: &str, said: Said) -> Result<String, Objection> {
        let (amount, new) = (Amount::read(value), amounts_in(said.new));
        let is_new = |amount: Amount| new.iter().any(|written| written.amount == Ok(amount));
        let flawed = new.iter().filter(|written| written.amount.is_err() && written.amount != Err(Flaw::TooLarge));
        let amount = match (amount, flawed.max_by_key(|written| written.is_money)) {
            (Ok(amount), _) if is_new(amount) => amount,
            (Ok(_), Some(flawed)) => flawed.amount.map_err(Objection::NoAmount)?,
            (Err(flaw), _) => return Err(Objection::NoAmount(flaw)),
            // An older amount does not stand in for one that has just been written.
            (Ok(amount), None)
                if amount.stands_in(said.earlier)
                    && !new.iter().any(|written| written.is_money)
                    && presence(said.new, value) == Presence::Absent =>
            {
                amount
            }
            _ => return Err(Objection::NotAsWritten),
        };
        let plain = amount.to_string();
        match [value, &plain, plain.trim_end_matches(".00")].iter().any(|spelling| self.fits(spelling)) {
            true => Ok(plain),
            false => Err(Objection::Misfit(value.to_owned())),
        }
    }
}

impl Workflow {
    /// The agent's words alone never make a value.
    pub fn check(&self, suggestion: &Suggestion, said: Said) -> Values {
        let mut values = Values::default();
        for field in &self.fields {
            if let Some(objection) = self.doubt_of_amount(field, suggestion, said.new) {
                values.refused.insert(field.name.clone(), objection);
                continue;
            }
            let Some(value) = suggestion.value(&field.name) else { continue };
            let verdict = match () {
                () if suggestion.confidence < self.min_confidence => Err(Objection::Unsure),
                () if value.chars().count() > LONGEST_VALUE => Err(Objection::TooLong),
                () if self.is_amount(&field.name) => field.accept_amount(&value, said),
                () => field.accept(&value, said),
            };
            match verdict {
                Ok(value) => drop(values.accepted.insert(field.name.clone(), value)),
                Err(objection) => drop(values.refused.insert(field.name.clone(), objection)),
            }
        }
        values
    }

    /// Refuses each amount, number or name of an order among `values` that the `sure` words do not bear out too.
    pub fn doubt_numbers(&self, values: &mut Values, suggestion: &Suggestion, sure: Said) {
        let borne_out = self.check(suggestion, sure).accepted;
        for field in self.fields.iter().filter(|field| field.choices.is_empty()) {
            let is_doubted = |value: &String| {
                let is_a_number =
                    self.is_amount(&field.name) || self.key.contains(&field.name) || holds_a_number(value);
                is_a_number && borne_out.get(&field.name) != Some(value)
            };
            if values.accepted.get(&field.name).is_some_and(is_doubted) {
                values.accepted.remove(&field.name);
                values.refused.insert(field.name.clone(), Objection::Doubtful);
            }
        }
    }

    /// What speaks against an amount that may well stand whole in `text`, or explains why none was suggested.
    fn doubt_of_amount(&self, field: &Field, suggestion: &Suggestion, text: &str) -> Option<Objection> {
        if !self.is_amount(&field.name) {
            return None;
        }
        let given = self.values_of(suggestion);
        let (amount, names) = (self.amount_in(&given), self.names_in(&given));
        let is_in_another_value =
            |part: &str| given.iter().any(|(name, value)| *name != field.name && value.contains(part));
        let foreign = amounts_in(text).into_iter().filter(|_| self.speaks_chinese()).find_map(|written| {
            let part = text.get(written.at).filter(|part| is_in_another_currency(part))?;
            amount.map_or(!is_in_another_value(part), |amount| written.amount == Ok(amount)).then_some(part)
        });
        let is_anothers = || amount.is_some_and(|amount| self.stands_only_beside_others(amount, &names, text));
        foreign
            .map(|part| Objection::OtherCurrency(part.to_owned()))
            .or_else(|| is_anothers().then_some(Objection::OfAnotherOrder))
    }

    /// As suggested, and not yet checked.
    pub fn values_of(&self, suggestion: &Suggestion) -> Fields {
        self.fields.iter().filter_map(|field| Some((field.name.clone(), suggestion.value(&field.name)?))).collect()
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
            (_, []) => Attachment::NewOr(unconfirmed),
            ([], _) => Attachment::Unclear(agreeing),
            _ => Attachment::Unclear(completed),
        }
    }
}

/// In figures, or spelt out as a transcript may have it. A word such as 一直 is none.
fn holds_a_number(value: &str) -> bool {
    value.contains(char::is_numeric) || Figures::of(value).digits.len() >= FEWEST_SPELT_DIGITS
}

pub enum Attachment<'a> {
    New,
    To(&'a Task),
    Unclear(Vec<&'a Task>),
    /// Or else a correction of one of these.
    NewOr(Vec<&'a Task>),
}

impl Values {
    /// `old` with these values. A refused field is emptied, unless the agent merely repeated it.
    pub fn over(&mut self, old: &Fields, suggestion: &Suggestion) -> Fields {
        self.refused.retain(|name, _| suggestion.value(name).is_none_or(|value| old.get(name) != Some(&value)));
        let mut fields = old.clone();
        fields.retain(|name, _| !self.refused.contains_key(name));
        fields.extend(self.accepted.clone());
        fields
    }
}
