//! Swapping private numbers and e-mail addresses for placeholders, and back.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::LazyLock;

use regex::Captures;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::figures::{Figures, Joint};
use super::history::Record;
use super::pattern::{Pattern, pattern};
use super::private;
pub use super::shapes::Private;
use super::spelling::{NEXT_MESSAGE, Plain, replace_parts};

/// No e-mail address is longer. The bound keeps a restored text in step with the answer's length.
const LONGEST_VALUE: usize = 254;
/// How much of a message's start and end can hold part of a number that goes on in another.
const EDGE: usize = 100;
/// How far past a cut a private number or address can reach.
pub const REACH: usize = 200;

pub fn find(text: &str) -> Vec<(Range<usize>, Private)> {
    find_with(text, &|_| None)
}

fn find_with(text: &str, known: &dyn Fn(&str) -> Option<Private>) -> Vec<(Range<usize>, Private)> {
    let figures = Figures::of(text);
    private::find(&figures, known).into_iter().map(|found| (figures.plain.origin(found.at), found.kind)).collect()
}

/// The numbers that go on from one of `messages` into the next, each in its pieces.
pub fn find_split(messages: &[&str]) -> Vec<(Vec<String>, Private)> {
    let edges = |text: &&str| match (text.char_indices().nth(EDGE), text.char_indices().nth_back(EDGE)) {
        (Some((head, _)), Some((tail, _))) if head < tail => replace_parts(text, [(head..tail, "?".repeat(EDGE))]),
        _ => (*text).to_owned(),
    };
    let joined = messages.iter().map(edges).collect::<Vec<_>>().join(&NEXT_MESSAGE.to_string());
    let figures = Figures::of(&joined);
    let in_pieces = |found: private::Finding| {
        let pieces = found.groups.chunk_by(|_, next| next.joint != Joint::Split);
        let written = pieces.map(|piece| figures.plain.origin(private::extent(&figures, piece, found.kind)));
        (written.map(|at| joined.get(at).unwrap_or_default().to_owned()).collect::<Vec<_>>(), found.kind)
    };
    private::find(&figures, &|_| None).into_iter().map(in_pieces).filter(|(pieces, _)| pieces.len() > 1).collect()
}

/// Equal for two spellings of one number or address.
pub fn identity(value: &str, kind: Private) -> String {
    if kind == Private::Email {
        return Plain::of(value).text().replace(' ', "").to_lowercase();
    }
    let digits = digits_in(value);
    // With or without the country code.
    let skipped = if kind == Private::Phone { digits.len().saturating_sub(10) } else { 0 };
    digits.get(skipped..).unwrap_or_default().to_owned()
}

fn digits_in(value: &str) -> String {
    if value.bytes().all(|byte| b"0123456789 +-()".contains(&byte)) {
        value.chars().filter(char::is_ascii_digit).collect()
    } else {
        Figures::of(value).digits
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Placeholder {
    pub name: String,
    pub kind: Private,
    /// Empty once it has been erased.
    pub value: String,
}

/// One person's placeholders. A value keeps its placeholder from turn to turn, and is known again without its label.
#[derive(Debug, Default)]
pub struct Redactor {
    placeholders: Vec<Placeholder>,
    /// How many of them it began with.
    given: usize,
    by_name: HashMap<String, usize>,
    by_identity: HashMap<(Private, String), usize>,
    kinds_by_digits: HashMap<String, Private>,
    last_numbers: HashMap<Private, u64>,
}

impl Redactor {
    pub fn new(placeholders: Vec<Placeholder>) -> Self {
        let mut redactor = Self { given: placeholders.len(), ..Self::default() };
        placeholders.into_iter().for_each(|placeholder| redactor.add(placeholder));
        redactor
    }

    /// The placeholders that it has made.
    pub fn made(&self) -> &[Placeholder] {
        &self.placeholders[self.given..]
    }

    pub fn redact(&mut self, text: &str) -> String {
        let found = self.find(text).into_iter();
        replace_parts(text, found.map(|(at, kind)| (at.clone(), self.name_for(text.get(at).unwrap_or_default(), kind))))
    }

    /// Gives a placeholder to each piece of a number that someone wrote over several messages.
    pub fn learn_split_numbers(&mut self, records: &[Record]) {
        let mut by_writer = BTreeMap::<_, Vec<&str>>::new();
        for Record { author, message, .. } in records {
            by_writer.entry((author, &message.sender)).or_default().push(&message.text);
        }
        for (pieces, kind) in by_writer.values().flat_map(|messages| find_split(messages)) {
            pieces.iter().for_each(|piece| drop(self.name_for(piece, kind)));
        }
    }

    /// The placeholders whose values `text` holds.
    pub fn held_in(&self, text: &str) -> Vec<&Placeholder> {
        self.find(text).into_iter().filter_map(|(at, kind)| self.known(text.get(at)?, kind)).collect()
    }

    pub fn known(&self, value: &str, kind: Private) -> Option<&Placeholder> {
        self.by_identity.get(&(kind, identity(value, kind))).map(|index| &self.placeholders[*index])
    }

    pub fn restore(&self, text: &str) -> String {
        static NAME: LazyLock<Pattern> = LazyLock::new(|| pattern(r"\[[A-Z]+_[0-9]+\]"));
        let value = |name: &Captures| {
            let value = self.by_name.get(&name[0]).map(|index| self.placeholders[*index].value.as_str());
            value.unwrap_or(&name[0]).to_owned()
        };
        NAME.replace_all(text, value).into_owned()
    }

    fn find(&self, text: &str) -> Vec<(Range<usize>, Private)> {
        find_with(text, &|digits| self.kinds_by_digits.get(digits).copied())
    }

    fn name_for(&mut self, value: &str, kind: Private) -> String {
        let value = match value.len() {
            ..=LONGEST_VALUE => value.to_owned(),
            _ => Plain::of(value).text().chars().take(LONGEST_VALUE).collect(),
        };
        if let Some(known) = self.known(&value, kind) {
            return known.name.clone();
        }
        let name = format!("[{}_{}]", kind.word().to_uppercase(), self.last_numbers.get(&kind).unwrap_or(&0) + 1);
        self.add(Placeholder { name: name.clone(), kind, value });
        name
    }

    fn add(&mut self, placeholder: Placeholder) {
        let (Placeholder { name, kind, value }, index) = (&placeholder, self.placeholders.len());
        let last = self.last_numbers.entry(*kind).or_default();
        *last = name.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap_or(0).max(*last);
        if !value.is_empty() {
            self.by_name.insert(name.clone(), index);
            self.by_identity.entry((*kind, identity(value, *kind))).or_insert(index);
            if *kind != Private::Email {
                self.kinds_by_digits.entry(digits_in(value)).or_insert(*kind);
            }
        }
        self.placeholders.push(placeholder);
    }
}

/// Rewrites every string in `value`, so that a field added later cannot be forgotten.
pub fn map_text<T: Serialize + DeserializeOwned>(
    value: &T,
    mut change: impl FnMut(&str) -> String,
) -> serde_json::Result<T> {
    let mut value = serde_json::to_value(value)?;
    map_strings(&mut value, &mut change);
    serde_json::from_value(value)
}

fn map_strings(value: &mut Value, change: &mut impl FnMut(&str) -> String) {
    match value {
        Value::String(text) => *text = change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| map_strings(item, change)),
        Value::Object(fields) => fields.values_mut().for_each(|field| map_strings(field, change)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_gets_its_placeholder_in_any_spelling() {
        let mut redactor = Redactor::default();
        assert_eq!(redactor.redact("打13800000000或 +86 138-0000-0000"), "打[PHONE_1]或 [PHONE_1]");
        assert_eq!(redactor.redact("call (415) 555-0132, mail Lin@example.com."), "call [PHONE_2], mail [EMAIL_1].");
        assert_eq!(redactor.redact("身份证11010519491231002X 卡号6222 0212 3456 7890"), "身份证[ID_1] 卡号[CARD_1]");
        assert_eq!(redactor.redact("13800000000 13900000000"), "[PHONE_1] [PHONE_3]");
    }

    #[test]
    fn dates_prices_and_orders_stay() {
        for text in
            ["2026-12-25T21:35:00+08:00", "2026-12-25 10:30", "一共1280000元", "订单号 2026122500123456", "T-1001"]
        {
            assert_eq!(Redactor::default().redact(text), text);
        }
    }

    #[test]
    fn redacting_hides_every_value_and_restoring_gives_it_back() {
        let mut random = fastrand::Rng::with_seed(4);
        let mut redactor = Redactor::default();
        for _ in 0..300 {
            let values = [
                format!("139{:08}", random.u32(..99_999_999)),
                format!("u{}@example.com", random.u8(..)),
                format!("6222{:012}", random.u32(..)),
            ];
            let text: String = (0..4)
                .map(|_| format!("{}{}", ["是", "，", " and ", "\n"][random.usize(..4)], values[random.usize(..3)]))
                .collect();
            let redacted = redactor.redact(&text);
            assert!(values.iter().all(|value| !redacted.contains(value)), "{redacted}");
            assert_eq!(redactor.restore(&redacted), text);
        }
    }
}
