//! Everything that an agent is given for one turn. As JSON, this is the agent protocol's request.

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::away::Absence;
use super::follow_up::Plan;
use super::history::{Author, Record};
use super::intent::{Intent, Respect};
use super::iso_time::local_time;
use super::knowledge::Known;
use super::media::{MediaFile, Unopened};
use super::memory::{Fact, Relation, Stance};
use super::message::{Kind, Side};
use super::policy::Relationship;
use super::task::{Field, Fields, TaskState};
use super::teaching::{Example, LastReading};
use crate::domain::ids::{MessageId, TaskId, TurnId};

pub const PROTOCOL: u32 = 1;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Context {
    pub protocol: u32,
    pub turn: TurnId,
    /// It is no turn: the owner has answered `new_messages`, and only a summary and facts are wanted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub catch_up: bool,
    pub person: Person,
    pub channel: String,
    pub owner: String,
    pub agent: String,
    /// Local time, with its offset.
    pub now: String,
    pub weekday: String,
    pub new_messages: Vec<Entry>,
    /// If the new messages are too many or too long to be given whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub abridged: Option<Abridged>,
    pub history: Vec<Entry>,
    /// Older messages that bear on the new ones, with their neighbours. None of them is in `history`.
    #[serde(default)]
    pub recalled: Vec<Entry>,
    pub summary: String,
    pub facts: Vec<Fact>,
    pub relations: Vec<Relation>,
    pub state: Stance,
    #[serde(flatten)]
    pub known: Known,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_reading: Option<LastReading>,
    /// The owner's own words, which a model gets apart from the rest.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub instructions: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<Example>,
    /// What the owner says to `new_messages`, for the agent to word.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner_answer: Option<String>,
    /// What the owner was asked, beside `owner_answer`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    /// Why the agent is to write although there are no `new_messages`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub follow_up: Option<Plan>,
    /// While the owner has said that they are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub away: Option<Absence>,
    /// Why the last draft must be written again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub redraft: Option<Redraft>,
    /// In a group that has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workflow: Option<WorkflowBrief>,
    /// The group's latest.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tasks: Vec<TaskBrief>,
}

/// How many new messages are left out, and how many of the rest are cut short.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Abridged {
    pub omitted: usize,
    pub cut: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct WorkflowBrief {
    pub id: String,
    pub name: String,
    pub fields: Vec<Field>,
    #[serde(default)]
    pub key: Vec<String>,
    /// The name of the field that is a sum of money.
    pub amount: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TaskBrief {
    pub id: TaskId,
    /// Its workflow's name, if it is another chat's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workflow: Option<String>,
    pub state: TaskState,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub held: bool,
    pub requester: Option<String>,
    pub fields: Fields,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Person {
    pub id: String,
    pub group: bool,
    pub profile: String,
    pub relationship: Option<Relationship>,
    pub call: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Redraft {
    pub draft: String,
    pub reasons: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub id: MessageId,
    pub channel: String,
    pub side: Side,
    pub author: Author,
    pub kind: Kind,
    pub text: String,
    pub sender: Option<String>,
    pub at: String,
    pub approximate: bool,
    pub doubtful: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quote: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intent: Option<Intent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub respect: Option<Respect>,
    /// Its pictures, upright and scaled down, for an agent that may see them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<MediaFile>,
    /// What the recogniser found in a picture.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub picture_text: Option<String>,
    /// Why a voice message was not heard, or a picture not seen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unopened: Option<Unopened>,
}

impl Entry {
    pub fn new(record: Record, zone: &TimeZone) -> Self {
        let (unopened, is_read) = (record.unopened(), record.is_read_from_a_picture());
        let mut message = record.message;
        let picture_text = is_read.then(|| std::mem::take(&mut message.text)).filter(|text| !text.is_empty());
        Self {
            id: record.id,
            channel: record.address.channel,
            side: message.side,
            author: record.author,
            kind: message.kind,
            text: message.text,
            sender: message.sender,
            at: local_time(message.at, zone),
            approximate: message.approximate,
            doubtful: message.doubtful,
            quote: message.quote,
            intent: record.classification.map(|classification| classification.intent),
            respect: record.classification.map(|classification| classification.respect),
            attachments: Vec::new(),
            picture_text,
            unopened,
        }
    }
}

impl Context {
    /// The first of the four things without which no draft is made.
    pub fn missing(&self) -> Option<&'static str> {
        let has_errand = self.owner_answer.is_some() || self.follow_up.is_some();
        let parts = [
            ("profile", !self.person.profile.trim().is_empty()),
            ("relationship", self.person.group || self.person.relationship.is_some()),
            ("context", has_errand || !self.new_messages.is_empty() || !self.history.is_empty()),
            ("summary", has_errand || !self.summary.is_empty()),
        ];
        parts.into_iter().find(|(_, present)| !present).map(|(name, _)| name)
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn context() -> Context {
        serde_json::from_value(serde_json::json!({
            "protocol": 1, "turn": 1, "channel": "wechat", "owner": "老周", "agent": "小凝",
            "person": {"id": "lin", "group": false, "profile": "同学", "relationship": "friend", "call": []},
            "now": "2026-12-25T21:35:00+08:00", "weekday": "Friday", "history": [], "summary": "them: 在吗",
            "new_messages": [{"id": 1, "channel": "wechat", "side": "in", "author": "them", "kind": "text", "text": "在吗",
                "at": "2026-12-25T21:35:00+08:00", "approximate": true, "doubtful": false}],
            "facts": [], "relations": [], "state": {},
        }))
        .unwrap()
    }

    #[test]
    fn each_missing_part_is_named() {
        let without = |change: fn(&mut Context)| {
            let mut context = context();
            change(&mut context);
            context.missing()
        };
        assert_eq!(without(|_| {}), None);
        assert_eq!(without(|context| context.person.profile = " ".into()), Some("profile"));
        assert_eq!(without(|context| context.person.relationship = None), Some("relationship"));
        assert_eq!(without(|context| context.new_messages.clear()), Some("context"));
        assert_eq!(without(|context| context.summary.clear()), Some("summary"));
    }
}
