//! Tasks: requests that get work done. An agent only ever suggests values for one.

mod answers;
mod clauses;
pub mod cues;
pub mod decision;
pub mod events;
mod fields;
pub mod limits;
mod money;
mod repeats;
pub mod request;
pub mod run;
pub mod senders;
pub mod tokens;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub use self::fields::Fields;
use self::limits::{AmountRules, Excess};
use self::run::Finding;
use super::amount::Amount;
use super::message::Address;
use super::text::{fold, is_chinese};
use super::words::word_enum;
use crate::domain::ids::{ChatId, MessageId, TaskId, TurnId};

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

    /// It may yet run, or may have been done.
    pub fn holds_its_key(self) -> bool {
        !matches!(self, Self::ExecuteFailed | Self::Cancelled | Self::Expired)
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
    /// The ids of the groups and people in whose chats it is asked for.
    pub parties: Vec<String>,
    /// The ids of those whose agent is only told how its tasks stand.
    pub readers: Vec<String>,
    pub fields: Vec<Field>,
    pub key: Vec<String>,
    pub route_by: Option<String>,
    pub confirm: Vec<String>,
    pub cancel: Vec<String>,
    pub approval: Approval,
    pub approvers: Vec<String>,
    pub min_confidence: f64,
    pub expire: SignedDuration,
    pub amount: Option<AmountRules>,
    pub replies_per_hour: usize,
}

impl Workflow {
    pub fn speaks_chinese(&self) -> bool {
        self.confirm.first().is_some_and(|phrase| phrase.contains(is_chinese))
    }

    /// A value from before its field was the amount may not be one.
    pub fn missing(&self, fields: &Fields) -> Vec<&Field> {
        let is_given = |name: &String| {
            if self.is_amount(name) { self.amount_in(fields).is_some() } else { fields.contains_key(name) }
        };
        self.fields.iter().filter(|field| !is_given(&field.name)).collect()
    }

    /// What makes two requests the same one, once all its parts are known.
    pub fn key_of(&self, fields: &Fields) -> Option<String> {
        let parts = self.key.iter().map(|name| fields.get(name).map(|value| comparable(value)));
        Some(digest(&parts.collect::<Option<Vec<_>>>()?))
    }
}

fn digest(values: &[String]) -> String {
    hex::encode(Sha256::digest(values.join("\0")))
}

fn comparable(value: &str) -> String {
    fold(value).to_lowercase()
}

/// What the daemon has asked a sender, whose next message is the answer.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Asked {
    pub topic: Topic,
    pub tasks: Vec<TaskId>,
    /// Answers in a row, with no mention, that led nowhere.
    pub misses: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Topic {
    Values,
    Confirmation,
    WhichToChange,
    WhichToConfirm,
    WhichToCancel,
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
    /// It outlives the fields.
    pub amount: Option<Amount>,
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
    #[serde(skip_serializing_if = "Fields::is_empty")]
    pub extra: Fields,
    /// What the workflow's lookup said of the current values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lookup: Option<Finding>,
    /// The turn whose prompt waits for the lookup.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt_due: Option<TurnId>,
    /// The limit for which it was cancelled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refused: Option<Excess>,
    /// The owner's approval in the chat, which came while its confirmation was still settling.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub early_approval: Option<MessageId>,
    /// Messages that will hold it, unless they turn out to be about another task.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unweighed: Vec<MessageId>,
    /// By how many seconds the clock was in doubt at its latest step.
    pub clock_lead: i64,
    /// From `tasks resolve`, or the words with which a person closed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The messages that hold it now.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub held_by: Vec<MessageId>,
    /// What colleagues have said of it, for which it needs the owner whatever its requester confirms.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub disputed_by: Vec<MessageId>,
    /// How often it has been held.
    pub holds: u32,
    /// It failed, and the owner has said so too, or it has since been done under another number.
    pub resolved: bool,
}

impl Task {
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
