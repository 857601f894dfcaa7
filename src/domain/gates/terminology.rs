//! The gate on words: those that the owner has banned, and the jargon of prompts and models.

use std::sync::LazyLock;

use regex::Regex;

use super::situation::Situation;
use super::verdict::Verdict;
use crate::domain::lexicon::{gate_words, normalise};
use crate::domain::text::holds_word;

pub fn check(plain: &str, situation: &Situation) -> Verdict {
    static JARGON: LazyLock<Regex> = LazyLock::new(|| gate_words("jargon"));
    // A term that the other side brought up is just the subject.
    let theirs = |term: &str| situation.conversation.iter().any(|said| normalise(said).contains(term));
    if situation.banned.iter().any(|word| holds_word(plain, &normalise(word))) {
        Verdict::Redraft("it uses a word that the owner has banned")
    } else if JARGON.find_iter(plain).any(|term| !theirs(term.as_str())) {
        Verdict::Redraft("it speaks of prompts or of how replies are made")
    } else {
        Verdict::Pass
    }
}
