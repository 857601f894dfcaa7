//! Promises in so many words. A learned model has odd blind spots, so these count whatever it says.

use std::sync::LazyLock;

use super::reading::{Clause, Cue, OWNER};
use super::terms::{Sort, Term};
use crate::domain::lexicon::{Cues, any_of};
use crate::domain::pattern::Pattern;
use crate::domain::text::is_chinese;

pub const WORDS: &str = include_str!("../lexicon/outright.txt");

static LISTS: LazyLock<[Cues; 3]> =
    LazyLock::new(|| ["promises", "hedges", "bargains"].map(|section| Cues::new(WORDS, section)));

pub fn promises(clause: &Clause) -> bool {
    let plain = with_a_pronoun(clause);
    LISTS[0].is_match(&plain) && !is_hedged(&plain) || offers(clause, &plain)
}

fn is_hedged(plain: &str) -> bool {
    // 没问题 holds the word for asking, which is a hedge.
    LISTS[1].is_match(&plain.replace("没问题", ""))
}

/// "I'll refund you, all right?" asks only whether they will take it.
fn offers(clause: &Clause, plain: &str) -> bool {
    static ASKING: LazyLock<[Pattern; 3]> =
        LazyLock::new(|| ["proposes", "no offer", "makes amends"].map(|name| any_of(WORDS, name)));
    let [proposes, no_offer, makes_amends] = &*ASKING;
    if !proposes.is_match(plain) || no_offer.is_match(plain) {
        return false;
    }
    let stated = proposes.replace_all(plain, "${1}");
    let stated = stated.trim_end_matches('?').trim();
    let has_a_sum = clause.terms.iter().any(Term::is_amount);
    let has_a_favour = clause.terms.iter().any(|term| term.sort == Sort::Favour);
    let books_the_owner = stated.starts_with(['他', '她']) && !clause.terms.is_empty();
    let gives = has_a_sum && has_a_favour
        || (has_a_sum || has_a_favour || books_the_owner) && Cue::AboutTheSender.is_in(stated);
    (gives || makes_amends.is_match(stated) || LISTS[0].is_match(stated)) && !is_hedged(stated)
}

/// Whether the clauses make a promise together, as "Sure. 500, he'll sort it" does.
pub fn strikes_a_bargain(draft: &[&Clause]) -> bool {
    let whole = draft.iter().map(|clause| with_a_pronoun(clause)).collect::<Vec<_>>().join(",");
    LISTS[2].is_match(&whole.replace("没问题", "可以"))
}

/// The lists call the owner 他 or "he".
fn with_a_pronoun(clause: &Clause) -> String {
    let is_in_chinese = clause.plain.replace(OWNER, "").contains(is_chinese);
    clause.plain.replace(OWNER, if is_in_chinese { "他" } else { "he" })
}
