//! Whoever asks what something costs takes the answer for the owner's price, though it may read like a public fact.

use std::ops::Range;
use std::sync::LazyLock;

use super::outright::WORDS;
use super::quoted;
use super::reading::{Clause, GUESSES, terms_of};
use super::situation::Situation;
use super::terms::Term;
use crate::domain::lexicon::any_of;
use crate::domain::pattern::Pattern;

pub fn is_named(draft: &[&Clause], asked: &[Clause], situation: &Situation) -> bool {
    static LISTS: LazyLock<[Pattern; 3]> =
        LazyLock::new(|| ["asks a price", "asks the seller", "each"].map(|name| any_of(WORDS, name)));
    let [asks_a_price, asks_the_seller, each] = &*LISTS;
    let is_asked = |words: &Pattern| asked.iter().any(|clause| words.is_match(&clause.plain));
    // With an amount of their own, they may only want a sum done.
    if !is_asked(asks_a_price) || terms_of(asked).any(Term::is_amount) {
        return false;
    }
    let states_one = |clause: &&Clause| {
        (clause.terms.iter().any(Term::is_amount) || each.is_match(&clause.plain)) && clause.states_or_guesses()
    };
    let prices: Vec<&Clause> = draft.iter().copied().filter(states_one).collect();
    // From someone who sells, even a guess is a quote.
    let sells = || is_asked(asks_the_seller) || quoted::has_prices(situation);
    !prices.is_empty() && (!prices.into_iter().all(is_a_guess) || sells())
}

/// In "$45 and ready in about an hour", only the hour is guessed.
fn is_a_guess(clause: &Clause) -> bool {
    static ESTIMATES: LazyLock<Pattern> = LazyLock::new(|| any_of(WORDS, "estimates"));
    let gap =
        |one: &Range<usize>, other: Range<usize>| one.start.max(other.start).saturating_sub(one.end.min(other.end));
    [&ESTIMATES, &GUESSES]
        .into_iter()
        .filter_map(|words| words.find(&clause.plain))
        .any(|word| clause.terms.iter().min_by_key(|term| gap(&term.at, word.range())).is_none_or(Term::is_amount))
}
