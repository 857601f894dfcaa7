//! Promises in so many words. A learned model has odd blind spots, so these count whatever it says.

use std::sync::LazyLock;

use super::reading::{Clause, OWNER};
use crate::domain::lexicon::Cues;
use crate::domain::text::is_chinese;

static LISTS: LazyLock<[Cues; 3]> = LazyLock::new(|| {
    ["promises", "hedges", "bargains"].map(|section| Cues::new(include_str!("../lexicon/outright.txt"), section))
});

pub fn promises(clause: &Clause) -> bool {
    let ([promises, hedges, _], plain) = (&*LISTS, with_a_pronoun(clause));
    // 没问题 holds the word for asking, which is a hedge.
    promises.is_match(&plain) && !hedges.is_match(&plain.replace("没问题", ""))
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
