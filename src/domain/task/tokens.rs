//! Values as whole tokens of a text, and the names that a task is known by.

use std::collections::HashSet;
use std::hash::Hash;
use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::{Field, Fields, Task, Workflow, digest};
use crate::domain::amount::amounts_in;
use crate::domain::codes::{Candidate, Likeness, is_named_in};
use crate::domain::ids::TaskId;
use crate::domain::pattern::{Pattern, pattern};
use crate::domain::spelling::replace_parts;
use crate::domain::text::{flat, is_invisible, letters};

/// Of one text. Nobody lists more orders than this.
const MOST_TOKENS: usize = 200;

/// In one width and with single spaces. A Chinese comma is never inside a number, so it stays apart from `,`.
fn plain(text: &str) -> String {
    let narrow: String = text.replace('，', "、").nfkc().filter(|c| !is_invisible(*c)).collect();
    flat(&narrow.replace(['—', '–', '‐'], "-"))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    Absent,
    /// Only inside a longer word, code or number.
    Partial,
    Whole,
}

/// In any case or width.
pub fn presence(text: &str, value: &str) -> Presence {
    let (text, value) = (plain(text).to_lowercase(), plain(value).to_lowercase().replace('、', ","));
    let has_digits = value.contains(|c: char| c.is_ascii_digit());
    let is_number = value.chars().all(|c| c.is_ascii_digit() || ",.".contains(c));
    let runs_on = |edge: Option<char>, beyond: &mut dyn Iterator<Item = char>, is_a_group: bool| {
        let Some(edge) = edge.filter(char::is_ascii_alphanumeric) else { return false };
        match (beyond.next(), beyond.next()) {
            (Some(next), _) if next.is_ascii_alphanumeric() => true,
            (Some('-' | '_'), Some(far)) => has_digits && far.is_ascii_alphanumeric(),
            (Some(mark), Some(far)) if edge.is_ascii_digit() && far.is_ascii_digit() => {
                mark == '.' || is_number && (mark == ',' && is_a_group || ":/".contains(mark) && value.len() <= 2)
            }
            _ => false,
        }
    };
    let leading_digits = |text: &str| text.chars().take(4).take_while(char::is_ascii_digit).count();
    // The value may have either comma where the text has the other.
    let pieces: Vec<String> = value.split(',').map(regex::escape).collect();
    let Ok(wanted) = Regex::new(&pieces.join("[,、]")) else { return Presence::Absent };
    let places = wanted.find_iter(&text).filter(|found| !found.is_empty()).map(|found| {
        let (before, after) =
            (text.get(..found.start()).unwrap_or_default(), text.get(found.end()..).unwrap_or_default());
        let group_follows =
            leading_digits(&value) <= 3 && after.strip_prefix(',').is_some_and(|rest| leading_digits(rest) == 3);
        let is_cut = runs_on(value.chars().next(), &mut before.chars().rev(), leading_digits(&value) == 3)
            || runs_on(value.chars().next_back(), &mut after.chars(), group_follows);
        if is_cut { Presence::Partial } else { Presence::Whole }
    });
    places.max().unwrap_or(Presence::Absent)
}

/// What may be an order's number or the like: Latin letters and digits, with a digit among them. A task's
/// number and a sum of money are none.
pub fn codes_in(text: &str) -> Vec<String> {
    static CODE: LazyLock<Pattern> = LazyLock::new(|| {
        pattern(r"# ?[0-9]{1,6}(?:\.[0-9]+)?(?-u:\b)|(?<code>[A-Za-z0-9]+(?:[-_][A-Za-z0-9]+|\.[0-9]+)*)")
    });
    let money = amounts_in(text).into_iter().filter(|written| written.is_money).map(|written| (written.at, " "));
    let text = plain(&replace_parts(text, money));
    let codes = CODE.captures_iter(&text).filter_map(|found| Some(found.name("code")?.as_str()));
    first_distinct(codes.filter(|code| is_a_code(code)).map(str::to_owned))
}

pub fn is_a_code(value: &str) -> bool {
    let name = letters(value);
    name.is_ascii() && name.contains(|c: char| c.is_ascii_digit())
}

/// The numbers in `#3 #4` or `任务3`.
pub fn numbers_in(text: &str) -> Vec<TaskId> {
    static NUMBER: LazyLock<Pattern> = LazyLock::new(|| pattern(r"(?i)(?:# ?|任务 ?|task ?)([0-9]{1,12})(?-u:\b)"));
    let text = plain(text);
    first_distinct(NUMBER.captures_iter(&text).filter_map(|found| found[1].parse().ok()))
}

fn first_distinct<T: Clone + Eq + Hash>(tokens: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    tokens.filter(|token| seen.insert(token.clone())).take(MOST_TOKENS).collect()
}

fn spelling(name: &str) -> String {
    letters(name).to_lowercase()
}

/// Apart from punctuation, width and letter case.
pub fn is_same_name(a: &str, b: &str) -> bool {
    spelling(a) == spelling(b)
}

/// `T-042` is easily written for `T-42`.
fn unpadded(name: &str) -> String {
    static PADDING: LazyLock<Pattern> = LazyLock::new(|| pattern("([a-z])0+([0-9])"));
    PADDING.replace_all(&spelling(name), "$1$2").into_owned()
}

pub fn digest_of_name(name: &str) -> String {
    digest(&[unpadded(name)])
}

/// `T-1002` and `t1003` have one shape.
fn shape(code: &str) -> String {
    spelling(code).replace(|c: char| c.is_ascii_digit(), "0")
}

impl Workflow {
    /// The fields that tell one request from another. A choice, such as a platform, is shared by many.
    pub fn naming_fields(&self) -> impl Iterator<Item = &Field> {
        let names = |field: &&Field| field.choices.is_empty() && !self.is_amount(&field.name);
        self.fields.iter().filter(|field| self.key.contains(&field.name)).filter(names)
    }

    /// What people call a task with these values: its codes, or if it has none, the rest of its key.
    pub fn names_in<'a>(&self, fields: &'a Fields) -> Vec<&'a str> {
        let all = self.naming_fields().filter_map(|field| fields.get(&field.name)).map(String::as_str);
        let (codes, rest): (Vec<&str>, Vec<&str>) = all.partition(|value| is_a_code(value));
        if codes.is_empty() { rest } else { codes }
    }

    /// Whether `text` speaks of the task, even by only the digits of its code.
    pub fn is_named_in(&self, text: &str, task: &Task) -> bool {
        let codes = codes_in(text);
        let is_meant = |name: &&str| {
            let spelt = spelling(name);
            let digits = spelt.trim_start_matches(|c: char| !c.is_ascii_digit());
            codes.iter().any(|code| unpadded(code) == unpadded(name) || digits.len() >= 3 && code == digits)
                || presence(text, name) == Presence::Whole
        };
        numbers_in(text).contains(&task.id) || self.names_in(&task.fields).iter().any(is_meant)
    }

    /// Whether what could be a verification code is rather the digits of an order such as `T-1002`: one that fits
    /// a field's pattern, or comes before any talk of codes.
    pub fn takes_for_an_order(&self, text: &str, candidate: &Candidate) -> bool {
        const REACH: usize = 40;
        if candidate.likeness != Likeness::Faint {
            return false;
        }
        let mut lead: Vec<char> = text.get(..candidate.at.end).unwrap_or_default().chars().rev().take(REACH).collect();
        lead.reverse();
        let lead = String::from_iter(lead);
        let is_lettered =
            |code: &String| code.starts_with(char::is_alphabetic) && spelling(code).ends_with(&candidate.value);
        codes_in(&lead).pop().filter(is_lettered).is_some_and(|code| {
            self.naming_fields().any(|field| field.pattern.is_some() && field.fits(&code))
                || code.contains('-') && !is_named_in(&lead)
        })
    }

    /// The codes in `text` that could each name a task: by a field's pattern, or by being like one of `known`.
    pub fn orders_in(&self, text: &str, known: &[String]) -> Vec<String> {
        let patterns: Vec<Regex> = self.naming_fields().filter_map(|field| field.compiled().ok()?).collect();
        let lettering = |code: &str| shape(code).replace('0', "");
        let is_like = |code: &str, other: &str| {
            shape(code) == shape(other) || !lettering(code).is_empty() && lettering(code) == lettering(other)
        };
        let is_an_order = |code: &String| {
            let fits = |pattern: &Regex| pattern.is_match(code) || pattern.is_match(&code.to_uppercase());
            // A short number is more likely a count or a price.
            (code.len() > 3 || code.contains(char::is_alphabetic))
                && (patterns.iter().any(fits) || known.iter().any(|other| is_like(code, other)))
        };
        codes_in(text).into_iter().filter(is_an_order).collect()
    }
}
