//! Tasks: a group's requests that get work done. An agent only ever suggests values for one.

pub mod decision;
pub mod events;
mod repeats;
pub mod request;
pub mod run;

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use self::events::{Extra, LookedUp};
use super::message::Address;
use super::text::fold;
use super::words::word_enum;
use crate::domain::ids::{ChatId, MessageId, TaskId, TurnId};

pub type Fields = BTreeMap<String, String>;

word_enum! {
    pub enum TaskState {
        NeedInfo = "need-info",
        WaitConfirm = "wait-confirm",
        Confirmed = "confirmed",
        Executing = "executing",
        Executed = "executed",
        ExecuteFailed = "execute-failed",
        NeedManual = "need-manual",
        Cancelled = "cancelled",
        Expired = "expired",
    }
}

impl TaskState {
    /// Nothing has run, so it can still be changed or called off.
    pub fn is_open(self) -> bool {
        self <= Self::Confirmed
    }

    /// Every way from one state to another.
    pub fn leads_to(self, next: Self) -> bool {
        use TaskState::*;
        match next {
            NeedInfo | WaitConfirm | Expired => self.is_open(),
            Confirmed => matches!(self, WaitConfirm | ExecuteFailed | NeedManual),
            Executing => self == Confirmed,
            Executed => matches!(self, Executing | ExecuteFailed | NeedManual),
            ExecuteFailed => matches!(self, Executing | ExecuteFailed | NeedManual),
            NeedManual => matches!(self, Confirmed | Executing),
            Cancelled => self.is_open() || matches!(self, ExecuteFailed | NeedManual),
        }
    }
}

word_enum! {
    /// Who must agree before a confirmed task runs.
    pub enum Approval {
        Owner = "owner",
        Requester = "requester",
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    /// What the group calls it.
    pub label: String,
    /// The only values that it may have, if there are any.
    pub choices: Vec<String>,
    /// A regular expression for the whole value.
    pub pattern: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Workflow {
    pub id: String,
    pub name: String,
    pub groups: Vec<String>,
    pub fields: Vec<Field>,
    pub key: Vec<String>,
    pub route_by: Option<String>,
    pub confirm: Vec<String>,
    pub cancel: Vec<String>,
    pub approval: Approval,
    pub approvers: Vec<String>,
    pub min_confidence: f64,
    pub expire: SignedDuration,
}

impl Workflow {
    pub fn missing(&self, fields: &Fields) -> Vec<&Field> {
        self.fields.iter().filter(|field| !fields.contains_key(&field.name)).collect()
    }

    /// What makes two requests the same one, once all its parts are known.
    pub fn key_of(&self, fields: &Fields) -> Option<String> {
        let parts = self.key.iter().map(|name| fields.get(name).map(|value| comparable(value)));
        Some(digest(&parts.collect::<Option<Vec<_>>>()?))
    }

    pub fn may_decide(&self, sender: Option<&str>, task: &Task) -> bool {
        task.is_by(sender) || self.approvers.iter().any(|approver| is_same_sender(Some(approver), sender))
    }
}

fn digest(values: &[String]) -> String {
    hex::encode(Sha256::digest(values.join("\0")))
}

fn comparable(value: &str) -> String {
    fold(value).to_lowercase()
}

/// A sender who cannot be named is nobody's equal.
fn is_same_sender(a: Option<&str>, b: Option<&str>) -> bool {
    a.zip(b).is_some_and(|(a, b)| !fold(a).is_empty() && fold(a) == fold(b))
}

#[derive(Debug, Clone)]
pub struct Task {
    pub id: TaskId,
    pub workflow: String,
    pub chat: ChatId,
    pub address: Address,
    pub party: String,
    pub requester: Option<String>,
    pub state: TaskState,
    pub fields: Fields,
    pub key: Option<String>,
    /// Above 0 for a further part under a key that has been done.
    pub part: u32,
    /// The exact decimal in the workflow's amount field, such as `1299` or `59.90`. It outlives the fields.
    pub amount: Option<String>,
    pub progress: TaskProgress,
    pub confirmer: Option<String>,
    /// The owner's name, if they have approved it themselves.
    pub approver: Option<String>,
    pub asked_at: Timestamp,
    pub confirmed_at: Option<Timestamp>,
    pub approved_at: Option<Timestamp>,
    /// When it was executed, failed, was cancelled or expired.
    pub finished_at: Option<Timestamp>,
    pub updated_at: Timestamp,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskProgress {
    /// The turns whose replies ask to confirm the current values.
    pub prompts: Vec<TurnId>,
    /// The message that confirmed them.
    pub confirmed_by: Option<MessageId>,
    /// How many sets of values have been confirmed.
    pub confirmations: u32,
    /// The names of the fields that its key was made of.
    pub key_fields: Vec<String>,
    pub approved: bool,
    pub runs: u32,
    pub idempotency_key: Option<String>,
    /// What the executor said.
    pub message: Option<String>,
    /// The rest of its latest answer, such as a refund's number.
    #[serde(skip_serializing_if = "Extra::is_empty")]
    pub extra: Extra,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lookup: Option<LookedUp>,
    /// From `tasks resolve`, or the words with which a person closed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The messages that hold it now.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub held_by: Vec<MessageId>,
    /// How often it has been held.
    pub holds: u32,
    /// It failed, and the owner has said so too, or it has since been done under another number.
    pub resolved: bool,
}

impl Task {
    pub fn is_by(&self, sender: Option<&str>) -> bool {
        is_same_sender(self.requester.as_deref(), sender)
    }

    pub fn is_held(&self) -> bool {
        self.state == TaskState::Confirmed && !self.progress.held_by.is_empty()
    }

    pub fn is_an_unresolved_failure(&self) -> bool {
        self.state == TaskState::ExecuteFailed && !self.progress.resolved
    }

    pub fn awaits_approval(&self) -> bool {
        self.state == TaskState::Confirmed && !self.progress.approved
    }

    pub fn awaits_approval_of(&self, version: u32) -> bool {
        self.awaits_approval() && self.version() == version
    }

    /// The owner approves one version, so that nothing runs past values or words that they have not seen.
    pub fn version(&self) -> u32 {
        (self.progress.confirmations + self.progress.holds).saturating_sub(1)
    }
}

#[cfg(test)]
mod tests {
    use super::TaskState::{self, *};

    #[test]
    fn only_a_confirmed_task_runs_and_a_finished_one_stays_so() {
        for state in TaskState::ALL {
            assert_eq!(state.leads_to(Executing), *state == Confirmed);
            assert!([Executed, Cancelled, Expired].iter().all(|end| !end.leads_to(*state)));
        }
        assert!(!NeedInfo.leads_to(Confirmed) && !Executing.leads_to(Confirmed) && !Executing.leads_to(Cancelled));
    }
}
