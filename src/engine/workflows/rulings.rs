//! The owner's own message in a workflow's chat, which approves tasks or calls them off.

use anyhow::Result;

use super::deciding::{confirm, follows_a_prompt};
use super::decisions::decision_in;
use super::tasks::{self, BY_OWNER};
use super::telling::{announce, report_to_group, wording};
use crate::domain::history::Record;
use crate::domain::ids::{ChatId, MessageId};
use crate::domain::ledger::TaskStep;
use crate::domain::lifecycle::Actor;
use crate::domain::message::Kind;
use crate::domain::policy::{Mode, Party};
use crate::domain::task::decision::Wish;
use crate::domain::task::senders::is_indistinct;
use crate::domain::task::{Task, TaskState, Workflow};
use crate::engine::scope::Scope;

struct Ruling<'a> {
    scope: &'a Scope<'a>,
    party: &'a Party,
    workflow: &'a Workflow,
    chat: ChatId,
    record: Record,
}

/// Gives whether the stored message `id`, which the owner typed, was one.
pub fn take_ruling(scope: &Scope, party: &Party, chat: ChatId, id: MessageId) -> Result<bool> {
    let (Some(workflow), Some(record)) = (scope.config.workflow_of(&party.id), scope.store.message(id)?) else {
        return Ok(false);
    };
    let said = workflow.ruling_in(&record.message.text, &party.mention).filter(|_| record.message.kind == Kind::Text);
    let Some(decision) = said else { return Ok(false) };
    let (wording, mut lines) = (wording(scope, workflow, party), Vec::new());
    let ruling = Ruling { scope, party, workflow, chat, record };
    if decision.tasks.is_empty() {
        let mut waiting = scope.store.open_tasks()?;
        waiting.retain(|task| task.chat == chat && task.awaits_approval());
        if waiting.is_empty() {
            return Ok(false);
        }
        lines.push(wording.needs_numbers(decision.wish, &waiting));
    }
    for (number, version) in decision.tasks {
        let task = scope.store.tasks_named_in(workflow, &format!("#{number}"))?.pop();
        let Some(mut task) = task.filter(|task| task.is_known_to(party)) else {
            lines.push(format!("#{number} {}", wording.nothing_open()));
            continue;
        };
        match decision.wish {
            Wish::Cancel if task.state.is_open() => {
                tasks::cancel(scope, &mut task, (Some(&scope.config.identity.owner), Some(id)), BY_OWNER)?;
                if task.chat != chat {
                    report_to_group(scope, &task)?;
                }
            }
            // Raising the mode must not release an approval that came in a trial.
            Wish::Confirm if party.mode < Mode::Review => {}
            // The result is the answer.
            Wish::Confirm if ruling.approve(&mut task, version)? && task.chat == chat => continue,
            Wish::Confirm if task.awaits_approval() => {
                lines.push(wording.needs_its_new_id(&task));
                continue;
            }
            _ => {}
        }
        lines.push(wording.standing(&task));
    }
    if !lines.is_empty() {
        announce(scope, (party, &ruling.record.address), &format!("ruling-{id}"), lines.join("\n").into(), |_| {})?;
    }
    Ok(true)
}

impl Ruling<'_> {
    /// Gives whether it is approved, or will be once its confirmation has settled.
    fn approve(&self, task: &mut Task, version: Option<u32>) -> Result<bool> {
        let Self { scope, record, .. } = self;
        if task.awaits_approval() && self.is_of_this_version(task, version)? {
            tasks::grant_approval(scope, task, Some(record.id))?;
            scope.store.note_task(task, Actor::Manual, Some(TaskStep::Approval { approved: true }), scope.now())?;
            return Ok(true);
        }
        if task.state != TaskState::WaitConfirm || task.chat != self.chat || !follows_a_prompt(scope, task, record)? {
            return Ok(false);
        }
        task.progress.early_approval = Some(record.id);
        // Nobody else may be able to confirm for them.
        if is_indistinct(task.requester.as_deref()) {
            confirm(scope, (self.party, self.workflow), task, (&scope.config.identity.owner, record), BY_OWNER)?;
            return Ok(task.progress.approved);
        }
        let is_settling = self.has_a_confirmation_settling(task)?;
        if is_settling {
            scope.store.save_task(task)?;
        }
        Ok(is_settling)
    }

    /// A bare number will do below the confirmation, where the owner has seen the values. It never lifts a hold.
    fn is_of_this_version(&self, task: &Task, version: Option<u32>) -> Result<bool> {
        if version.is_some() || task.is_held() || task.chat != self.chat {
            return Ok(version.unwrap_or(0) == task.version());
        }
        let confirmation = task.progress.confirmed_by.map(|id| self.scope.store.message(id)).transpose()?.flatten();
        let said = &self.record.message;
        Ok(confirmation.is_some_and(|confirmation| said.approximate || confirmation.message.at <= said.at))
    }

    fn has_a_confirmation_settling(&self, task: &Task) -> Result<bool> {
        for turn in self.scope.store.unsettled_in(self.chat)? {
            let confirms = |record: &Record| {
                decision_in(self.scope, self.party, &record.message)
                    .is_some_and(|said| said.wish == Wish::Confirm && said.may_mean(task.id))
            };
            if turn.is_undecided()
                && self.workflow.may_decide(turn.sender.as_deref(), task)
                && self.scope.store.messages_of(turn.id)?.iter().any(confirms)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
