//! The digits of a text however they are spelt, in the groups that they were written in.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use super::lexicon::number_words;
use super::pattern::{Pattern, pattern};
use super::spelling::{NEXT_MESSAGE, Plain};
use super::text::is_emoji;

/// What parts a group from the one before it, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Joint {
    /// Nothing that shows, though a number may end here.
    Glued,
    /// Spaces, dashes, dots and brackets.
    Tight,
    /// What also parts the items of a list.
    Loose,
    /// The end of a message, and a few words at most.
    Split,
    Apart,
}

/// The kind of word that follows a quantity.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Money,
    Measure,
    Small,
}

#[derive(Debug, Clone)]
pub struct Group {
    /// In the plain text.
    pub at: Range<usize>,
    /// Among all the text's digits.
    pub digits: Range<usize>,
    pub joint: Joint,
    /// One digit, written as a word.
    pub spoken: bool,
    pub unit: Option<Unit>,
}

impl Group {
    /// Whether the word after it makes it a price, a time or another quantity.
    pub fn is_quantity(&self) -> bool {
        self.unit.is_some_and(|unit| match unit {
            Unit::Money => true,
            Unit::Measure => self.digits.len() <= 5,
            Unit::Small => self.digits.len() <= 2,
        })
    }

    /// Takes off the first `length` digits, which are no words, as a group of their own.
    pub fn take_first(&mut self, length: usize) -> Self {
        let (at, digits) = (self.at.start..self.at.start + length, self.digits.start..self.digits.start + length);
        (self.at.start, self.digits.start) = (at.end, digits.end);
        Self { at, digits, joint: std::mem::replace(&mut self.joint, Joint::Glued), spoken: false, unit: None }
    }
}

/// Dates and times of day are left out.
#[derive(Debug)]
pub struct Figures {
    pub plain: Plain,
    pub digits: String,
    pub groups: Vec<Group>,
}

impl Figures {
    pub fn of(written: &str) -> Self {
        let plain = Plain::of(written);
        let (mut digits, mut groups) = (String::new(), Vec::<Group>::new());
        let spellings = spellings(&plain);
        for (index, (at, word)) in spellings.iter().enumerate() {
            if word.is_some() && !is_meant_as_digit(&plain, &spellings, index) {
                continue;
            }
            let start = digits.len();
            match word {
                Some(digit) => digits.push(*digit),
                None => digits.push_str(plain.part(at.clone())),
            }
            groups.push(Group {
                at: at.clone(),
                digits: start..digits.len(),
                joint: groups.last().map_or(Joint::Apart, |last| joint(plain.part(last.at.end..at.start))),
                spoken: word.is_some(),
                unit: unit(plain.after(at.end)),
            });
        }
        Self { plain, digits, groups }
    }

    /// The digits of groups that follow one another.
    pub fn digits_of(&self, groups: &[Group]) -> &str {
        let ends = groups.first().zip(groups.last());
        ends.and_then(|(first, last)| self.digits.get(first.digits.start..last.digits.end)).unwrap_or_default()
    }
}

/// Where digits are written, with the digit if it is a word.
type Spelling = (Range<usize>, Option<char>);

fn spellings(plain: &Plain) -> Vec<Spelling> {
    const CHINESE: [&str; 10] =
        ["零〇洞", "一幺壹", "二两兩贰貳", "三叁參", "四肆", "五伍", "六陆陸", "七柒", "八捌", "九玖"];
    const ENGLISH: [&str; 11] = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "oh"];
    static VALUES: LazyLock<HashMap<String, char>> = LazyLock::new(|| {
        let chinese =
            CHINESE.iter().zip('0'..).flat_map(|(words, digit)| words.chars().map(move |word| (word.into(), digit)));
        chinese.chain(ENGLISH.map(String::from).into_iter().zip(('0'..='9').cycle())).collect()
    });
    static DIGITS: LazyLock<Pattern> =
        LazyLock::new(|| pattern(&format!(r"[0-9]+|[{}]|(?i-u:\b(?:{})\b)", CHINESE.concat(), ENGLISH.join("|"))));
    let (mut found, mut date_end) = (Vec::new(), 0);
    for digits in DIGITS.find_iter(plain.text()) {
        if !digits.as_str().starts_with(|c: char| c.is_ascii_digit()) {
            found.push((digits.range(), VALUES.get(&digits.as_str().to_ascii_lowercase()).copied()));
        } else if digits.start() >= date_end {
            date_end = digits.start() + date_length(plain.after(digits.start()));
            // A change of width or an invisible character may end a number, as after the ① of a list.
            let width = |at: usize| plain.origin(at..at + 1).len();
            let mut start = digits.start();
            for end in (start + 1..=digits.end()).filter(|_| date_end == digits.start()) {
                if end == digits.end() || width(end) != width(end - 1) {
                    found.push((std::mem::replace(&mut start, end)..end, None));
                }
            }
        }
    }
    found
}

/// The length of the date or time of day that `text` starts with, or 0.
fn date_length(text: &str) -> usize {
    static DATE: LazyLock<Pattern> = LazyLock::new(|| {
        let (year, month, day) = ("(?:19|20)[0-9]{2}", "(?:1[0-2]|0?[1-9])", "(?:3[01]|[12][0-9]|0?[1-9])");
        let clock = "(?:2[0-4]|[01]?[0-9])(?::[0-5][0-9]){1,2}";
        pattern(&format!("^(?:{year}[-/.]{month}[-/.]{day}|{day}[-/.]{day}[-/.]{year}|{clock})"))
    });
    let is_whole = |end: &usize| !text.as_bytes().get(*end).is_some_and(u8::is_ascii_digit);
    DATE.find(text).map(|date| date.end()).filter(is_whole).unwrap_or(0)
}

/// By itself, 一 is mostly part of a word, and between groups of digits it is typed for a dash.
fn is_meant_as_digit(plain: &Plain, spellings: &[Spelling], index: usize) -> bool {
    let at = &spellings[index].0;
    let is_near = |gap: Range<usize>| joint(plain.part(gap)) <= Joint::Loose;
    let before = spellings[..index].last().filter(|(before, _)| is_near(before.end..at.start));
    let after = spellings.get(index + 1).filter(|(after, _)| is_near(at.end..after.start));
    match (before, after, plain.part(at.clone())) {
        (Some((_, Some(_))), ..) | (_, Some((_, Some(_))), _) | (.., "幺") => true,
        (Some((before, _)), Some((after, _)), word) => {
            word != "一" || before.len() < 3 || ![4, 8].contains(&after.len())
        }
        _ => false,
    }
}

fn joint(gap: &str) -> Joint {
    let is_tight = |c: char| " -.()·•・_一".contains(c);
    let is_loose = |c: char| is_tight(c) || "\n,、/|~。;[]【】".contains(c) || is_emoji(c);
    match gap.chars().take(41).count() {
        0 => Joint::Glued,
        ..=4 if gap.chars().all(is_tight) => Joint::Tight,
        ..=4 if gap.chars().all(is_loose) => Joint::Loose,
        ..=40 if gap.contains(NEXT_MESSAGE) => Joint::Split,
        _ => Joint::Apart,
    }
}

fn unit(after: &str) -> Option<Unit> {
    static UNITS: LazyLock<[(Unit, Pattern); 3]> = LazyLock::new(|| {
        [(Unit::Money, "money"), (Unit::Measure, "measures"), (Unit::Small, "small units")].map(|(unit, section)| {
            (unit, pattern(&format!(r"(?i)^(?:\.[0-9]{{1,2}})? ?(?:{})", number_words(section))))
        })
    });
    UNITS.iter().find(|(_, words)| words.is_match(after)).map(|(unit, _)| *unit)
}

/// What the words before a number say that it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Label {
    Phone,
    Card,
    Id,
    Order,
}

impl Label {
    /// The nearest one in `words`.
    pub fn last_in(words: &str) -> Option<Self> {
        static LABELS: LazyLock<[(Label, Pattern); 4]> = LazyLock::new(|| {
            // Of two that end together, as in "order number", the later in this list counts.
            [(Label::Phone, "phone"), (Label::Card, "card"), (Label::Id, "id"), (Label::Order, "order")]
                .map(|(label, section)| (label, pattern(&format!("(?i){}", number_words(section)))))
        });
        let ends = LABELS.iter().filter_map(|(label, list)| Some((*label, list.find_iter(words).last()?.end())));
        ends.max_by_key(|(_, end)| *end).map(|(label, _)| label)
    }
}

/// Whether `words` end by naming the number after them as an order's, a price, a room's or the like.
pub fn name_something_ordinary(words: &str) -> bool {
    static NAMED: LazyLock<Pattern> = LazyLock::new(|| {
        let [order, other, linking] = ["order", "other things", "linking"].map(number_words);
        pattern(&format!("(?i)(?:{order}|{other})(?:{linking})*(?:[a-z]{{1,3}}-?)?$"))
    });
    NAMED.is_match(words)
}
