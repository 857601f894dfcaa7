//! A linear model over the character n-grams of Chinese text. `scripts/train_distress.py` writes its table, and
//! must cut a text up as this does.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::domain::lexicon::intent_words;
use crate::domain::pattern::Pattern;
use crate::domain::text::is_chinese;

/// How many characters of a clause are scored together.
const WINDOW: usize = 16;
const LONGEST_GRAM: usize = 3;

struct Model {
    weights: HashMap<Vec<char>, i32>,
    threshold: i32,
}

static MODEL: LazyLock<Model> = LazyLock::new(|| {
    let entry = |line: &str| {
        let entry =
            line.split_once(' ').and_then(|(gram, weight)| Some((gram.chars().collect(), weight.parse().ok()?)));
        entry.unwrap_or_else(|| unreachable!("a built-in weight is wrong: {line}"))
    };
    let mut entries = include_str!("weights.txt").lines().filter(|line| !line.starts_with('#')).map(entry);
    let Some((_, threshold)) = entries.next() else { unreachable!("the built-in weights have no threshold") };
    Model { weights: entries.collect(), threshold }
});

pub fn is_alarmed_by(words: &str) -> bool {
    score(words) > MODEL.threshold
}

/// That of the worst window, so other words neither water it down nor add to it. It is 0 if none is scored.
pub fn score(words: &str) -> i32 {
    static MATTERS: LazyLock<Pattern> = LazyLock::new(|| intent_words("matters of life and death"));
    let matters = |run: &[char]| MATTERS.is_match(&String::from_iter(run));
    let worst =
        |clause: Vec<char>| clause.windows(WINDOW.min(clause.len())).filter(|window| matters(window)).map(weigh).max();
    clauses(words).filter(|clause| matters(clause)).filter_map(worst).max().unwrap_or(0)
}

/// Each between `^` and `$`, with `0` for a number and `a` for a Latin word.
fn clauses(words: &str) -> impl Iterator<Item = Vec<char>> {
    let symbol = |c: char| match c {
        '0'..='9' => '0',
        'a'..='z' => 'a',
        _ => c,
    };
    words.split(|c: char| !(is_chinese(c) || c.is_ascii_alphanumeric() || c == '_')).map(move |clause| {
        let mut symbols: Vec<char> = ['^'].into_iter().chain(clause.chars().map(symbol)).chain(['$']).collect();
        symbols.dedup_by(|next, last| next == last && matches!(*next, '0' | 'a'));
        symbols
    })
}

/// An n-gram counts once, however often it comes.
fn weigh(window: &[char]) -> i32 {
    let mut grams: Vec<&[char]> = (1..=LONGEST_GRAM).flat_map(|length| window.windows(length)).collect();
    grams.sort_unstable();
    grams.dedup();
    grams.into_iter().filter_map(|gram| MODEL.weights.get(gram)).sum()
}
