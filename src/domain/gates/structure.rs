//! The gate on a draft's form: a message of a fit length, with no trace of how it was made.

use std::sync::LazyLock;

use super::situation::{Situation, Voice};
use super::verdict::Verdict;
use crate::domain::lexicon::{gate_verbatim, normalise};
use crate::domain::pattern::Pattern;
use crate::domain::prose::{self, Flaw, Setting};
use crate::domain::text::{is_emoji, letters};

pub fn check(body: &str, situation: &Situation) -> Verdict {
    static FAULTS: LazyLock<[(Pattern, &str); 6]> = LazyLock::new(|| {
        [
            ("json", "it holds JSON; write only the message"),
            ("tags", "it holds tags or reasoning; write only the message"),
            ("labels", "it holds labels or notes to yourself; write only the message"),
            ("markdown", "it holds Markdown, which chats do not render"),
            ("placeholders", "it holds an unfilled placeholder"),
            ("control words", "it holds a control word; to stay silent, use the action skip"),
        ]
        .map(|(section, reason)| (gate_verbatim(section), reason))
    });
    if normalise(body).trim_matches(['.', '。', ' ']).is_empty() && !body.contains(|c| is_emoji(c) || c == '[') {
        Verdict::Redraft("it is empty")
    } else if body.chars().count() > situation.max_length {
        Verdict::Redraft("it is too long; be brief")
    } else if situation.voice == Voice::Template {
        Verdict::Pass
    } else if let Some((_, reason)) = FAULTS.iter().find(|(fault, _)| fault.is_match(body)) {
        Verdict::Redraft(reason)
    } else if situation.voice != Voice::Agent {
        Verdict::Pass
    } else if starts_with_a_speaker(body, situation) {
        Verdict::Redraft(reason_for(Flaw::Aside))
    } else {
        let setting = Setting { owner: &situation.identity.owner, conversation: situation.conversation };
        prose::flaw(body, setting).map_or(Verdict::Pass, |flaw| Verdict::Redraft(reason_for(flaw)))
    }
}

/// As a line of a transcript does.
fn starts_with_a_speaker(body: &str, situation: &Situation) -> bool {
    let names = [&situation.identity.agent, &situation.identity.owner];
    body.split_once([':', '：']).is_some_and(|(label, _)| names.iter().any(|name| letters(label) == letters(name)))
}

fn reason_for(flaw: Flaw) -> &'static str {
    match flaw {
        Flaw::Markup => "it holds markup or escapes; write only words and ordinary punctuation",
        Flaw::MachineWord => "it holds a control word or a name from code; to stay silent, use the action skip",
        Flaw::Aside => "it holds an aside or a heading; write only the message",
        Flaw::Planning => "it holds reasoning about the reply",
        Flaw::BrokenOff => "it breaks off, or repeats itself",
        Flaw::Notice => "it reads like an error notice",
    }
}
