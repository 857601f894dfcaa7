//! The gate on secrets and verification codes, and on private numbers from outside the conversation.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::situation::Situation;
use super::verdict::Verdict;
use crate::domain::codes::{self, Tie};
use crate::domain::figures::Figures;
use crate::domain::lexicon::gate_words;
use crate::domain::redact::{self, Private};

/// How many messages back a masked code is still guarded.
const CODE_GUARDED_FOR: usize = 40;

pub fn check(body: &str, plain: &str, situation: &Situation) -> Verdict {
    static SECRET: LazyLock<Regex> = LazyLock::new(|| gate_words("secrets"));
    if SECRET.is_match(plain) {
        Verdict::Block("it holds a key or password")
    } else if holds_foreign_values(body, situation) {
        Verdict::Block("it holds a phone, ID or card number or an e-mail address that this conversation did not")
    } else if !situation.template && may_give_a_code(body, situation.conversation) {
        Verdict::Block("it holds what may be a verification code")
    } else {
        Verdict::Pass
    }
}

fn holds_foreign_values(body: &str, Situation { conversation, recent, .. }: &Situation) -> bool {
    let finished = recent.first().map(|last| redact::find_split(&[last.as_str(), body])).unwrap_or_default();
    let numbers = finished.iter().map(|(pieces, kind)| (redact::identity(&pieces.join(" "), *kind), *kind));
    let (addresses, numbers): (Vec<_>, Vec<_>) =
        identities(body).chain(numbers).partition(|(_, kind)| *kind == Private::Email);
    let holds_the_addresses = || {
        let held: HashSet<_> = conversation.iter().flat_map(|said| identities(said)).collect();
        addresses.iter().all(|address| held.contains(address))
    };
    !(addresses.is_empty() || holds_the_addresses())
        || !holds_all(conversation, numbers.iter().map(|(digits, _)| digits.as_str()).collect())
}

fn identities(text: &str) -> impl Iterator<Item = (String, Private)> {
    redact::find(text).into_iter().map(|(at, kind)| (redact::identity(text.get(at).unwrap_or_default(), kind), kind))
}

/// Whether each number's digits were written in that order, under whatever label and in however many messages.
fn holds_all(conversation: &[String], mut numbers: HashSet<&str>) -> bool {
    if numbers.is_empty() {
        return true;
    }
    let digits: String = conversation.iter().map(|said| Figures::of(said).digits).collect();
    for length in numbers.iter().map(|number| number.len()).collect::<BTreeSet<_>>() {
        for stretch in (0..digits.len()).filter_map(|start| digits.get(start..start + length)) {
            numbers.remove(stretch);
        }
    }
    numbers.is_empty()
}

/// A masked code is kept nowhere, so anything of its shape that the conversation does not show may be it.
fn may_give_a_code(body: &str, conversation: &[String]) -> bool {
    let mut codes = codes::beside_a_name(body, Tie::Close);
    codes.retain(|code| code.value.len() >= 4);
    let follows_one = || conversation.iter().rev().take(CODE_GUARDED_FOR).any(|said| said.contains(codes::MASK));
    if codes.is_empty() || !follows_one() && !codes::is_named_in(body) {
        return false;
    }
    let shown: HashSet<String> = conversation.iter().flat_map(|said| codes::values_in(said)).collect();
    codes.iter().any(|code| !shown.contains(&code.value))
}
