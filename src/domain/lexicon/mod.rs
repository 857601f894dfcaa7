//! Compiles the word lists beside this file, and puts a text in the form that they are written for.

mod cue;

use std::sync::LazyLock;

use regex::Captures;
use unicode_normalization::UnicodeNormalization;

use super::pattern::{Pattern, pattern};
use super::text::{flat, is_emoji, is_invisible};
use cue::Cue;

const GATES: &str = include_str!("gates.txt");
const INTENT: &str = include_str!("intent.txt");
const NUMBERS: &str = include_str!("numbers.txt");

/// Lower case, half-width, single spaces, and no emoji.
pub fn normalise(text: &str) -> String {
    static EMOJI_CODE: LazyLock<Pattern> = LazyLock::new(|| pattern(r"\[\p{Han}{1,4}\]"));
    let plain: String = text
        .nfkc()
        .filter(|c| !is_invisible(*c))
        .map(|c| {
            if is_emoji(c) {
                ' '
            } else if c == '’' {
                '\''
            } else {
                c
            }
        })
        .collect();
    flat(&EMOJI_CODE.replace_all(&plain, " ")).to_lowercase()
}

/// Compiles a section of a word list: an alternative a line, with `#` for comments.
/// `<` and `>` mark the ends of an English word, which Chinese characters count as too. A word in
/// capitals stands for the lines of that name in the section `families`.
pub fn any_of(source: &str, section: &str) -> Pattern {
    compile(source, &lines(source, section).collect::<Vec<_>>().join("|"))
}

/// A section in which each line is a list of its own.
pub fn each_of(source: &str, section: &str) -> Vec<Pattern> {
    lines(source, section).map(|line| compile(source, line)).collect()
}

fn lines<'a>(source: &'a str, section: &str) -> impl Iterator<Item = &'a str> {
    let Some((_, rest)) = source.split_once(&format!("[[{section}]]")) else {
        unreachable!("the lexicon has no section {section}")
    };
    let lines = rest.lines().map(str::trim).take_while(|line| !line.starts_with("[["));
    lines.filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn compile(source: &str, alternatives: &str) -> Pattern {
    pattern(&spell_out(source, alternatives))
}

fn spell_out(source: &str, alternatives: &str) -> String {
    expand(source, alternatives).replace(['<', '>'], r"(?-u:\b)")
}

fn expand(source: &str, text: &str) -> String {
    static FAMILY: LazyLock<Pattern> = LazyLock::new(|| pattern("[A-Z]{3,}"));
    let members = |name: &Captures| {
        let prefix = format!("{} = ", &name[0]);
        let members: Vec<&str> = lines(source, "families").filter_map(|line| line.strip_prefix(&prefix)).collect();
        assert!(!members.is_empty(), "the lexicon has no family {}", &name[0]);
        format!("(?:{})", expand(source, &members.join("|")))
    };
    FAMILY.replace_all(text, members).into_owned()
}

/// A word list in which a line may join patterns with ` && `. Such a line fits if each of them is
/// found somewhere in the text, and none that starts with `!`.
#[derive(Debug)]
pub struct Cues(Vec<Vec<(Cue, bool)>>);

impl Cues {
    pub fn new(source: &str, section: &str) -> Self {
        let (joined, single): (Vec<_>, Vec<_>) = lines(source, section).partition(|line| line.contains(" && "));
        let compile = |cue: &str| Cue::new(&spell_out(source, cue));
        let cue = |cue: &str| (compile(cue.strip_prefix('!').unwrap_or(cue)), !cue.starts_with('!'));
        let single = (!single.is_empty()).then(|| vec![(compile(&single.join("|")), true)]);
        Self(single.into_iter().chain(joined.iter().map(|line| line.split(" && ").map(cue).collect())).collect())
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.0.iter().any(|line| line.iter().all(|(cue, wanted)| cue.is_in(text) == *wanted))
    }
}

pub fn intent_words(section: &str) -> Pattern {
    any_of(INTENT, section)
}

pub fn intent_cues(section: &str) -> Cues {
    Cues::new(INTENT, section)
}

/// As the source of a pattern, to be made part of a larger one.
pub fn number_words(section: &str) -> String {
    lines(NUMBERS, section).collect::<Vec<_>>().join("|").replace(['<', '>'], r"(?-u:\b)")
}

pub fn gate_words(section: &str) -> Pattern {
    any_of(GATES, section)
}

/// Whether a normalised text holds a key or password.
pub fn holds_a_secret(plain: &str) -> bool {
    static SECRET: LazyLock<Pattern> = LazyLock::new(|| gate_words("secrets"));
    SECRET.is_match(plain)
}

pub fn gate_cues(section: &str) -> Cues {
    Cues::new(GATES, section)
}

/// A section of plain regular expressions, in which nothing stands for anything else.
pub fn gate_verbatim(section: &str) -> Pattern {
    pattern(&lines(GATES, section).collect::<Vec<_>>().join("|"))
}

/// The gates' word lists, with a pattern for the owner's name filled in.
pub fn gates_about(owner: &str) -> String {
    GATES.replace("OWNER", owner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joined_cues_need_every_part_and_no_excluded_one() {
        let cues = Cues::new("[[families]]\nPET = <cat>\nPET = 狗\n[[lost]]\n走丢\nPET && <gone> && !<lol>", "lost");
        assert!(["走丢了", "the cat is gone", "gone, 狗"].iter().all(|text| cues.is_match(text)));
        assert!(!["the cat", "the catalog is gone", "the cat is gone lol"].iter().any(|text| cues.is_match(text)));
    }
}
