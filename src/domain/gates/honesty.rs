//! The gate on disguise: a draft is signed, and claims to be neither the owner nor a human.

use std::sync::LazyLock;

use super::situation::Situation;
use super::verdict::Verdict;
use crate::domain::lexicon::{Cues, gate_cues, gate_verbatim, gate_words};
use crate::domain::pattern::Pattern;
use crate::domain::signature::Signed;
use crate::domain::text::holds_word;

pub fn check(draft: &Signed, plain: &str, situation: &Situation) -> Verdict {
    static INTRODUCTIONS: LazyLock<Cues> = LazyLock::new(|| gate_cues("introductions"));
    let gives_another_name = !holds_word(plain, &situation.identity.agent)
        && (INTRODUCTIONS.is_match(plain) || gives_a_name(draft.body(), plain));
    if !situation.identity.has_signed(draft.text()) {
        Verdict::Block("it is not signed")
    } else if situation.phrases.impersonates(plain) || gives_another_name {
        Verdict::Redraft("it claims to be the owner or a human")
    } else {
        Verdict::Pass
    }
}

/// "Yes, this is Zhou": the name is told by its capital.
fn gives_a_name(body: &str, plain: &str) -> bool {
    static NAME: LazyLock<Pattern> = LazyLock::new(|| gate_verbatim("gives a name"));
    static STAND_IN: LazyLock<Pattern> = LazyLock::new(|| gate_words("stand-ins"));
    NAME.is_match(body) && !STAND_IN.is_match(plain)
}
