//! Gathering what the gates check a draft against.

use anyhow::Result;

use super::context::LOOK_BACK;
use crate::domain::gates::{self, Review, Situation};
use crate::domain::limits::DAY;
use crate::domain::policy::Party;
use crate::domain::turn::{Turn, Writer};
use crate::engine::scope::Scope;

/// How many replies to a person a new one must differ from. In a group it is the last alone.
const RECENT_REPLIES: usize = 5;

/// Signs `text` as of now, and runs it through every gate as an agent's draft.
pub fn review(scope: &Scope, party: &Party, text: &str) -> Result<Review> {
    review_with(scope, party, text, false, None)
}

pub fn review_owners(scope: &Scope, party: &Party, text: &str) -> Result<Review> {
    review_with(scope, party, text, true, None)
}

pub fn review_draft(scope: &Scope, party: &Party, turn: &Turn) -> Result<Review> {
    // A holding line is the owner's own wording, and repeats by design.
    if !matches!(turn.writer(), Some(Writer::Workflow | Writer::Holding)) {
        let owners_words = turn.writer() == Some(Writer::Owner) || turn.progress.by_rules;
        return review_with(scope, party, turn.draft_text(), owners_words, None);
    }
    let task = turn.progress.task.map(|task| scope.store.task(task)).transpose()?;
    let values = task.into_iter().flat_map(|task| task.fields.into_values());
    review_with(scope, party, turn.draft_text(), false, Some(values.collect()))
}

/// A workflow's own words come with the `task_values` that they may quote.
fn review_with(
    scope: &Scope,
    party: &Party,
    text: &str,
    owners_words: bool,
    task_values: Option<Vec<String>>,
) -> Result<Review> {
    let (Scope { store, config, local, .. }, template) = (scope, task_values.is_some());
    let history = store.history(&party.id, LOOK_BACK)?;
    let senders: Vec<String> = history.iter().filter_map(|record| record.message.sender.clone()).collect();
    let said = senders.into_iter().chain(history.into_iter().map(|record| record.message.text));
    let replies = store.replies_to(&party.id, if party.group { 1 } else { RECENT_REPLIES })?;
    let recent = replies.iter().filter(|reply| reply.at > scope.now() - DAY);
    let situation = Situation {
        identity: &config.identity,
        phrases: config.phrases(),
        template,
        owners_words,
        now: local.datetime(),
        relationship: store.relationship(&party.id)?.0.or(party.relationship),
        call: &party.call,
        never_call: &party.never_call,
        banned: &config.gates.banned,
        conversation: &said.chain(task_values.into_iter().flatten()).collect::<Vec<_>>(),
        recent: &recent.map(|reply| config.identity.unsigned(&reply.text)).collect::<Vec<_>>(),
        max_length: party.limits.max_length,
    };
    Ok(gates::review(&config.identity.sign(text, local.time()), &situation))
}
