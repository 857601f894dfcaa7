//! Finding a forgotten person's words in what others wrote after them.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::ids::MessageId;
use super::redact;
use super::text::{fold, letters};

const MARK: &str = "[erased]";
/// In bytes, so that a Chinese character counts as three letters. Anyone might write what is shorter.
const SHORTEST_PASSAGE: usize = 12;
/// The agent has read what it repeats, while a person may use the same few words by chance.
const SHORTEST_FROM_A_PERSON: usize = 24;

/// Who wrote a text that is searched.
#[derive(Clone, Copy)]
pub enum Source {
    Agent,
    /// What they wrote first, in this message, is their own.
    Person(MessageId),
}

#[derive(Default)]
pub struct Traces {
    names: HashSet<String>,
    /// The letters of each text that may be quoted, between line breaks.
    quotable: String,
    /// By their first bytes, each with the first message that it was.
    passages: HashMap<Vec<u8>, HashMap<String, MessageId>>,
    private_values: HashMap<String, MessageId>,
}

impl Traces {
    pub fn add_handle(&mut self, handle: &str) {
        self.names.insert(fold(handle));
        self.add_words(MessageId(0), handle);
    }

    pub fn add_quotable(&mut self, text: &str) {
        self.quotable += &format!("\n{}\n", letters(text));
    }

    /// Oldest first.
    pub fn add_words(&mut self, message: MessageId, text: &str) {
        if let Some(start) = text.as_bytes().get(..SHORTEST_PASSAGE) {
            self.passages.entry(start.to_vec()).or_default().entry(text.to_owned()).or_insert(message);
        }
        for (_, value) in private_values(text) {
            self.private_values.entry(value).or_insert(message);
        }
    }

    /// A quote reads `name: text` or is the text alone, and may be only a part of it.
    pub fn are_quoted_in(&self, quote: &str) -> bool {
        let is_their_text = |quoted: &str| match letters(quoted) {
            part if part.len() >= SHORTEST_PASSAGE => self.quotable.contains(&part),
            whole => !whole.is_empty() && self.quotable.contains(&format!("\n{whole}\n")),
        };
        let is_theirs = |(name, text): (&str, &str)| self.names.contains(&fold(name)) || is_their_text(text);
        is_their_text(quote) || quote.split_once([':', '：']).is_some_and(is_theirs)
    }

    /// `text` without their whole messages and their private numbers, if it holds any.
    pub fn cut_from(&self, text: &str, source: Source) -> Option<String> {
        let (shortest, written) = match source {
            Source::Agent => (SHORTEST_PASSAGE, MessageId(i64::MAX)),
            Source::Person(message) => (SHORTEST_FROM_A_PERSON, message),
        };
        let mut found = Vec::new();
        for (start, window) in text.as_bytes().windows(SHORTEST_PASSAGE).enumerate() {
            for (passage, said) in self.passages.get(window).into_iter().flatten() {
                let place = start..start + passage.len();
                if passage.len() >= shortest && *said < written && text.get(place.clone()) == Some(passage.as_str()) {
                    found.push(place);
                }
            }
        }
        let is_theirs = |value: &String| self.private_values.get(value).is_some_and(|said| *said < written);
        found.extend(private_values(text).filter(|(_, value)| is_theirs(value)).map(|(place, _)| place));
        found.sort_by_key(|place| place.start);
        let (mut rest, mut copied) = (String::new(), 0);
        for place in &found {
            rest.extend(text.get(copied..place.start).into_iter().flat_map(|before| [before, MARK]));
            copied = copied.max(place.end);
        }
        (!found.is_empty()).then(|| rest + text.get(copied..).unwrap_or_default())
    }
}

/// Where each private number or address is, and what all its spellings share.
pub fn private_values(text: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    let found = redact::find(text).into_iter();
    found.map(|(place, kind)| (place.clone(), redact::identity(text.get(place).unwrap_or_default(), kind)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn traces() -> Traces {
        let mut traces = Traces::default();
        traces.add_handle("林小雨");
        for (id, text) in
            [(5, "我下个月搬到苏州工业园区"), (6, "电话13912345678"), (7, "周六见吧"), (8, "好的"), (8, "？")]
        {
            traces.add_quotable(text);
            traces.add_words(MessageId(id), text);
        }
        traces
    }

    #[test]
    fn a_quote_is_known_by_its_name_or_by_its_words() {
        for quote in ["林小雨：早", "小雨妈: 我下个月搬到…", "周六见吧", "苏州工业园", "好的"]
        {
            assert!(traces().are_quoted_in(quote), "{quote}");
        }
        for quote in ["阿杰：我", "阿杰：", "周日见吧"] {
            assert!(!traces().are_quoted_in(quote), "{quote}");
        }
    }

    #[test]
    fn only_what_others_took_from_them_is_cut() {
        let (text, traces) = ("她说我下个月搬到苏州工业园区，打139 1234 5678，周六见吧", traces());
        let cut = |source| traces.cut_from(text, source);
        assert_eq!(cut(Source::Agent).unwrap(), "她说[erased]，打[erased]，[erased]");
        assert_eq!(cut(Source::Person(MessageId(9))).unwrap(), "她说[erased]，打[erased]，周六见吧");
        assert_eq!(cut(Source::Person(MessageId(4))), None);
    }
}
