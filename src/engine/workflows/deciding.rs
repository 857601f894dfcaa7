//! Taking confirmations and cancellations.

use anyhow::Result;

use super::authority::{ask_the_owner, needs_the_owner, refuse_if_past_a_limit};
use super::exchange::Exchange;
use super::{holds, tasks};
use crate::domain::history::{Author, Record};
use crate::domain::ids::MessageId;
use crate::domain::ledger::TaskStep;
use crate::domain::lifecycle::Actor;
use crate::domain::policy::Party;
use crate::domain::send::SendStatus;
use crate::domain::task::decision::{Decision, Wish};
use crate::domain::task::events::Happened;
use crate::domain::task::{Task, TaskState, Topic, Workflow};
use crate::domain::turn::Writer;
use crate::engine::scope::Scope;

/// How far back a sender's last task is looked for, and what has been said since a confirmation.
const LOOK_BACK: usize = 50;

impl Exchange<'_> {
    /// `undisturbed` if nothing in the turn stands in a confirmation's way.
    pub fn take_decision(&mut self, decision: &Decision, record: &Record, undisturbed: bool) -> Result<()> {
        let meant = self.meant(decision)?;
        if decision.wish == Wish::Cancel && !meant.is_empty() {
            self.acquit(&[record.id])?;
        }
        for id in meant.into_iter().map(|task| task.id) {
            let mut task = self.scope.store.task(id)?;
            let awaits_one = task.state == TaskState::WaitConfirm || task.is_held();
            let detail = TaskStep::Decision { turn: self.turn.id, message: record.id };
            match decision.wish {
                Wish::Cancel if task.state.is_open() || task.state == TaskState::ExecuteFailed => {
                    task.progress.message = None;
                    tasks::cancel(self.scope, &mut task, (Some(self.name()), Some(record.id)), detail)?
                }
                Wish::Confirm if awaits_one && record.message.forgeable => {
                    self.say(self.wording.not_by_sms());
                    continue;
                }
                Wish::Confirm if awaits_one && !self.workflow.is_sure_of_sender(&record.message, &task) => {
                    self.say(self.wording.indistinct(&[task.id]));
                    continue;
                }
                Wish::Confirm if awaits_one && undisturbed && follows_a_prompt(self.scope, &task, record)? => {
                    confirm(self.scope, (self.party, self.workflow), &mut task, (self.name(), record), detail)?;
                    if task.progress.approved {
                        // The result is the answer.
                        continue;
                    }
                }
                Wish::Confirm if awaits_one => self.say(self.wording.confirm_again()),
                _ => {}
            }
            self.show(&task);
        }
        Ok(())
    }

    /// These messages have turned out to be about something else than the tasks that they might have held.
    pub fn acquit(&self, messages: &[MessageId]) -> Result<()> {
        for mut task in self.open_tasks(|task| !task.progress.unweighed.is_empty())? {
            let is_of_it = |record: &&Record| self.workflow.is_named_in(&record.message.text, &task);
            let own: Vec<MessageId> = self.messages.iter().filter(is_of_it).map(|record| record.id).collect();
            task.progress.unweighed.retain(|id| !messages.contains(id) || own.contains(id));
            self.scope.store.save_task(&task)?;
        }
        Ok(())
    }

    /// The tasks that a decision means, and its sender may decide. The reply says what is wrong with the rest.
    fn meant(&mut self, decision: &Decision) -> Result<Vec<Task>> {
        let (store, sender) = (self.scope.store, self.sender());
        let mut meant = Vec::new();
        for (id, _) in &decision.tasks {
            match store.task_in(self.turn.chat, *id)? {
                Some(task) if meant.iter().all(|other: &Task| other.id != task.id) => meant.push(task),
                Some(_) => {}
                None if decision.tasks.len() == 1 => self.say(self.wording.nothing_open()),
                None => self.say(format!("#{id} {}", self.wording.nothing_open())),
            }
        }
        if decision.tasks.is_empty() {
            meant = self.implied(decision.wish)?;
        }
        if meant.iter().any(|task| !self.workflow.may_decide(sender, task)) {
            self.say(self.wording.not_yours());
        }
        meant.retain(|task| self.workflow.may_decide(sender, task));
        Ok(meant)
    }

    /// With no number, a decision means the one task that it can, or all those of one prompt.
    fn implied(&mut self, wish: Wish) -> Result<Vec<Task>> {
        let sender = self.sender();
        let mut candidates = self.open_tasks(|task| self.workflow.may_decide(sender, task))?;
        let preferred: [fn(&Task) -> bool; 2] = [|task| task.state == TaskState::WaitConfirm, Task::is_held];
        if let Some(awaits_one) =
            preferred.into_iter().find(|fits| wish == Wish::Confirm && candidates.iter().any(fits))
        {
            candidates.retain(awaits_one);
        }
        let Some(first) = candidates.first() else {
            let recent = self.scope.store.latest_tasks_in(self.turn.chat, LOOK_BACK)?;
            let latest = |task: &&Task| task.state == TaskState::WaitConfirm || task.is_by(sender);
            let last = Vec::from_iter(recent.iter().rfind(latest).or(recent.last()).cloned());
            if last.is_empty() {
                self.say(self.wording.nothing_open());
            }
            return Ok(last);
        };
        // A task's first prompt is the one that was made for its values; a later one may list whatever was open.
        let is_with_the_first = |task: &Task| {
            !task.progress.prompts.is_empty() && task.progress.prompts.first() == first.progress.prompts.first()
        };
        if candidates.len() == 1 || candidates.iter().all(|task| is_with_the_first(task) && !task.is_held()) {
            return Ok(candidates);
        }
        let topic = if wish == Wish::Confirm { Topic::WhichToConfirm } else { Topic::WhichToCancel };
        self.ask_which(topic, &candidates.iter().collect::<Vec<_>>());
        Ok(Vec::new())
    }
}

/// For a task that waits for it, or is held. `by` said `record`.
pub fn confirm(
    scope: &Scope,
    (party, workflow): (&Party, &Workflow),
    task: &mut Task,
    (by, record): (&str, &Record),
    detail: TaskStep,
) -> Result<()> {
    if task.progress.runs == 0 && refuse_if_past_a_limit(scope, workflow, task)? {
        return Ok(());
    }
    (task.progress.confirmed_by, task.confirmer, task.confirmed_at) =
        (Some(record.id), Some(by.to_owned()), Some(scope.now()));
    task.progress.confirmations += 1;
    task.progress.held_by.clear();
    task.progress.approved = !needs_the_owner(scope, workflow, task)?;
    tasks::record(scope, task, (Some(by), Some(record.id)), Happened::Confirmed)?;
    if let Some(approval) = task.progress.early_approval.take().filter(|approval| *approval >= record.id) {
        tasks::grant_approval(scope, task, Some(approval))?;
    }
    if task.state == TaskState::Confirmed {
        scope.store.note_task(task, Actor::Manual, Some(detail), scope.now())?;
    } else {
        // Made now, so that a backup from before the run holds it too.
        task.progress.idempotency_key = Some(tasks::new_idempotency_key(scope));
        tasks::step(scope, task, TaskState::Confirmed, Actor::Manual, Some(detail))?;
    }
    // The requester may have spoken while an approver's confirmation was settling.
    let since = scope.store.history(&party.id, LOOK_BACK)?.into_iter().filter(|later| later.id > record.id);
    for later in since.filter(|later| later.author == Author::Them && later.address == record.address) {
        if later.turn.is_none() || later.turn != record.turn {
            holds::weigh_for(scope, party, task.chat, later.id, Some(task.id))?;
        }
    }
    *task = scope.store.task(task.id)?;
    if task.progress.approved || task.is_held() { Ok(()) } else { ask_the_owner(scope, task) }
}

/// Whether this message is below a prompt for the current values, read back as the daemon wrote it, and below
/// whatever holds the task.
pub fn follows_a_prompt(scope: &Scope, task: &Task, record: &Record) -> Result<bool> {
    let store = scope.store;
    if task.progress.held_by.iter().any(|words| *words > record.id) {
        return Ok(false);
    }
    for turn in &task.progress.prompts {
        let sent = store.attempts_of(*turn)?.into_iter().find(|attempt| attempt.status == SendStatus::Confirmed);
        // A row can be stored late, so an exact time must agree with the order.
        let in_time =
            sent.is_some_and(|sent| record.message.approximate || record.message.at.as_second() >= sent.at.as_second());
        if in_time
            && store.turn(*turn)?.writer() == Some(Writer::Workflow)
            && store.reply_of(*turn)?.is_some_and(|prompt| prompt.id < record.id)
        {
            return Ok(true);
        }
    }
    Ok(false)
}
