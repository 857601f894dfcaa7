//! The gate on secrets and verification codes, and on private numbers that neither the conversation nor the owner gave.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use super::situation::{Situation, Voice};
use super::verdict::Verdict;
use crate::domain::codes::{self, Tie};
use crate::domain::figures::Figures;
use crate::domain::lexicon::{gate_words, holds_a_secret, normalise};
use crate::domain::pattern::Pattern;
use crate::domain::redact::{self, Private};

/// How many messages back a masked code is still guarded.
const CODE_GUARDED_FOR: usize = 40;

pub fn check(body: &str, plain: &str, situation: &Situation) -> Verdict {
    let Situation { voice, backing, conversation, recent, .. } = situation;
    let by_the_owner: Vec<String> = backing.written.iter().cloned().chain(backing.answer.map(str::to_owned)).collect();
    let known = [&by_the_owner[..], conversation].concat();
    let is_foreign = || holds_foreign_values(body, &known, recent) || spells_out_a_value(plain, &by_the_owner);
    // The owner knows what a bare number of theirs is, but one that is named as a code is a key.
    let guards_codes = *voice != Voice::Template && (!voice.is_the_owners() || codes::is_named_in(body));
    if holds_a_secret(plain) {
        Verdict::Block("it holds a key or password")
    } else if !voice.is_the_owners() && is_foreign() {
        Verdict::Block("it holds a phone, ID or card number or an e-mail address that this conversation did not")
    } else if guards_codes && may_give_a_code(body, conversation, &known) {
        Verdict::Block("it holds what may be a verification code")
    } else {
        Verdict::Pass
    }
}

fn spells_out_a_value(plain: &str, by_the_owner: &[String]) -> bool {
    static SPELT: LazyLock<Pattern> = LazyLock::new(|| gate_words("spelt out"));
    let mut spelt = SPELT.find_iter(plain).map(|found| found.as_str()).peekable();
    if spelt.peek().is_none() {
        return false;
    }
    let written = normalise(&by_the_owner.join("\n"));
    let theirs: HashSet<&str> = SPELT.find_iter(&written).map(|found| found.as_str()).collect();
    let digits = Figures::of(&written).digits;
    spelt.any(|value| {
        let own = Figures::of(value).digits;
        !theirs.contains(value) && (own.len() < 7 || !digits.contains(&own))
    })
}

fn holds_foreign_values(body: &str, conversation: &[String], recent: &[String]) -> bool {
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
fn may_give_a_code(body: &str, conversation: &[String], known: &[String]) -> bool {
    let mut codes = codes::beside_a_name(body, Tie::Close);
    codes.retain(|code| code.value.len() >= 4);
    let follows_one = || conversation.iter().rev().take(CODE_GUARDED_FOR).any(|said| said.contains(codes::MASK));
    if codes.is_empty() || !follows_one() && !codes::is_named_in(body) {
        return false;
    }
    let shown: HashSet<String> = known.iter().flat_map(|said| codes::values_in(said)).collect();
    codes.iter().any(|code| !shown.contains(&code.value))
}
