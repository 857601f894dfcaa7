//! What is remembered about a person, and the audit that a new fact must pass.

use serde::{Deserialize, Serialize};

use super::intent::{Classification, Respect};
use super::policy::Relationship;
use super::text::{letters, shorten};
use crate::domain::ids::{FactId, MessageId};

const LONGEST_NOTE: usize = 200;
pub const LONGEST_SUMMARY: usize = 1200;
pub const MOST_FACTS_A_TURN: usize = 8;

/// A fact as an agent offers it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Claim {
    /// What it is about, such as `city`. Two facts on one topic contradict each other.
    pub topic: Option<String>,
    pub text: String,
    /// The id of the message that says so.
    pub message: Option<MessageId>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Fact {
    pub id: FactId,
    pub topic: Option<String>,
    pub text: String,
    /// `None` for what the owner entered.
    pub message: Option<MessageId>,
    /// Another fact says otherwise, and the owner has not settled which is right.
    pub disputed: bool,
}

/// How one listed person is related to another, as the owner entered it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Relation {
    pub person: String,
    /// Reads "`person` is the `relation` of `other`".
    pub relation: String,
    pub other: String,
}

/// The agent's own state toward a person, kept across turns.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Stance {
    pub goal: String,
    pub stance: String,
    pub tone: String,
    pub promises: Vec<String>,
}

impl Stance {
    pub fn bounded(&self) -> Self {
        let note = |text: &String| shorten(text, LONGEST_NOTE);
        Self {
            goal: note(&self.goal),
            stance: note(&self.stance),
            tone: note(&self.tone),
            promises: self.promises.iter().take(10).map(note).collect(),
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Audit {
    Keep,
    AlreadyKnown,
    /// Keep it, and flag these facts along with it.
    Contradicts(Vec<FactId>),
    Refuse(&'static str),
}

/// `is_theirs` says whether a message id is one that this person sent.
pub fn audit(claim: &Claim, known: &[Fact], is_theirs: impl Fn(MessageId) -> bool) -> Audit {
    let plain = |text: &str| letters(text).to_lowercase();
    if !claim.message.is_some_and(is_theirs) {
        return Audit::Refuse("it cites no message of this person");
    }
    if plain(&claim.text).is_empty() || claim.text.chars().count() > LONGEST_NOTE {
        return Audit::Refuse("it is empty or too long");
    }
    if known.iter().any(|fact| plain(&fact.text) == plain(&claim.text)) {
        return Audit::AlreadyKnown;
    }
    let same_topic = |fact: &Fact| {
        fact.topic
            .as_deref()
            .zip(claim.topic.as_deref())
            .is_some_and(|(a, b)| !plain(a).is_empty() && plain(a) == plain(b))
    };
    let against: Vec<FactId> = known
        .iter()
        .filter(|fact| same_topic(fact) || affirmed(&fact.text) == affirmed(&claim.text))
        .map(|fact| fact.id)
        .collect();
    if against.is_empty() { Audit::Keep } else { Audit::Contradicts(against) }
}

/// A statement without its negation, so that "likes coffee" meets "does not like coffee".
fn affirmed(text: &str) -> String {
    let text = text.to_lowercase().replace("n't", " not").replace("不再", "").replace(['不', '没', '了'], "");
    let words = text.split_whitespace().filter(|word| !["not", "never", "no", "longer", "do", "does"].contains(word));
    words.map(|word| letters(word).trim_end_matches('s').to_owned()).collect()
}

/// A step down, when someone has been rude in most of their latest messages.
pub fn drift(current: Relationship, latest: &[Classification]) -> Option<Relationship> {
    let rude = latest.iter().filter(|message| message.respect == Respect::Rude).count();
    let lower = match current {
        Relationship::Close => Relationship::Friend,
        Relationship::Friend => Relationship::Acquaintance,
        Relationship::Acquaintance => Relationship::Stranger,
        // Being rude ends neither kinship nor a job.
        Relationship::Family | Relationship::Colleague | Relationship::Stranger => return None,
    };
    (rude >= 4 && rude * 2 > latest.len()).then_some(lower)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn audited(topic: Option<&str>, text: &str, message: Option<i64>) -> Audit {
        let fact = |id, topic: Option<&str>, text: &str| Fact {
            id,
            topic: topic.map(Into::into),
            text: text.into(),
            message: Some(MessageId(7)),
            disputed: false,
        };
        let known = [
            fact(FactId(1), Some("city"), "住在杭州"),
            fact(FactId(2), None, "喜欢咖啡"),
            fact(FactId(3), None, "eats meat"),
        ];
        audit(
            &Claim { topic: topic.map(Into::into), text: text.into(), message: message.map(MessageId) },
            &known,
            |id| id.0 == 7,
        )
    }

    #[test]
    fn a_fact_must_cite_this_persons_message() {
        assert_eq!(audited(None, "养了一只猫", Some(7)), Audit::Keep);
        assert!(matches!(audited(None, "养了一只猫", Some(8)), Audit::Refuse(_)));
        assert!(matches!(audited(None, "养了一只猫", None), Audit::Refuse(_)));
    }

    #[test]
    fn contradictions_are_flagged_and_repeats_dropped() {
        assert_eq!(audited(Some("City"), "住在上海", Some(7)), Audit::Contradicts(vec![FactId(1)]));
        assert_eq!(audited(None, "不喜欢咖啡", Some(7)), Audit::Contradicts(vec![FactId(2)]));
        assert_eq!(audited(None, "doesn't eat meat", Some(7)), Audit::Contradicts(vec![FactId(3)]));
        assert_eq!(audited(None, "喜欢咖啡。", Some(7)), Audit::AlreadyKnown);
    }
}
