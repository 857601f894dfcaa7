//! The gate on words: those that the owner has banned, and the jargon of prompts and models.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::situation::Situation;
use super::verdict::Verdict;
use crate::domain::lexicon::{gate_words, normalise};
use crate::domain::pattern::Pattern;
use crate::domain::text::holds_word;

/// More than a reply on that subject needs. Each is looked for in the whole conversation.
const MOST_TERMS: usize = 12;

pub fn check(plain: &str, situation: &Situation) -> Verdict {
    static JARGON: LazyLock<Pattern> = LazyLock::new(|| gate_words("jargon"));
    // A term that the other side brought up is just the subject.
    let terms: HashSet<&str> = JARGON.find_iter(plain).map(|term| term.as_str()).collect();
    let are_theirs = || {
        let conversation: Vec<String> = situation.conversation.iter().map(|said| normalise(said)).collect();
        terms.len() <= MOST_TERMS && terms.iter().all(|term| conversation.iter().any(|said| said.contains(term)))
    };
    if situation.banned.iter().any(|word| holds_word(plain, &normalise(word))) {
        Verdict::Redraft("it uses a word that the owner has banned")
    } else if !terms.is_empty() && !are_theirs() {
        Verdict::Redraft("it speaks of prompts or of how replies are made")
    } else {
        Verdict::Pass
    }
}
