//! A text in one plain spelling, with the way back to what was written.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::text::is_invisible;

/// Stands between two messages that are read as one text.
pub const NEXT_MESSAGE: char = '\u{1E}';

/// Half-width, with Western digits, one space or dash for any run of them, and nothing invisible.
#[derive(Debug, Default)]
pub struct Plain {
    text: String,
    /// For each byte of `text`, the bytes that its character was written with.
    origins: Vec<Range<usize>>,
}

impl Plain {
    pub fn of(written: &str) -> Self {
        let mut plain = Self::default();
        for (at, c) in written.char_indices() {
            let origin = at..at + c.len_utf8();
            if c.is_ascii() {
                plain.push(c, origin);
            } else if is_invisible(c) || is_combining_mark(c) {
                plain.extend_last(origin.end);
            } else {
                std::iter::once(c).nfkc().for_each(|c| plain.push(c, origin.clone()));
            }
        }
        plain
    }

    fn push(&mut self, c: char, origin: Range<usize>) {
        match (self.text.chars().next_back(), plainest(c)) {
            (Some(' ' | '\n'), ' ') | (Some('\n'), '\n') | (Some('-'), '-') => self.extend_last(origin.end),
            (_, c) => {
                self.text.push(c);
                self.origins.resize(self.text.len(), origin);
            }
        }
    }

    fn extend_last(&mut self, end: usize) {
        if let Some(last) = self.origins.last_mut() {
            last.end = end;
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn part(&self, at: Range<usize>) -> &str {
        self.text.get(at).unwrap_or_default()
    }

    pub fn after(&self, at: usize) -> &str {
        self.text.get(at..).unwrap_or_default()
    }

    /// The few words before `at`, back to the last digit.
    pub fn words_before(&self, at: usize) -> &str {
        let words = self.part(0..at).char_indices().rev().take(32).take_while(|(_, c)| !c.is_ascii_digit());
        self.part(words.last().map_or(at, |(start, _)| start)..at)
    }

    /// Where a part that is not empty was written.
    pub fn origin(&self, at: Range<usize>) -> Range<usize> {
        self.origins[at.start].start..self.origins[at.end - 1].end
    }
}

fn plainest(c: char) -> char {
    /// Arabic, Persian, Devanagari, Bengali and Thai.
    const ZEROS: [u32; 5] = [0x660, 0x6F0, 0x966, 0x9E6, 0xE50];
    match c {
        '!'..='~' | NEXT_MESSAGE => c,
        '\n' | '\r' | '\u{2028}' | '\u{2029}' => '\n',
        '\u{2010}'..='\u{2015}' | '\u{2212}' | '\u{2043}' | '\u{2D7}' | '\u{2500}' | '\u{2796}' | '\u{30FC}' => '-',
        '\u{2800}' => ' ',
        _ if c.is_whitespace() || c.is_control() => ' ',
        _ => ZEROS.iter().find_map(|zero| char::from_digit(u32::from(c).checked_sub(*zero)?, 10)).unwrap_or(c),
    }
}

/// `text` with each of these parts, which are in order, replaced.
pub fn replace_parts<S: AsRef<str>>(text: &str, parts: impl IntoIterator<Item = (Range<usize>, S)>) -> String {
    let (mut replaced, mut copied) = (String::new(), 0);
    for (part, replacement) in parts {
        replaced.push_str(text.get(copied..part.start).unwrap_or_default());
        replaced.push_str(replacement.as_ref());
        copied = part.end;
    }
    replaced + text.get(copied..).unwrap_or_default()
}
