//! The tasks that a rule's patterns find in a burst of messages: one for each order that it asks about.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::domain::context::WorkflowBrief;
use crate::domain::pattern::{Pattern, pattern};
use crate::domain::task::cues::{corrects, says_each};
use crate::domain::task::request::Suggestion;
use crate::domain::task::tokens::is_a_code;

/// Well above what one message may ask for, so that the rest can be named as left out.
const MOST_MATCHES: usize = 100;

/// A stretch of one message about one or more orders, which share the values in it.
struct Passage {
    message: usize,
    text: String,
    orders: Vec<String>,
}

pub struct Finder<'a> {
    pub patterns: Vec<&'a Regex>,
    pub workflow: &'a WorkflowBrief,
}

impl Finder<'_> {
    pub fn tasks_in(&self, messages: &[&str]) -> Vec<Suggestion> {
        let all = messages.join("\n");
        let is_naming = |name: &&String| {
            let field = self.workflow.fields.iter().find(|field| field.name == **name);
            field.is_some_and(|field| field.choices.is_empty())
                && self.workflow.amount.as_ref() != Some(*name)
                && self.values(name, &all).iter().any(|value| is_a_code(value))
        };
        let order = self
            .workflow
            .key
            .iter()
            .filter(is_naming)
            .min_by_key(|name| !self.values(name, &all).iter().all(|value| value.is_ascii()));
        let passages = order.map(|order| self.passages(order, messages)).unwrap_or_default();
        let Some(order) = order.filter(|_| !passages.is_empty()) else {
            // The last match of each counts, since a later message corrects an earlier one.
            let last = |name: &String| Some((name.clone(), self.values(name, &all).pop()?));
            let fields: BTreeMap<_, _> = self.workflow.fields.iter().filter_map(|field| last(&field.name)).collect();
            return Vec::from_iter((!fields.is_empty()).then(|| suggestion(fields)));
        };
        let mut tasks: Vec<BTreeMap<String, String>> = Vec::new();
        for (at, passage) in passages.iter().enumerate() {
            for (place, value) in passage.orders.iter().enumerate() {
                let others = self.workflow.fields.iter().filter(|field| field.name != *order);
                let mut fields: BTreeMap<_, _> = others
                    .filter_map(|field| Some((field.name.clone(), self.value_for(&field.name, &passages, at, place)?)))
                    .collect();
                fields.insert(order.clone(), value.clone());
                let agrees = |name: &String, old: &BTreeMap<String, String>| {
                    self.workflow.amount.as_ref() == Some(name)
                        || old.get(name).zip(fields.get(name)).is_none_or(|(old, new)| old.eq_ignore_ascii_case(new))
                };
                match tasks.iter_mut().find(|old| self.workflow.key.iter().all(|name| agrees(name, old))) {
                    Some(same) => same.extend(fields),
                    None => tasks.push(fields),
                }
            }
        }
        tasks.into_iter().map(suggestion).collect()
    }

    fn places(&self, field: &str, text: &str) -> Vec<Range<usize>> {
        let matches =
            self.patterns.iter().filter(|pattern| pattern.capture_names().flatten().any(|name| name == field));
        let matches = matches.flat_map(|pattern| pattern.captures_iter(text).take(MOST_MATCHES));
        let mut places: Vec<_> = matches.filter_map(|found| Some(found.name(field)?.range())).collect();
        places.sort_by_key(|at| at.start);
        places.dedup();
        places
    }

    fn values(&self, field: &str, text: &str) -> Vec<String> {
        self.places(field, text).into_iter().filter_map(|at| text.get(at)).map(str::to_owned).collect()
    }

    /// An order inside another value of its clause, such as a reason, is only spoken of.
    fn orders_in(&self, order: &str, clause: &str) -> Vec<String> {
        let others = self.workflow.fields.iter().filter(|field| field.name != order);
        let taken: Vec<_> = others.flat_map(|field| self.places(&field.name, clause)).collect();
        let is_free = |at: &Range<usize>| {
            !taken.iter().any(|other| other.start <= at.start && at.end <= other.end && other != at)
        };
        self.places(order, clause)
            .into_iter()
            .filter(is_free)
            .filter_map(|at| clause.get(at))
            .map(str::to_owned)
            .collect()
    }

    fn passages(&self, order: &str, messages: &[&str]) -> Vec<Passage> {
        static CLAUSE: LazyLock<Pattern> = LazyLock::new(|| pattern(r"(?s)(?:[0-9],[0-9]|[^，,；;。\n])*(?:.|$)"));
        let (mut passages, mut lead, mut is_correcting) = (Vec::<Passage>::new(), String::new(), false);
        for (message, text) in messages.iter().enumerate() {
            for clause in CLAUSE.find_iter(&format!("{text}\n")).map(|found| found.as_str()) {
                let mut orders = self.orders_in(order, clause);
                let is_a_correction = corrects(clause);
                // `T-1 改成 T-2`
                orders.drain(..if is_a_correction { orders.len().saturating_sub(1) } else { 0 });
                let replaces = is_correcting || is_a_correction;
                is_correcting = is_a_correction && !clause.ends_with('\n') || is_correcting && orders.is_empty();
                let is_full = passages.len() >= MOST_MATCHES;
                match passages.last_mut() {
                    None if orders.is_empty() => lead += clause,
                    Some(last) if orders.is_empty() || is_full => last.text += clause,
                    Some(last) if replaces => {
                        last.text += &format!("\n{clause}");
                        last.orders.pop();
                        last.orders.extend(orders);
                    }
                    _ => passages.push(Passage { message, text: std::mem::take(&mut lead) + clause, orders }),
                }
            }
        }
        // The mark that ends one order's part is not the end of its last value.
        let last = passages.len().saturating_sub(1);
        for passage in passages.iter_mut().take(last) {
            passage.text.truncate(passage.text.trim_end_matches(['，', ',', '；', ';', '。', '\n', ' ']).len());
        }
        passages
    }

    /// For the order at `place` in the passage `at`.
    fn value_for(&self, name: &str, passages: &[Passage], at: usize, place: usize) -> Option<String> {
        let (passage, is_amount) = (passages.get(at)?, self.workflow.amount.as_deref() == Some(name));
        let mut own = self.values(name, &passage.text);
        let is_choice = self.workflow.fields.iter().any(|field| field.name == name && !field.choices.is_empty());
        let mut beside = passages.iter().filter(|other| other.message == passage.message);
        match (own.len(), passage.orders.len()) {
            (0, _) if is_amount => {
                beside.find(|other| says_each(&other.text)).and_then(|each| self.values(name, &each.text).pop())
            }
            (0, _) if is_choice => {
                let (before, after) = passages.split_at(at);
                before.iter().rev().chain(after).find_map(|other| self.values(name, &other.text).pop())
            }
            // One value in the whole message is for all its orders.
            (0, _) => {
                let mut found: Vec<String> = beside.flat_map(|other| self.values(name, &other.text)).collect();
                found.pop().filter(|_| found.is_empty())
            }
            (_, 1) => own.pop(),
            (values, orders) if values == orders => own.into_iter().nth(place),
            // One sum for several orders may be their total.
            (1, _) => own.pop().filter(|_| !is_amount || says_each(&passage.text)),
            _ => None,
        }
    }
}

fn suggestion(fields: BTreeMap<String, String>) -> Suggestion {
    let fields = fields.into_iter().map(|(name, value)| (name, value.into())).collect();
    Suggestion { fields, confidence: 1.0, ..Suggestion::default() }
}
