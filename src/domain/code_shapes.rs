//! What could be a verification code, in any spelling.

use std::ops::Range;
use std::sync::LazyLock;

use super::figures::{Figures, Group, Joint, name_something_ordinary};
use super::lexicon::number_words;
use super::pattern::{Pattern, pattern};
use super::private;
use super::shapes::{is_year, starts_with_date};

/// Half of a code, which the next message may finish.
const FEWEST_DIGITS: usize = 3;
const MOST_DIGITS: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    /// The words beside it make it a price, an order's number or the like.
    Explained,
    /// More often a round sum, a year, a day, a flight or a product.
    Faint,
    Strong,
}

#[derive(Debug, Clone)]
pub struct Candidate {
    /// In the text as it was written.
    pub at: Range<usize>,
    /// Its digits and lower-case letters, which are equal for two spellings.
    pub value: String,
    pub likeness: Likeness,
}

/// In order. Phone, ID and card numbers and e-mail addresses are none.
pub fn candidates(text: &str) -> Vec<Candidate> {
    let figures = Figures::of(text);
    let mut search = Search { taken: vec![false; figures.plain.text().len()], found: Vec::new(), figures: &figures };
    for private in private::find(&figures, &|_| None) {
        if private.groups.is_empty() || figures.digits_of(&private.groups).len() > MOST_DIGITS {
            search.taken[private.at].fill(true);
        }
    }
    search.take_mixed_words();
    search.take_digits();
    search.take_letters();
    search.found.sort_by_key(|code| code.at.start);
    search.found
}

struct Search<'a> {
    figures: &'a Figures,
    /// For each byte of the plain text.
    taken: Vec<bool>,
    found: Vec<Candidate>,
}

impl Search<'_> {
    fn take(&mut self, at: Range<usize>, value: &str, likeness: Likeness) {
        static NAME: LazyLock<Pattern> =
            LazyLock::new(|| pattern(&format!("(?i)(?:{})(?:{})*$", number_words("code"), number_words("linking"))));
        if self.taken[at.clone()].contains(&true) {
            return;
        }
        let plain = &self.figures.plain;
        let words = plain.words_before(at.start);
        let is_named = NAME.is_match(words);
        let likeness = match likeness {
            _ if name_something_ordinary(if is_named { words.trim_end_matches(['#', ' ']) } else { words }) => {
                Likeness::Explained
            }
            Likeness::Explained if is_named => Likeness::Faint,
            other => other,
        };
        let value = value.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
        self.found.push(Candidate { at: plain.origin(at.clone()), value, likeness });
        self.taken[at].fill(true);
    }

    /// Letters and digits together: `a7k2m9`, `A7K-2M9`, `a 7 k 2 m 9`.
    fn take_mixed_words(&mut self) {
        static WORD: LazyLock<Pattern> = LazyLock::new(|| pattern("[A-Za-z0-9]+"));
        static FAMILIAR: LazyLock<Pattern> =
            LazyLock::new(|| pattern("^(?:[A-Z]{1,2}[0-9]{2,4}|[A-Za-z]{3,}[0-9]{1,2})$"));
        let Figures { plain, groups, .. } = self.figures;
        // The 10 of `10min`.
        let is_quantity = |at: &Range<usize>| {
            let group = groups.binary_search_by_key(&at.start, |group| group.at.start).ok().map(|index| &groups[index]);
            group.is_some_and(|group| group.unit.is_some()) && changes(plain.part(at.clone())) == 1
        };
        let words: Vec<Range<usize>> = WORD.find_iter(plain.text()).map(|word| word.range()).collect();
        let is_piece = |at: &Range<usize>| at.len() <= 4 && changes(plain.part(at.clone())) > 0 && !is_quantity(at);
        let go_together = |one: &Range<usize>, next: &Range<usize>| {
            let gap = plain.part(one.end..next.start);
            let is_capitals = |at: &Range<usize>| !plain.part(at.clone()).contains(char::is_lowercase);
            let is_hyphenated =
                gap == "-" && (is_piece(one) || is_piece(next)) && is_capitals(one) && is_capitals(next);
            [" ", "-"].contains(&gap)
                && one.len() == next.len()
                && (one.len() == 1 || is_piece(one) && is_piece(next) || is_hyphenated)
        };
        for pieces in words.chunk_by(go_together) {
            let word: String = pieces.iter().map(|at| plain.part(at.clone())).collect();
            let at = pieces[0].start..pieces[pieces.len() - 1].end;
            let longest = if changes(&word) >= 3 { 10 } else { MOST_DIGITS };
            if changes(&word) > 0 && (4..=longest).contains(&word.len()) && !is_quantity(&at) {
                self.take(at, &word, if FAMILIAR.is_match(&word) { Likeness::Faint } else { Likeness::Strong });
            } else if pieces.len() > 1 {
                let whole = pieces.iter().filter(|at| at.len() == 4 && is_piece(at));
                whole.for_each(|at| self.take(at.clone(), plain.part(at.clone()), Likeness::Faint));
            }
        }
    }

    fn take_digits(&mut self) {
        let figures = self.figures;
        let as_shown = figures.groups.chunk_by(|one, next| next.joint == Joint::Glued && one.spoken == next.spoken);
        let blocks = as_shown.map(|glued| {
            let (first, last) = (&glued[0], &glued[glued.len() - 1]);
            let (at, digits) = (first.at.start..last.at.end, first.digits.start..last.digits.end);
            Group { at, digits, unit: last.unit, ..first.clone() }
        });
        let blocks: Vec<Group> =
            blocks.filter(|block| block.digits.len() <= MOST_DIGITS && !self.taken[block.at.start]).collect();
        for code in blocks.chunk_by(|one, next| go_together(figures, one, next)) {
            let digits = figures.digits_of(code);
            if digits.len() >= FEWEST_DIGITS {
                self.take(code[0].at.start..code[code.len() - 1].at.end, digits, likeness(figures, code));
            }
        }
    }

    /// A code with no digit in it is known only right after its name.
    fn take_letters(&mut self) {
        static NAMED: LazyLock<Pattern> = LazyLock::new(|| {
            pattern(
                r"[证證验驗][码碼][是为: ]{0,3}([A-Za-z]{4,8})(?-u:\b)|(?i:code|otp)(?: is|:|是) ?([A-Z]{4,8})(?-u:\b)",
            )
        });
        let figures = self.figures;
        for code in NAMED.captures_iter(figures.plain.text()).filter_map(|parts| parts.get(1).or(parts.get(2))) {
            self.take(code.range(), code.as_str(), Likeness::Faint);
        }
    }
}

/// How often a word goes from letters to digits or back.
fn changes(word: &str) -> usize {
    word.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count()
}

fn go_together(figures: &Figures, one: &Group, next: &Group) -> bool {
    let (sizes, gap) = ([one.digits.len(), next.digits.len()], figures.plain.part(one.at.end..next.at.start));
    let longest = if one.spoken == next.spoken { 4 } else { 3 };
    one.digits.end == next.digits.start
        && sizes.iter().all(|size| *size <= longest)
        && (!next.is_quantity() || [".", "-", ",", "~"].contains(&gap))
        && match next.joint {
            Joint::Glued | Joint::Tight => true,
            Joint::Loose => sizes[0] == sizes[1] && sizes[0] <= 3,
            Joint::Split | Joint::Apart => false,
        }
}

fn likeness(figures: &Figures, code: &[Group]) -> Likeness {
    static DAY_OR_DECIMAL: LazyLock<Pattern> =
        LazyLock::new(|| pattern(r"^(?:(?:1[0-2]|0?[1-9])[-/][0-3]?[0-9]|[0-9]+\.[0-9]{1,2}|[0-9]+00?[-~][0-9]+00?)$"));
    let (first, last, digits) = (&code[0], &code[code.len() - 1], figures.digits_of(code));
    let is_round = digits.ends_with("000") || digits.len() == 4 && digits.ends_with("00");
    // The 1001 of `T-1001`.
    let is_suffix = digits.len() <= 5 && figures.plain.part(0..first.at.start).ends_with('-');
    let is_date = is_year(digits) || starts_with_date(digits);
    let is_familiar =
        is_round || is_suffix || is_date || DAY_OR_DECIMAL.is_match(figures.plain.part(first.at.start..last.at.end));
    match digits.len() {
        _ if last.is_quantity() => Likeness::Explained,
        4..=MOST_DIGITS if !is_familiar => Likeness::Strong,
        _ => Likeness::Faint,
    }
}
