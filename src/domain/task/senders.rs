//! Telling a group's members apart by their names.

use unicode_normalization::UnicodeNormalization;

use super::{Task, Workflow};
use crate::domain::message::Message;
use crate::domain::policy::Party;
use crate::domain::text::{EMOJI, is_invisible};

/// Without what reading a screen may add or drop. An emoji that a channel gives as it is stays.
fn spelling(name: &str) -> Vec<char> {
    let mut spelt: Vec<char> = name.nfkc().filter(|c| !c.is_whitespace() && !is_invisible(*c)).collect();
    spelt.dedup_by(|next, last| *next == EMOJI && *last == EMOJI);
    spelt
}

/// A sender who cannot be named is nobody's equal.
pub fn is_same_sender(a: Option<&str>, b: Option<&str>) -> bool {
    a.zip(b).is_some_and(|(a, b)| !spelling(a).is_empty() && spelling(a) == spelling(b))
}

/// The screen shows that it has an emoji, and not which.
pub fn is_indistinct(name: Option<&str>) -> bool {
    name.is_some_and(|name| name.contains(EMOJI))
}

impl Task {
    /// For a sender in its own chat. A person's chat has only one.
    pub fn is_by(&self, sender: Option<&str>) -> bool {
        !self.address.group || is_same_sender(self.requester.as_deref(), sender)
    }

    /// For a party of its workflow. Someone who asks in their own chat learns only of their own.
    pub fn is_known_to(&self, party: &Party) -> bool {
        party.group || party.id == self.party
    }
}

impl Workflow {
    pub fn is_approver(&self, sender: Option<&str>) -> bool {
        self.approvers.iter().any(|approver| is_same_sender(Some(approver), sender))
    }

    pub fn may_decide(&self, sender: Option<&str>, task: &Task) -> bool {
        task.is_by(sender) || self.is_approver(sender)
    }

    /// For someone who may decide. Where names are exact, one that only looks the same is someone else's.
    pub fn is_sure_of_sender(&self, message: &Message, task: &Task) -> bool {
        let sender = message.sender.as_deref();
        let is_a_look_alike = !message.approximate && task.is_by(sender) && task.requester.as_deref() != sender;
        !task.address.group || !is_indistinct(sender) && !is_a_look_alike
    }
}
