//! What the model of commitments sees of a draft. `scripts/train_commitments.py` learns from these very strings.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use super::reading::{Clause, terms_of};
use super::terms::Known;
use crate::domain::pattern::{Pattern, pattern};

/// How many clauses on either side bear on one.
const NEIGHBOURS: usize = 2;
/// How many of the sender's last words are read.
const ASKED_WORDS: usize = 40;
/// In words.
const LONGEST_PHRASE: usize = 4;
/// The class of a run of words that are in none.
const OTHER: &str = "*";

/// English words, Chinese characters and signs. The owner is one word, by name or as he or she.
fn words(marked: &str) -> Vec<&str> {
    static WORD: LazyLock<Pattern> = LazyLock::new(|| pattern(r"[他她]们|'?[a-z]+|\S"));
    let usual = |word| match word {
        "他" | "她" | "he" | "she" | "him" | "her" => "◎",
        "您" => "你",
        "u" | "ya" => "you",
        "'ll" => "will",
        _ => word,
    };
    WORD.find_iter(marked).map(|word| usual(word.as_str())).collect()
}

/// Words with like effect share a class, so that what is learnt of one holds for the others.
fn classes(text: &[&str]) -> Vec<&'static str> {
    static CLASSES: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
        let lines = include_str!("../lexicon/classes.txt").lines().filter_map(|line| line.split_once(" = "));
        lines.flat_map(|(class, all)| all.split('|').map(move |phrase| (words(phrase).join(" "), class))).collect()
    });
    let (mut found, mut at) = (Vec::new(), 0);
    while at < text.len() {
        let phrase = |length| Some((*CLASSES.get(&text.get(at..at + length)?.join(" "))?, length));
        let (class, length) = (1..=LONGEST_PHRASE).rev().find_map(phrase).unwrap_or((OTHER, 1));
        found.push(class);
        at += length;
    }
    found.dedup_by(|next, last| *next == OTHER && *last == OTHER);
    found
}

fn grams(kind: &str, words: &[&str], longest: usize) -> Vec<String> {
    let padded = [&["^"], words, &["$"]].concat();
    (1..=longest).flat_map(|length| padded.windows(length)).map(|gram| format!("{kind}:{}", gram.join(" "))).collect()
}

fn once_each(mut features: Vec<String>) -> Vec<String> {
    features.sort_unstable();
    features.dedup();
    features
}

/// The features of each clause. Those that start with `~` take in its neighbours.
pub fn of(draft: &[&Clause], asked: &[Clause]) -> Vec<Vec<String>> {
    let mut theirs: Vec<&str> = asked.iter().flat_map(|clause| words(&clause.marked)).collect();
    theirs.drain(..theirs.len().saturating_sub(ASKED_WORDS));
    let of_the_sender = [grams("a", &theirs, 1), grams("A", &classes(&theirs), 1)].concat();
    let (their_words, their_terms) = (HashSet::<&str>::from_iter(theirs), Known::of(terms_of(asked)));
    let texts: Vec<_> = draft.iter().map(|clause| words(&clause.marked)).map(|text| (classes(&text), text)).collect();
    let lent: Vec<_> =
        texts.iter().map(|(kinds, text)| [grams("~w", text, 2), grams("~C", kinds, 2)].concat()).collect();
    let of_clause = |index: usize| {
        let (clause, (kinds, text)) = (draft[index], &texts[index]);
        let mut all = [grams("w", text, 3), grams("C", kinds, 3), of_the_sender.clone()].concat();
        let named: Vec<&str> = kinds.iter().copied().filter(|class| *class != OTHER).collect();
        for (at, first) in named.iter().enumerate() {
            all.extend(named.iter().skip(at + 1).take(4).map(|second| format!("P:{first} {second}")));
        }
        for word in text.iter().filter(|word| word.is_ascii() && word.len() > 3) {
            let parts = [0..4, word.len() - 1..word.len(), word.len() - 2..word.len(), word.len() - 3..word.len()];
            all.extend(parts.into_iter().filter_map(|part| word.get(part)).map(|part| format!("p:{part}")));
        }
        all.extend(clause.terms.iter().map(|term| format!("t:{:?} {}", term.sort, their_terms.has(term))));
        let echoes = text.iter().filter(|word| their_words.contains(*word)).count();
        all.push(format!("echoes:{}", echoes.min(4)));
        all.push(format!("length:{}", (text.len() / 2).min(6)));
        all.push(format!("ends:{} {}", index == 0, index + 1 == draft.len()));
        for near in index.saturating_sub(NEIGHBOURS)..draft.len().min(index + NEIGHBOURS + 1) {
            all.extend_from_slice(&lent[near]);
            if near != index {
                let side = if near < index { "~before" } else { "~after" };
                all.extend(texts[near].0.iter().map(|class| format!("{side}:{class}")));
            }
        }
        once_each(all)
    };
    (0..draft.len()).map(of_clause).collect()
}
