//! What each figure of a text is said of, so that the price of one thing does not pass for another's.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use jiff::civil::Date;

use super::quantities::values;
use super::reading::{Clause, WORDS, without_false_refusals};
use super::terms::{Known, Sort, Term, days_in_ranges, terms_in};
use crate::domain::lexicon::{any_of, each_of};
use crate::domain::pattern::{Pattern, pattern};

/// Each figure is compared with all that the owner wrote, so a draft with more statements is not looked up.
pub const MOST_STATEMENTS: usize = 64;
/// The first line of the section `topics`.
pub const OPENING_HOURS: Label = Label::Topic(0);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Label {
    /// A Chinese character, or the start of an English word.
    Word(String),
    /// Such as C1.
    Name(String),
    /// A line of the section `topics`, in either language.
    Topic(usize),
    Day(Date),
    Count(u64),
}

pub type Labels = HashSet<Label>;

/// A clause, or the part of one that goes with one of its amounts.
pub struct Statement<'a> {
    pub clause: &'a Clause,
    pub terms: Vec<Term>,
    pub labels: Labels,
    /// The words that name what it is about, whatever the size.
    pub thing: Labels,
    /// The words right after its first "not".
    pub denied: Labels,
    /// Its part of the clause.
    pub text: &'a str,
    /// Where its first "not" is.
    negation: Option<usize>,
}

pub static NEGATION: LazyLock<Pattern> = LazyLock::new(|| any_of(WORDS, "negations"));

/// The words that tell what `text` is about.
pub fn words(text: &str) -> impl Iterator<Item = Label> {
    static EMPTY: LazyLock<Pattern> = LazyLock::new(|| any_of(WORDS, "empty words"));
    static WORD: LazyLock<Pattern> = LazyLock::new(|| pattern(r"[a-z]+(?:-?[0-9][a-z0-9]*)?|\p{Han}"));
    let label = |word: &str| match word.contains(|c: char| c.is_ascii_digit()) {
        true => Label::Name(word.replace('-', "")),
        false if word.len() > 3 => Label::Word(word.trim_end_matches(['s', 'e']).chars().take(5).collect()),
        false => Label::Word(word.to_owned()),
    };
    Vec::from_iter(WORD.find_iter(&EMPTY.replace_all(text, " ")).map(|word| label(word.as_str()))).into_iter()
}

pub fn topics(labels: &Labels) -> impl Iterator<Item = &Label> {
    labels.iter().filter(|label| matches!(label, Label::Topic(_)))
}

pub fn names(labels: &Labels) -> impl Iterator<Item = &Label> {
    labels.iter().filter(|label| matches!(label, Label::Name(_)))
}

/// The clause with spaces for its figures, byte for byte.
pub fn without_figures(clause: &Clause) -> String {
    blanked(&clause.plain, &clause.terms)
}

fn blanked(plain: &str, terms: &[Term]) -> String {
    let mut bytes = plain.as_bytes().to_vec();
    for term in terms.iter().filter(|term| term.sort != Sort::Favour) {
        bytes[term.at.clone()].fill(b' ');
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Its terms, with a size or a pack as a count, and "Mondays" as a day.
fn figures(clause: &Clause, today: Date) -> Vec<Term> {
    static QUANTITIES: LazyLock<Pattern> = LazyLock::new(|| any_of(WORDS, "quantities"));
    static DAYS: LazyLock<Pattern> = LazyLock::new(|| pattern("(?:mon|tues|wednes|thurs|fri|satur|sun)days"));
    let counts = QUANTITIES.captures_iter(&clause.plain).filter_map(|groups| {
        let found = groups.iter().flatten().last()?;
        let count = match found.as_str() {
            "dozen" => 12.0,
            half if half.ends_with("dozen") => 6.0,
            number => *values(number).first()?,
        };
        Some((found.range(), format!("{count}个")))
    });
    let days = DAYS.find_iter(&clause.plain).map(|day| (day.range(), day.as_str().trim_end_matches('s').to_owned()));
    let mut terms = clause.terms.clone();
    for (at, spelt) in counts.chain(days).take(MOST_STATEMENTS) {
        terms.retain(|term| term.at.end <= at.start || at.end <= term.at.start);
        terms.extend(terms_in(&spelt, today).pop().map(|mut term| {
            term.at = at;
            term
        }));
    }
    terms.sort_by_key(|term| term.at.start);
    terms
}

/// One for each amount, as in "desk 100 chair 50" or "100 for the desk and 50 for the chair", or for each day's hour.
fn parts(terms: &[Term], text: &str) -> Vec<Range<usize>> {
    static AND: LazyLock<Pattern> = LazyLock::new(|| pattern(" (?:and|or|while|plus) |[和或而/]"));
    let amounts: Vec<&Range<usize>> = terms.iter().filter(|term| term.is_amount()).map(|term| &term.at).collect();
    let amount_leads = amounts.first().and_then(|at| text.get(..at.start)).is_some_and(|lead| words(lead).count() == 0);
    let cut = |pair: &[&Range<usize>]| {
        let between = text.get(pair[0].end..pair[1].start).unwrap_or_default();
        let usual = if amount_leads || between.starts_with(" for ") { pair[1].start } else { pair[0].end };
        AND.find(between).map_or(usual, |and| pair[0].end + and.start())
    };
    let mut cuts: Vec<usize> = amounts.windows(2).map(cut).collect();
    if cuts.is_empty() && terms.iter().filter(|term| term.sort == Sort::Day).count() > 1 {
        let first_hour = terms.iter().find(|term| term.sort == Sort::Clock).map_or(text.len(), |it| it.at.end);
        cuts.extend(AND.find_iter(text).map(|and| and.start()).filter(|at| *at >= first_hour));
    }
    let cuts = [&[0], &cuts[..], &[text.len()]].concat();
    cuts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

/// One that names nothing, or only a size, is about the same thing as the one before it.
pub fn statements<'a>(clauses: impl IntoIterator<Item = &'a Clause>, today: Date) -> Vec<Statement<'a>> {
    static TOPICS: LazyLock<Vec<Pattern>> = LazyLock::new(|| each_of(WORDS, "topics"));
    static NO_THING: LazyLock<Pattern> = LazyLock::new(|| any_of(WORDS, "no thing"));
    /// Keeps the work linear where very many in a row name nothing.
    const MOST_INHERITED: usize = 32;
    let mut all: Vec<Statement> = Vec::new();
    for clause in clauses {
        let figures = figures(clause, today);
        // 不过 is "but", and denies nothing.
        let text = blanked(&clause.plain, &figures).replace("不过", "      ");
        let mut rest = figures.iter().peekable();
        for part in parts(&figures, &text) {
            let (own, plain) = (text.get(part.clone()).unwrap_or_default(), clause.plain.get(part.clone()));
            let mut terms: Vec<Term> =
                std::iter::from_fn(|| rest.next_if(|term| term.at.start < part.end)).cloned().collect();
            terms.extend(days_in_ranges(plain.unwrap_or_default(), today));
            let mut labels: Labels = words(own).collect();
            labels
                .extend(terms.iter().filter_map(|term| term.day().map(Label::Day).or(term.count().map(Label::Count))));
            if let Some(last) = all.last().filter(|last| labels.is_empty() && last.labels.len() <= MOST_INHERITED) {
                labels.clone_from(&last.labels);
            }
            let mut thing: Labels = words(&NO_THING.replace_all(own, " ")).collect();
            if let Some(last) = all.last().filter(|last| thing.is_empty() && last.thing.len() <= MOST_INHERITED)
                && terms.iter().any(Term::is_amount)
            {
                thing.clone_from(&last.thing);
                labels.extend(thing.iter().cloned());
            }
            let found = TOPICS.iter().enumerate().filter(|(_, topic)| topic.is_match(plain.unwrap_or_default()));
            labels.extend(found.map(|(index, _)| Label::Topic(index)));
            let negation = NEGATION.find(&without_false_refusals(own)).map(|not| not.range());
            let denied = negation.iter().filter_map(|not| own.get(not.end..)).flat_map(words).take(2).collect();
            let (text, negation) = (plain.unwrap_or_default(), negation.map(|not| part.start + not.start));
            all.push(Statement { clause, terms, labels, thing, denied, text, negation });
        }
    }
    all
}

impl Statement<'_> {
    pub fn is_negative(&self) -> bool {
        self.negation.is_some()
    }

    /// "2999 不含安装" does not deny its price.
    fn denies(&self, term: &Term) -> bool {
        self.negation.is_some_and(|at| term.sort == Sort::Favour || at < term.at.start)
    }

    /// Whether this gives `term` as `theirs` does.
    pub fn gives(&self, term: &Term, theirs: &Statement) -> bool {
        // Of "9:00-20:00", the first is no closing time.
        let own = match (&Vec::from_iter(self.clocks())[..], theirs.end_of_a_range(term)) {
            (range @ [_, _], Some(end)) => vec![range[end]],
            _ => self.terms.iter().collect(),
        };
        own.into_iter().any(|own| Known::gives(own, term) && self.denies(own) == theirs.denies(term))
    }

    pub fn clocks(&self) -> impl Iterator<Item = &Term> {
        self.terms.iter().filter(|term| term.sort == Sort::Clock)
    }

    /// 0 if `term` is when something starts, and 1 if it is when it ends.
    fn end_of_a_range(&self, term: &Term) -> Option<usize> {
        static ENDS: LazyLock<[Pattern; 2]> = LazyLock::new(|| ["opens", "closes"].map(|name| any_of(WORDS, name)));
        let place = self.clocks().take(2).position(|own| own.at == term.at)?;
        match self.clocks().count() {
            1 => ENDS.iter().rposition(|words| words.is_match(self.text)),
            2 => Some(place),
            _ => None,
        }
    }

    pub fn has_one_like(&self, term: &Term) -> bool {
        self.terms.iter().any(|own| own.is_like(term))
    }

    /// Whether it has all of the `subject` that `other` has, and more.
    pub fn fits_better_than(&self, other: &Statement, subject: &Labels) -> bool {
        let has = |statement: &Statement, label| statement.labels.contains(label);
        other.labels.intersection(subject).all(|label| has(self, label))
            && self.labels.intersection(subject).any(|label| !has(other, label))
    }
}
