//! The gate on secrets, and on private numbers from outside the conversation.

use std::sync::LazyLock;

use regex::Regex;

use super::situation::Situation;
use super::verdict::Verdict;
use crate::domain::lexicon::gate_words;
use crate::domain::redact;
use crate::domain::text::letters;

pub fn check(body: &str, plain: &str, situation: &Situation) -> Verdict {
    static SECRET: LazyLock<Regex> = LazyLock::new(|| gate_words("secrets"));
    let known = |value: String, kind| {
        let holds = |said: &String| {
            if kind == redact::Private::Email {
                said.to_lowercase().contains(&value)
            } else {
                letters(said).to_lowercase().contains(&value)
            }
        };
        situation.conversation.iter().any(holds)
    };
    let foreign = |(range, kind): (std::ops::Range<usize>, _)| {
        !known(redact::identity(body.get(range).unwrap_or_default(), kind), kind)
    };
    if SECRET.is_match(plain) {
        Verdict::Block("it holds a key or password")
    } else if redact::find(body).into_iter().any(foreign) {
        Verdict::Block("it holds a phone, ID or card number or an e-mail address that this conversation did not")
    } else {
        Verdict::Pass
    }
}
