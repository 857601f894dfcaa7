//! The codes by which the owner names a draft, a task or a question.

use crate::domain::typed::{ending, plain};

const LETTERS: &str = "ABCDEFGHJKMNPQRSTUVWXYZ";
const DIGITS: &str = "23456789";
/// Two letters and three digits, of those that are not mistaken for one another.
const SHAPE: [&str; 5] = [LETTERS, LETTERS, DIGITS, DIGITS, DIGITS];

pub fn make_code(mut pick: impl FnMut(usize) -> usize) -> String {
    SHAPE.iter().map(|set| char::from(set.as_bytes()[pick(set.len())])).collect()
}

fn has_the_shape(word: &str) -> bool {
    word.len() == SHAPE.len() && word.chars().zip(SHAPE).all(|(c, set)| set.contains(c))
}

/// The letters and digits with which `text` starts, in capitals, and what follows them.
pub fn leading_word(text: &str) -> (String, &str) {
    let plain = plain(text);
    let rest = plain.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    (plain.strip_suffix(rest).unwrap_or_default().to_uppercase(), ending(text, rest))
}

/// The code with which `text` starts, right or mistyped, and what follows it. `known` are the codes in use.
pub fn leading_code<'a>(text: &'a str, known: &[String]) -> Option<(String, &'a str)> {
    let (word, rest) = leading_word(text);
    let head: String = word.chars().take(SHAPE.len()).collect();
    if known.contains(&head) {
        // In `KM4822 2550` the one character more is a slip, and no part of the answer.
        let is_a_slip = word.len() == SHAPE.len() + 1 && !rest.starts_with(char::is_alphabetic);
        return Some(if is_a_slip { (word, rest) } else { (head, text.get(offset(text, SHAPE.len())..)?) });
    }
    let (digits, after_digits) = leading_word(rest.trim_start_matches([' ', '-']));
    let joined = format!("{word}{digits}");
    if known.contains(&joined) {
        return Some((joined, after_digits));
    }
    let is_near = |code: &String| [&word, &head].iter().any(|typed| strsim::damerau_levenshtein(typed, code) <= 1);
    (has_the_shape(&word) || known.iter().any(is_near)).then_some((word, rest))
}

/// The codes, right or mistyped, if `text` is more than one and nothing else.
pub fn several_codes(text: &str, known: &[String]) -> Option<Vec<String>> {
    const MOST: usize = 50;
    let plain = plain(text).to_uppercase();
    let words =
        plain.split(|c: char| !c.is_alphanumeric() || "和与跟".contains(c)).filter(|word| !["", "AND"].contains(word));
    let mut codes: Vec<String> = Vec::new();
    for word in words.take(MOST + 1) {
        let code = leading_code(word, known).filter(|(_, rest)| rest.is_empty())?.0;
        codes.push(code);
    }
    Some(codes).filter(|codes| (2..=MOST).contains(&codes.len()))
}

fn offset(text: &str, characters: usize) -> usize {
    text.chars().take(characters).map(char::len_utf8).sum()
}

/// Letters and digits together, or the digits of a code in use, so that "ok then" and "no 5" stay notes.
pub fn may_be_a_code(word: &str, known: &[String]) -> bool {
    let is_mixed = word.contains(char::is_numeric) && word.contains(char::is_alphabetic);
    (3..=8).contains(&word.len()) && (is_mixed || known.iter().any(|code| code.ends_with(word)))
}
