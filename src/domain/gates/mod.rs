//! The checks that every draft passes before it leaves.

mod address;
mod content;
mod time;

use jiff::civil::DateTime;

use super::lexicon::{any_of, normalise};
use super::message::Address;
use super::policy::Relationship;
use super::signature::{Draft, Identity};
use super::words::word_enum;

pub use content::Phrases;

word_enum! {
    pub enum Gate {
        Structure = "structure",
        Time = "time",
        Address = "address",
        Terminology = "terminology",
        Variation = "variation",
        Privacy = "privacy",
        Commitment = "commitment",
        Honesty = "honesty",
    }
}

/// From mildest to gravest. A reason never quotes the draft, since it goes in the ledger.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Pass,
    Hold(&'static str),
    Redraft(&'static str),
    Block(&'static str),
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Hold(_) => "hold",
            Self::Redraft(_) => "redraft",
            Self::Block(_) => "block",
        }
    }

    pub fn reason(self) -> Option<&'static str> {
        match self {
            Self::Pass => None,
            Self::Hold(reason) | Self::Redraft(reason) | Self::Block(reason) => Some(reason),
        }
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.word())?;
        self.reason().map_or(Ok(()), |reason| write!(formatter, ": {reason}"))
    }
}

/// What a draft is checked against.
pub struct Situation<'a> {
    pub identity: &'a Identity,
    pub phrases: &'a Phrases,
    pub now: DateTime,
    pub relationship: Option<Relationship>,
    pub call: &'a [String],
    pub never_call: &'a [String],
    pub banned: &'a [String],
    /// What has been said in this conversation.
    pub conversation: &'a [String],
    /// The agent's latest replies to this person, unsigned.
    pub recent: &'a [String],
    pub max_length: usize,
    /// The daemon's own words about a task, which repeat by design and quote what people wrote.
    pub template: bool,
}

/// Every gate's verdict on one draft.
pub struct Review {
    draft: Draft,
    pub verdicts: Vec<(Gate, Verdict)>,
}

pub fn review(draft: &Draft, situation: &Situation) -> Review {
    let plain = normalise(draft.body());
    let verdict = |gate| match gate {
        Gate::Time | Gate::Variation | Gate::Commitment if situation.template => Verdict::Pass,
        Gate::Structure => content::structure(draft.body(), situation),
        Gate::Time => time::check(&plain, situation.now),
        Gate::Address => address::check(draft.body(), situation),
        Gate::Terminology => content::terminology(&plain, situation),
        Gate::Variation => content::variation(&plain, situation),
        Gate::Privacy => content::privacy(draft.body(), &plain, situation),
        Gate::Commitment => content::commitment(&plain, situation),
        Gate::Honesty => content::honesty(draft, &plain, situation),
    };
    Review { draft: draft.clone(), verdicts: Gate::ALL.iter().map(|gate| (*gate, verdict(*gate))).collect() }
}

impl Review {
    pub fn gravest(&self) -> Verdict {
        self.verdicts.iter().map(|(_, verdict)| *verdict).max().unwrap_or(Verdict::Pass)
    }

    /// Whether the draft may go, at least once the owner approves it.
    pub fn lets_through(&self) -> bool {
        matches!(self.gravest(), Verdict::Pass | Verdict::Hold(_))
    }

    pub fn objections(&self) -> Vec<String> {
        self.verdicts.iter().filter_map(|(gate, verdict)| Some(format!("{gate}: {}", verdict.reason()?))).collect()
    }

    /// The only way to get something that a channel will send. Approval lifts a hold and no more.
    pub fn clear(self, to: &Address, approved: bool) -> Option<Cleared> {
        let passed = self.gravest() == Verdict::Pass || approved && self.lets_through();
        passed.then(|| Cleared { to: to.clone(), draft: self.draft })
    }
}

/// Proof that this text passed the gates for this recipient.
#[derive(Debug)]
pub struct Cleared {
    to: Address,
    draft: Draft,
}

impl Cleared {
    /// The fixed text of `doctor --send-test`, which no agent wrote and nobody else gets.
    pub fn send_test(identity: &Identity, time: jiff::civil::Time, to: &Address) -> Self {
        Self { to: to.clone(), draft: identity.sign("understudy send test", time) }
    }

    /// The same for `doctor --rehearse`. A `tall` one fills more than a pane.
    pub fn rehearsal(identity: &Identity, time: jiff::civil::Time, to: &Address, tall: bool) -> Self {
        let lines: String = (1..=if tall { 50 } else { 0 }).map(|number| format!("\nline {number}")).collect();
        Self { to: to.clone(), draft: identity.sign(&format!("understudy rehearsal{lines}"), time) }
    }

    pub fn to(&self) -> &Address {
        &self.to
    }

    pub fn text(&self) -> &str {
        self.draft.text()
    }
}

/// The stretches of `text` between punctuation marks. A question keeps its mark.
fn clauses(text: &str) -> impl Iterator<Item = &str> {
    let parts = text
        .split_inclusive([',', '。', '!', '?', ';', '~', '，', '！', '？', '\n', '、'])
        .flat_map(|part| part.split(". "))
        .flat_map(|part| part.split(" but "));
    parts
        .map(|part| part.trim().trim_end_matches([',', '。', '!', ';', '~', '.', '，', '！', '、']))
        .filter(|part| !part.is_empty())
}

fn words(section: &str, owner: &str) -> regex::Regex {
    any_of(&lexicon_about(owner), section)
}

fn lexicon_about(owner: &str) -> String {
    let owner = regex::escape(&normalise(owner)).replace(['<', '>'], ".");
    include_str!("../lexicon/gates.txt").replace("OWNER", &owner)
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use crate::domain::signature::tests::{draft, identity};

    pub fn review_of(body: &str) -> Review {
        let identity = identity();
        let situation = Situation {
            template: false,
            identity: &identity,
            phrases: &Phrases::new(&identity),
            now: jiff::civil::date(2026, 12, 25).at(21, 35, 0, 0),
            relationship: Some(Relationship::Friend),
            call: &[],
            never_call: &[],
            banned: &[],
            conversation: &[],
            recent: &[],
            max_length: 600,
        };
        review(&draft(body), &situation)
    }

    #[test]
    fn approval_lifts_a_hold_but_not_a_block() {
        let to = Address { channel: "wechat".into(), handle: "a".into(), group: false };
        let goes = |body, approved| review_of(body).clear(&to, approved).is_some();
        assert!(goes("我问一下老周再回你。", false));
        assert!(!goes("老周明天转你500块", false) && goes("老周明天转你500块", true));
        assert!(!goes("密码是 hunter2024", true));
        assert!(!goes("我是老周本人", true));
    }
}
