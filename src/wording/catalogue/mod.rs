//! The Chinese for sentences that arise, and are stored, in English: a channel's health, an obstacle, an objection.
//!
//! Each line of the text files is `English ⇒ Chinese`. `{}` stands for any text, and `{1}` for the first such. Sentences
//! reach here joined by `: `, `; ` and `. `, so a text is cut into clauses there, and a line covers one or more of them.
//! What no line covers, such as another program's words, stays as it is.

use std::cmp::Reverse;
use std::sync::LazyLock;

use regex::Captures;

use super::words;
use crate::domain::language::Language;
use crate::domain::pattern::{Pattern, pattern};

const FILES: &[&str] = &[
    include_str!("agents.txt"),
    include_str!("apps.txt"),
    include_str!("channels.txt"),
    include_str!("config.txt"),
    include_str!("knowledge.txt"),
    include_str!("machine.txt"),
    include_str!("media.txt"),
    include_str!("telegram.txt"),
    include_str!("turns.txt"),
];

/// The most specific first.
static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let lines = FILES.iter().flat_map(|file| file.lines()).filter_map(|line| line.split_once(" ⇒ "));
    let mut entries: Vec<Entry> = lines
        .map(|(english, chinese)| Entry {
            english,
            fixed: english.split("{}").collect(),
            chinese,
            clauses: clauses(english).len(),
        })
        .collect();
    entries.sort_by_key(|entry| Reverse((entry.clauses, entry.fixed.concat().len())));
    entries
});

struct Entry {
    english: &'static str,
    /// What stands around its values.
    fixed: Vec<&'static str>,
    chinese: &'static str,
    clauses: usize,
}

/// With the mark that follows it.
type Clause<'a> = (&'a str, &'a str);

pub fn translate(language: Language, english: &str) -> String {
    match language {
        Language::English => english.to_owned(),
        Language::Chinese => in_chinese(english),
    }
}

fn in_chinese(english: &str) -> String {
    let all = clauses(english);
    let (mut chinese, mut rest, mut before) = (String::new(), all.as_slice(), ("", false));
    while let Some(&(clause, _)) = rest.first() {
        let found = look_up(rest, all.len() == 1);
        let (mark, was_known) = before;
        // A mark between two unknown clauses belongs to them, as in a line of JSON.
        chinese += if was_known || found.is_some() { full_width(mark) } else { mark };
        chinese += found.as_ref().map_or(clause, |(text, _)| text);
        let (covered, after) = rest.split_at(found.as_ref().map_or(1, |(_, count)| *count));
        (before, rest) = ((covered.last().map_or("", |(_, mark)| mark), found.is_some()), after);
    }
    chinese
}

/// The Chinese for the first of `clauses`, and how many of them it covers. A single word counts only if it stands
/// `alone` or names a gate, since otherwise it is a name of the owner's choosing.
fn look_up(clauses: &[Clause], alone: bool) -> Option<(String, usize)> {
    let found = ENTRIES.iter().filter(|entry| alone || entry.english.contains(' ')).find_map(|entry| {
        let ((last, _), earlier) = clauses.get(..entry.clauses)?.split_last()?;
        let text: String = earlier.iter().flat_map(|(clause, mark)| [*clause, *mark]).chain([*last]).collect();
        Some((entry.fill(&entry.values_in(&text)?), entry.clauses))
    });
    let (first, _) = clauses.first()?;
    found.or_else(|| Some((words::gate(first).or_else(|| words::standing(first).filter(|_| alone))?.to_owned(), 1)))
}

impl Entry {
    /// What stands in `text` for each `{}`, if it is this sentence.
    fn values_in<'a>(&self, text: &'a str) -> Option<Vec<&'a str>> {
        let mut fixed = self.fixed.iter().copied();
        let rest = text.strip_prefix(fixed.next()?)?;
        let Some(last) = fixed.next_back() else { return rest.is_empty().then(Vec::new) };
        let (mut rest, mut values) = (rest.strip_suffix(last)?, Vec::new());
        for between in fixed {
            let (value, after) = rest.split_once(between)?;
            values.push(value);
            rest = after;
        }
        values.push(rest);
        Some(values)
    }

    /// A value is translated in its turn, unless it is quoted.
    fn fill(&self, values: &[&str]) -> String {
        static PLACE: LazyLock<Pattern> = LazyLock::new(|| pattern(r#"([`".]?)\{(\d)\}"#));
        let value = |found: &Captures| {
            let index = found[2].parse::<usize>().ok().and_then(|number| number.checked_sub(1));
            let value = index.and_then(|index| values.get(index)).copied().unwrap_or_default();
            if found[1].is_empty() { in_chinese(value) } else { format!("{}{value}", &found[1]) }
        };
        PLACE.replace_all(self.chinese, value).into_owned()
    }
}

/// Nothing is cut inside brackets or backticks.
fn clauses(text: &str) -> Vec<Clause<'_>> {
    static MARK: LazyLock<Pattern> = LazyLock::new(|| pattern(r"`[^`]*`|\([^()]*\)|([:;.] )"));
    let (mut clauses, mut start) = (Vec::new(), 0);
    for mark in MARK.captures_iter(text).filter_map(|found| found.get(1)) {
        clauses.push((text.get(start..mark.start()).unwrap_or_default(), mark.as_str()));
        start = mark.end();
    }
    clauses.push((text.get(start..).unwrap_or_default(), ""));
    clauses
}

fn full_width(mark: &str) -> &str {
    match mark {
        ": " => "：",
        "; " => "；",
        ". " => "。",
        other => other,
    }
}
