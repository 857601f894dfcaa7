//! Promises in so many words. A learned model has odd blind spots, and these must never fall into one.

use std::sync::LazyLock;

use super::reading::{Clause, OWNER};
use crate::domain::lexicon::Cues;
use crate::domain::text::is_chinese;

pub fn promises(clause: &Clause) -> bool {
    static LISTS: LazyLock<[Cues; 2]> = LazyLock::new(|| {
        ["promises", "hedges"].map(|section| Cues::new(include_str!("../lexicon/outright.txt"), section))
    });
    let [promises, hedges] = &*LISTS;
    let without_the_name = clause.plain.replace(OWNER, "");
    let plain = clause.plain.replace(OWNER, if without_the_name.contains(is_chinese) { "他" } else { "he" });
    // 没问题 holds the word for asking, which is a hedge.
    promises.is_match(&plain) && !hedges.is_match(&plain.replace("没问题", ""))
}
