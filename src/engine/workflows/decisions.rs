//! Finding confirmations and cancellations in a workflow's group.

use anyhow::Result;

use crate::domain::history::Record;
use crate::domain::ids::ChatId;
use crate::domain::intent::{Classification, Intent};
use crate::domain::message::{Kind, Message};
use crate::domain::policy::Party;
use crate::domain::task::decision::Decision;
use crate::engine::scope::Scope;

pub fn decision_in(scope: &Scope, party: &Party, message: &Message) -> Option<Decision> {
    let workflow = scope.config.workflow_of(&party.id).filter(|_| message.kind == Kind::Text)?;
    workflow.decision_in(&message.text, &party.mention)
}

pub fn count_decisions(scope: &Scope, party: &Party, messages: &[Record]) -> usize {
    messages.iter().filter_map(|record| decision_in(scope, party, &record.message)).count()
}

/// Money is a workflow's daily business, and a confirm phrase may look like a mere "ok".
pub fn intent_of(scope: &Scope, party: &Party, message: &Message, classification: Option<Classification>) -> Intent {
    match classification.map_or(Intent::Other, |found| found.intent) {
        _ if decision_in(scope, party, message).is_some() => Intent::Request,
        Intent::Money if scope.config.workflow_of(&party.id).is_some() => Intent::Request,
        intent => intent,
    }
}

/// A decision counts without a mention, and so do words right after one, which may take it back.
pub fn bears_on_a_task(scope: &Scope, party: &Party, chat: ChatId, message: &Message) -> Result<bool> {
    if scope.config.workflow_of(&party.id).is_none() {
        return Ok(false);
    }
    if decision_in(scope, party, message).is_some() && !scope.store.latest_tasks_in(chat, 1)?.is_empty() {
        return Ok(true);
    }
    for turn in scope.store.unsettled_in(chat)? {
        let undecided = turn.is_open() && !turn.progress.accepts_no_more && turn.sender == message.sender;
        if undecided && count_decisions(scope, party, &scope.store.messages_of(turn.id)?) > 0 {
            return Ok(true);
        }
    }
    Ok(false)
}
