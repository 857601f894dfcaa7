//! A regular expression written in this program. It is compiled when it is needed, and [dropped](super::spare) when
//! it has not been for a while. Its methods are those of `Regex`, but find all matches at once.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;
use std::vec::IntoIter;

use regex::{Captures, Match, Regex, RegexBuilder, Replacer};

use super::spare::Spare;

/// A long word list does not fit a pattern's usual cache, and is then matched a hundred times more slowly.
pub const CACHE_BYTES: usize = 16 << 20;

#[derive(Debug)]
pub struct Pattern {
    source: Box<str>,
    compiled: Spare<Regex>,
}

pub fn pattern(source: &str) -> Pattern {
    let pattern = Pattern { source: source.into(), compiled: Spare::default() };
    // So that the tests find a mistake even in one that they never try.
    if cfg!(debug_assertions) {
        pattern.regex();
    }
    pattern
}

impl Pattern {
    fn regex(&self) -> Arc<Regex> {
        self.compiled.get(|| {
            let built = RegexBuilder::new(&self.source).dfa_size_limit(CACHE_BYTES).build();
            built.unwrap_or_else(|error| unreachable!("a built-in pattern is wrong: {error}"))
        })
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.regex().is_match(text)
    }

    pub fn find<'t>(&self, text: &'t str) -> Option<Match<'t>> {
        self.regex().find(text)
    }

    pub fn find_iter<'t>(&self, text: &'t str) -> IntoIter<Match<'t>> {
        Vec::from_iter(self.regex().find_iter(text)).into_iter()
    }

    pub fn captures<'t>(&self, text: &'t str) -> Option<Captures<'t>> {
        self.regex().captures(text)
    }

    pub fn captures_at<'t>(&self, text: &'t str, start: usize) -> Option<Captures<'t>> {
        self.regex().captures_at(text, start)
    }

    pub fn captures_iter<'t>(&self, text: &'t str) -> IntoIter<Captures<'t>> {
        Vec::from_iter(self.regex().captures_iter(text)).into_iter()
    }

    pub fn split<'t>(&self, text: &'t str) -> IntoIter<&'t str> {
        Vec::from_iter(self.regex().split(text)).into_iter()
    }

    pub fn replace<'t>(&self, text: &'t str, with: impl Replacer) -> Cow<'t, str> {
        self.regex().replace(text, with)
    }

    pub fn replace_all<'t>(&self, text: &'t str, with: impl Replacer) -> Cow<'t, str> {
        self.regex().replace_all(text, with)
    }
}

/// Its source.
impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.source)
    }
}
