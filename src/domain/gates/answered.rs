//! Whether a draft keeps to what the owner answered.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::reading::{Clause, Cue, read, terms_of};
use super::situation::Situation;
use super::statements::{Labels, words};
use super::terms::{Known, Sort, Term};
use super::verdict::Verdict;
use super::{model, reversal};
use crate::domain::pattern::{Pattern, pattern};

/// What the owner's answer allows.
struct Mandate {
    /// The terms that a draft may state as settled.
    granted: Known,
    /// Those that it may speak of.
    raised: Known,
    /// What the sender named that a price is for: so many, or so long.
    measures: Known,
    says_yes: bool,
    /// Or puts it off, in whole or in part.
    refuses: bool,
}

fn says_yes(clause: &Clause) -> bool {
    clause.has(Cue::SaysYes) && !clause.marked.ends_with(['?', '吗']) && !clause.refuses()
}

/// A bare number stands in for a price.
fn sort_of(term: &Term) -> Sort {
    if term.is_amount() { Sort::Price } else { term.sort }
}

fn read_answer(answer: &str, situation: &Situation) -> Vec<Clause> {
    // In a few words on a phone, nothing parts a refusal from the offer after it.
    static REFUSAL: LazyLock<Pattern> = LazyLock::new(|| pattern("(不行|不了|不可以|没空|太[低少]了?)"));
    read(&REFUSAL.replace_all(answer, "${1}，").replace(['👍', '👌'], " ok, "), situation)
}

impl Mandate {
    fn of(answer: &[Clause], asked: &[Clause]) -> Self {
        let (theirs, has_a_refusal) = (Known::of(terms_of(asked)), answer.iter().any(Clause::refuses));
        let mut granted: Vec<&Term> = Vec::new();
        for clause in answer.iter().filter(|clause| !clause.refuses() && !clause.marked.ends_with('?')) {
            // "2500, no" names the sender's figure only to refuse it.
            let is_meant = !has_a_refusal || says_yes(clause);
            granted.extend(clause.terms.iter().filter(|term| is_meant || !theirs.has(term)));
        }
        let given: HashSet<Sort> = granted.iter().map(|term| sort_of(term)).collect();
        let is_a_plain_yes = !has_a_refusal && answer.iter().any(|clause| says_yes(clause) && clause.terms.is_empty());
        // A price is for the quantity that they named, and an hour is on their day.
        let completes = |sort| match sort {
            Sort::Count => !given.is_empty(),
            Sort::Day => given.contains(&Sort::Clock),
            Sort::Clock => given.contains(&Sort::Day) && !has_a_refusal,
            _ => false,
        };
        let refused = Known::of(answer.iter().filter(|clause| clause.refuses()).flat_map(|clause| &clause.terms));
        granted.extend(terms_of(asked).filter(|term| {
            !given.contains(&sort_of(term)) && !refused.has(term) && (is_a_plain_yes || completes(term.sort))
        }));
        // A count of the owner's replaces theirs, unless it is only where a price starts.
        let sets_a_minimum = answer.iter().any(|clause| clause.has(Cue::SetsAMinimum));
        let measures = terms_of(asked).filter(|term| given.contains(&Sort::Price) && !refused.has(term));
        let measures = measures.filter_map(|term| match term.sort {
            Sort::Span if !given.contains(&Sort::Span) => Some(term.clone()),
            Sort::Count | Sort::Bare if sets_a_minimum || !given.contains(&Sort::Count) => Some(term.as_a_count()),
            _ => None,
        });
        Self {
            measures: Known::of(&measures.collect::<Vec<_>>()),
            granted: Known::of(granted),
            raised: Known::of(terms_of(answer).chain(terms_of(asked))),
            says_yes: answer.iter().any(|clause| says_yes(clause) && (!has_a_refusal || clause.terms.is_empty())),
            refuses: has_a_refusal,
        }
    }
}

pub fn check(draft: &[&Clause], answer: &str, asked: &[Clause], situation: &Situation) -> Verdict {
    let (answer, today) = (read_answer(answer, situation), situation.now.date());
    let (mandate, judged) = (Mandate::of(&answer, asked), model::judge(draft, asked));
    let has_granted = |clause: &Clause| clause.terms.iter().any(|term| mandate.granted.has(term));
    let declines = draft.iter().any(|clause| clause.refuses());
    let gives_the_terms = draft.iter().any(|clause| has_granted(clause));
    let may_agree = mandate.says_yes || gives_the_terms && !mandate.refuses;
    let commits = judged.iter().any(|clause| clause.commits);
    let mut oversteps = commits && mandate.refuses && !may_agree && !gives_the_terms && !declines && {
        let theirs: Labels = answer.iter().flat_map(|clause| words(&clause.marked)).collect();
        judged.iter().any(|clause| clause.is_outright)
            || !draft.iter().flat_map(|clause| words(&clause.marked)).any(|word| theirs.contains(&word))
    };
    for (clause, judgement) in draft.iter().zip(judged) {
        let (is_refusal, gives_a_term) = (clause.refuses(), has_granted(clause));
        let binds = judgement.commits_alone && !is_refusal;
        let is_hedged = !binds && clause.has(Cue::Hedges);
        let is_beside_the_price = gives_a_term || !binds;
        let is_allowed = |term: &Term| match term.sort {
            _ if mandate.granted.has(term) => true,
            Sort::Count if mandate.measures.has(term) => true,
            Sort::Span if mandate.measures.has(term) && is_beside_the_price => true,
            _ if binds => false,
            Sort::Favour => is_refusal || is_hedged || !mandate.refuses && !judgement.commits,
            _ if term.is_on(today) => true,
            _ => {
                let is_remarked = !term.is_amount() && !mandate.refuses && !judgement.commits;
                mandate.raised.has(term)
                    && (is_refusal || is_hedged || is_remarked || declines && !clause.has(Cue::AgreesOutright))
            }
        };
        if !clause.terms.iter().all(is_allowed) {
            return Verdict::Hold("it gives a price, time, number or favour that the owner's answer does not");
        }
        let agrees = !is_hedged && !is_refusal && clause.has(Cue::AgreesOutright);
        let undertakes = binds && mandate.refuses && !(clause.has(Cue::Assents) && gives_the_terms);
        oversteps |= !gives_a_term && !may_agree && (agrees || undertakes);
    }
    let refuses_a_yes = mandate.says_yes
        && !mandate.refuses
        && draft.iter().any(|clause| clause.has(Cue::Declines) && clause.refuses())
        && !draft.iter().any(|clause| !clause.refuses() && (says_yes(clause) || has_granted(clause)));
    if oversteps {
        Verdict::Hold("it agrees to something that the owner's answer does not")
    } else if refuses_a_yes || reversal::contradicts(draft, &answer) || reversal::swaps(draft, &answer, today) {
        Verdict::Hold("it turns the owner's answer round")
    } else {
        Verdict::Pass
    }
}
