//! Finding confirmations and cancellations in a workflow's group.

use anyhow::Result;

use crate::domain::history::Record;
use crate::domain::ids::ChatId;
use crate::domain::intent::{Classification, Intent, is_own_words};
use crate::domain::message::{Kind, Message, Side};
use crate::domain::policy::Party;
use crate::domain::task::decision::{Decision, Wish};
use crate::domain::task::{Task, TaskState};
use crate::engine::scope::Scope;

pub fn decision_in(scope: &Scope, party: &Party, message: &Message) -> Option<Decision> {
    let workflow = scope.config.workflow_of(&party.id).filter(|_| message.kind == Kind::Text)?;
    workflow.decision_in(&message.text, &party.mention)
}

pub fn count_decisions(scope: &Scope, party: &Party, messages: &[Record]) -> usize {
    messages.iter().filter_map(|record| decision_in(scope, party, &record.message)).count()
}

/// What a message seems to wish, if it is short of the phrase that decides: a bare "ok", or the phrase spoken aloud.
pub fn near_miss_in(scope: &Scope, party: &Party, message: &Message) -> Option<Wish> {
    let workflow = scope.config.workflow_of(&party.id)?;
    let is_said = message.side == Side::In && !message.history && is_own_words(message.kind, &message.text);
    let may_be = is_said && decision_in(scope, party, message).is_none();
    may_be.then(|| workflow.near_miss_in(&message.text, &party.mention)).flatten()
}

/// The tasks whose prompt has gone, and that `sender` could confirm.
pub fn prompted(scope: &Scope, party: &Party, chat: ChatId, sender: Option<&str>) -> Result<Vec<Task>> {
    let Some(workflow) = scope.config.workflow_of(&party.id) else { return Ok(Vec::new()) };
    let mut tasks = Vec::new();
    for task in scope.store.tasks_in_states(&[TaskState::WaitConfirm])? {
        if task.chat == chat && task.workflow == workflow.id && workflow.may_decide(sender, &task) {
            let replies = task.progress.prompts.iter().map(|turn| scope.store.reply_of(*turn));
            if replies.collect::<Result<Vec<_>>>()?.iter().any(Option::is_some) {
                tasks.push(task);
            }
        }
    }
    Ok(tasks)
}

/// Only those count whose sender has a prompt to answer.
pub fn count_near_misses<'a>(
    scope: &Scope,
    party: &Party,
    chat: ChatId,
    messages: impl IntoIterator<Item = &'a Message>,
) -> Result<usize> {
    let mut count = 0;
    for message in messages.into_iter().filter(|message| near_miss_in(scope, party, message).is_some()) {
        count += usize::from(!prompted(scope, party, chat, message.sender.as_deref())?.is_empty());
    }
    Ok(count)
}

/// Money is a workflow's daily business, and a confirm phrase may look like a mere "ok".
pub fn intent_of(scope: &Scope, party: &Party, message: &Message, classification: Option<Classification>) -> Intent {
    match classification.map_or(Intent::Other, |found| found.intent) {
        _ if decision_in(scope, party, message).is_some() => Intent::Request,
        Intent::Money if scope.config.workflow_of(&party.id).is_some() => Intent::Request,
        intent => intent,
    }
}

/// A decision or a near miss counts without a mention, and so do words right after one, which may take it back.
pub fn bears_on_a_task(scope: &Scope, party: &Party, chat: ChatId, message: &Message) -> Result<bool> {
    if scope.config.workflow_of(&party.id).is_none() {
        return Ok(false);
    }
    if decision_in(scope, party, message).is_some() && !scope.store.latest_tasks_in(chat, 1)?.is_empty() {
        return Ok(true);
    }
    if count_near_misses(scope, party, chat, [message])? > 0 {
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
