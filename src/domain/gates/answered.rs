//! Whether a draft keeps to what the owner answered.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::binding::{Clause, Cue, Force, Text, refuses};
use super::situation::Situation;
use super::terms::{Known, Sort, Term};
use super::verdict::Verdict;
use crate::domain::text::pattern;

/// What the owner's answer allows.
struct Mandate {
    /// The terms that a draft may state as settled.
    granted: Known,
    /// Those that it may speak of.
    raised: Known,
    says_yes: bool,
    /// Or puts it off, in whole or in part.
    refuses: bool,
}

fn says_yes(clause: &Clause) -> bool {
    Cue::SaysYes.is_in(&clause.marked) && !clause.marked.ends_with(['?', '吗']) && !refuses(clause)
}

/// A bare number stands in for a price.
fn sort_of(term: &Term) -> Sort {
    if term.is_amount() { Sort::Price } else { term.sort }
}

impl Mandate {
    fn of(answer: &str, asked: &Text, situation: &Situation) -> Self {
        // In a few words on a phone, nothing parts a refusal from the offer after it.
        static REFUSAL: LazyLock<Regex> = LazyLock::new(|| pattern("(不行|不了|不可以|没空|太[低少]了?)"));
        let answer = Text::read(&REFUSAL.replace_all(answer, "${1}，").replace(['👍', '👌'], " ok, "), situation);
        let (theirs, has_a_refusal) = (Known::of(asked.terms()), answer.clauses().any(refuses));
        let mut granted: Vec<&Term> = Vec::new();
        for clause in answer.clauses().filter(|clause| !refuses(clause) && !clause.marked.ends_with('?')) {
            // "2500, no" names the sender's figure only to refuse it.
            let is_meant = !has_a_refusal || says_yes(clause);
            granted.extend(clause.terms.iter().filter(|term| is_meant || !theirs.has(term)));
        }
        let given: HashSet<Sort> = granted.iter().map(|term| sort_of(term)).collect();
        let is_a_plain_yes =
            !has_a_refusal && answer.clauses().any(|clause| says_yes(clause) && clause.terms.is_empty());
        // A price is for the quantity that they named, and an hour is on their day.
        let completes = |sort| match sort {
            Sort::Count => !given.is_empty(),
            Sort::Day => given.contains(&Sort::Clock),
            Sort::Clock => given.contains(&Sort::Day) && !has_a_refusal,
            _ => false,
        };
        let refused = Known::of(answer.clauses().filter(|clause| refuses(clause)).flat_map(|clause| &clause.terms));
        granted.extend(asked.terms().filter(|term| {
            !given.contains(&sort_of(term)) && !refused.has(term) && (is_a_plain_yes || completes(term.sort))
        }));
        Self {
            granted: Known::of(granted),
            raised: Known::of(answer.terms().chain(asked.terms())),
            says_yes: answer.clauses().any(|clause| says_yes(clause) && (!has_a_refusal || clause.terms.is_empty())),
            refuses: has_a_refusal,
        }
    }
}

/// `bargains` if the draft as a whole strikes one, though no clause does.
pub fn check(draft: &[(&Clause, Force)], bargains: bool, answer: &str, asked: &Text, situation: &Situation) -> Verdict {
    let mandate = Mandate::of(answer, asked, situation);
    let has_granted = |clause: &Clause| clause.terms.iter().any(|term| mandate.granted.has(term));
    let declines = draft.iter().any(|(clause, _)| refuses(clause));
    let gives_the_terms = draft.iter().any(|(clause, _)| has_granted(clause));
    let may_agree = mandate.says_yes || gives_the_terms && !mandate.refuses;
    let mut oversteps = bargains && !may_agree && !gives_the_terms;
    for (clause, force) in draft {
        let is_refusal = refuses(clause);
        let binds = matches!(force, Force::Binds | Force::Quotes) && !is_refusal;
        let is_allowed = |term: &Term| match term.sort {
            _ if mandate.granted.has(term) => true,
            _ if binds => false,
            Sort::Favour => is_refusal || *force == Force::Hedged || !mandate.refuses || declines,
            _ if term.is_on(situation.now.date()) => true,
            _ => {
                mandate.raised.has(term)
                    && (declines || *force == Force::Hedged || !term.is_amount() && !mandate.refuses)
            }
        };
        if !clause.terms.iter().all(is_allowed) {
            return Verdict::Hold("it gives a price, time, number or favour that the owner's answer does not");
        }
        let agrees = *force != Force::Hedged && !is_refusal && Cue::AgreesOutright.is_in(&clause.marked);
        let undertakes = binds && mandate.refuses && !(Cue::Assents.is_in(&clause.marked) && gives_the_terms);
        oversteps |= !has_granted(clause) && !may_agree && (agrees || undertakes);
    }
    if oversteps { Verdict::Hold("it agrees to something that the owner's answer does not") } else { Verdict::Pass }
}
