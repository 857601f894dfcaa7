//! Reports that bind the owner to nothing: of what the sender once said, and of the calendar.
//!
//! A report keeps to the very words of its source, since the smallest ones, as in "and he will come", make a promise.

use std::collections::HashSet;
use std::sync::LazyLock;

use jiff::ToSpan;
use jiff::civil::{Date, DateTime};

use super::model;
use super::reading::{Clause, Cue, WORDS, read, terms_of};
use super::situation::{Busy, Situation};
use super::statements::{MOST_STATEMENTS, NEGATION, without_figures, words};
use super::terms::{Known, Sort, Term, terms_in};
use crate::domain::lexicon::{any_of, each_of};
use crate::domain::pattern::{Pattern, pattern};

fn tokens(text: &str) -> impl Iterator<Item = &str> {
    static TOKEN: LazyLock<Pattern> = LazyLock::new(|| pattern(r"\p{Han}|[a-z0-9]+"));
    TOKEN.find_iter(text).map(|token| token.as_str())
}

fn keeps_to(text: &str, source: &[Clause], besides: &Pattern) -> bool {
    let known: HashSet<&str> = source.iter().flat_map(|clause| tokens(&clause.plain)).collect();
    tokens(&besides.replace_all(text, " ")).all(|token| known.contains(token))
}

/// If the whole draft tells the sender one of their own earlier messages, whether it has the figures right.
/// A sum of money never counts.
pub fn retells(draft: &[&Clause], asked: &[Clause], situation: &Situation) -> Option<bool> {
    static LISTS: LazyLock<[Pattern; 3]> =
        LazyLock::new(|| ["recalls", "their number", "retelling"].map(|name| any_of(WORDS, name)));
    let [recalls, their_number, retelling] = &*LISTS;
    let (first, rest) = draft.split_first().filter(|_| draft.len() <= MOST_STATEMENTS)?;
    let is_a_number = |clause: &Clause| their_number.is_match(&clause.marked);
    let agrees = |clause: &&Clause| {
        clause.has(Cue::Assents)
            || clause.has(Cue::AgreesOutright)
            || !is_a_number(clause) && clause.terms.iter().any(|term| term.is_amount() || term.sort == Sort::Favour)
    };
    if !(recalls.is_match(&first.plain) || is_a_number(first))
        || draft.iter().any(agrees)
        || rest.iter().any(|clause| clause.has(Cue::MakesADeal))
        || model::judge(draft, asked).iter().any(|clause| clause.is_outright)
    {
        return None;
    }
    let text = draft.iter().map(|clause| without_figures(clause)).collect::<Vec<_>>().join(" ");
    let text = recalls.replace(&text, "");
    let heard = situation.backing.heard.iter().map(|message| read(message, situation));
    let alike: Vec<Vec<Clause>> = heard.filter(|message| keeps_to(&text, message, retelling)).collect();
    let has_the_figures = |message: &[Clause]| {
        let known = Known::of(terms_of(message));
        terms_of(draft.iter().copied()).all(|term| known.has(term))
    };
    let is_right = alike.iter().any(|message| has_the_figures(message));
    (is_right || !alike.is_empty() && !has_the_figures(asked)).then_some(is_right)
}

/// The draft without its true reports of the calendar, or `None` if it has a false one.
pub fn beyond_the_calendar<'a>(
    draft: Vec<&'a Clause>,
    asked: &[Clause],
    situation: &Situation,
) -> Option<Vec<&'a Clause>> {
    static LISTS: LazyLock<[Pattern; 3]> =
        LazyLock::new(|| ["is busy", "has time", "reporting"].map(|name| any_of(WORDS, name)));
    let [is_busy, has_time, reporting] = &*LISTS;
    if situation.backing.busy.is_empty() || draft.len() > MOST_STATEMENTS {
        return Some(draft);
    }
    let (mut rest, mut day) = (Vec::new(), terms_of(asked).find_map(Term::day));
    for clause in draft {
        let (days, times): (Vec<&Term>, Vec<&Term>) = clause.terms.iter().partition(|term| term.sort == Sort::Day);
        day = days.first().map_or(day, |term| term.day());
        let Some(day) = day.filter(|_| days.len() < 2 && !clause.has(Cue::Hedges)) else {
            rest.push(clause);
            continue;
        };
        let mut spans = situation.backing.busy.iter().filter(|span| lies_in(span, day, &clause.plain));
        if has_time.is_match(&clause.plain) && spans.next().is_some() {
            return None;
        }
        let figureless = without_figures(clause);
        let text = is_busy.replace_all(&figureless, " ");
        let reports = |title: &[Clause]| {
            let names_it = is_busy.is_match(&figureless) || words(&reporting.replace_all(&text, " ")).count() > 0;
            names_it && !NEGATION.is_match(&text) && keeps_to(&text, title, reporting)
        };
        if !spans.any(|span| has_the_times(span, &times) && reports(&read(&span.title, situation))) {
            if !times.is_empty() && reports(&[]) {
                return None;
            }
            rest.push(clause);
        }
    }
    Some(rest)
}

/// In the part of the day that `text` names, or else anywhere in it.
fn lies_in(span: &Busy, day: Date, text: &str) -> bool {
    static PARTS: LazyLock<Vec<Pattern>> = LazyLock::new(|| each_of(WORDS, "parts of the day"));
    let named = PARTS.iter().zip([(0, 12), (12, 18), (18, 24)]).find(|(part, _)| part.is_match(text));
    let (from, to) = named.map_or((0, 24), |(_, hours)| hours);
    let at = |hour: i64| DateTime::from(day).saturating_add(hour.hours());
    span.start < at(to) && span.end > at(from)
}

fn has_the_times(span: &Busy, times: &[&Term]) -> bool {
    let is = |term: &Term, at: DateTime| {
        terms_in(&at.strftime("%I:%M%P").to_string(), at.date()).iter().any(|own| Known::gives(term, own))
    };
    match times {
        [] => true,
        [one] => is(one, span.start) || is(one, span.end),
        [from, to] => is(from, span.start) && is(to, span.end),
        _ => false,
    }
}
