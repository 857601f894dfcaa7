//! Runs every gate, and makes the proof that a draft passed them.

use super::situation::{Situation, Voice};
use super::verdict::{Gate, Verdict};
use super::{address, commitment, honesty, privacy, structure, terminology, time, variation};
use crate::domain::lexicon::normalise;
use crate::domain::message::{Address, MAX_CHARACTERS};
use crate::domain::signature::{Identity, Signed};

/// Every gate's verdict on one draft.
pub struct Review {
    draft: Signed,
    pub verdicts: Vec<(Gate, Verdict)>,
}

/// A draft that is longer than any message is refused unread.
pub fn review(draft: &Signed, situation: &Situation) -> Review {
    if draft.body().chars().nth(MAX_CHARACTERS).is_some() {
        let verdicts = vec![(Gate::Structure, Verdict::Redraft("it is too long; be brief"))];
        return Review { draft: draft.clone(), verdicts };
    }
    let plain = normalise(draft.body());
    let verdict = |gate| match gate {
        Gate::Time | Gate::Variation if matches!(situation.voice, Voice::Template | Voice::Holding) => Verdict::Pass,
        Gate::Commitment if situation.voice == Voice::Template || situation.voice.is_the_owners() => Verdict::Pass,
        Gate::Structure => structure::check(draft.body(), situation),
        Gate::Time => time::check(&plain, situation),
        Gate::Address => address::check(draft.body(), situation),
        Gate::Terminology => terminology::check(&plain, situation),
        Gate::Variation => variation::check(&plain, situation),
        Gate::Privacy => privacy::check(draft.body(), &plain, situation),
        Gate::Commitment => commitment::check(draft.body(), situation),
        Gate::Honesty => honesty::check(draft, &plain, situation),
    };
    Review { draft: draft.clone(), verdicts: Gate::ALL.iter().map(|gate| (*gate, verdict(*gate))).collect() }
}

impl Review {
    /// The text that was reviewed, unsigned.
    pub fn body(&self) -> &str {
        self.draft.body()
    }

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
    draft: Signed,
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
