//! What a turn in a workflow's group does to tasks, and the one reply that the daemon writes for it.

use anyhow::{Context, Result};

use super::decisions::{decision_in, near_miss_in, prompted};
use super::tasks;
use crate::domain::cause::Cause;
use crate::domain::history::{Author, Record};
use crate::domain::ids::TaskId;
use crate::domain::ledger::TaskStep;
use crate::domain::lifecycle::{Actor, Outcome};
use crate::domain::policy::{Mode, Party, without_mentions};
use crate::domain::send::SendStatus;
use crate::domain::task::decision::{Decision, Wish, number_in};
use crate::domain::task::request::{Attachment, Suggestion};
use crate::domain::task::{Approval, Fields, Task, TaskState, Workflow};
use crate::domain::turn::{Draft, Turn, Writer};
use crate::engine::alerts::{self, About};
use crate::engine::journal;
use crate::engine::memory::GROUP_LINES;
use crate::engine::scope::Scope;
use crate::store::Mark;
use crate::wording::tasks::Wording;

/// How far back a sender's last task is looked for, to say what became of it.
const LOOK_BACK: usize = 50;

/// For a turn that gets no reply: a cancellation counts in any mode.
pub fn take_cancellations(scope: &Scope, turn: &Turn, party: &Party) -> Result<()> {
    let Some(workflow) = scope.config.workflow_of(&party.id) else { return Ok(()) };
    for record in scope.store.messages_of(turn.id)? {
        if let Some(decision @ Decision { wish: Wish::Cancel, .. }) = decision_in(scope, party, &record.message) {
            Exchange::new(scope, turn, workflow, party).take_decision(decision, &record, false)?;
        }
    }
    Ok(())
}

/// Takes in the agent's values, then the turn's decisions. The caller commits the turn.
pub fn take_request(scope: &Scope, turn: &mut Turn, party: &Party, suggestion: Option<&Suggestion>) -> Result<()> {
    let workflow = scope.config.workflow_of(&party.id).context("the group has no workflow")?;
    let messages = scope.store.messages_of(turn.id)?;
    // The turn's steps so far come before the task's in the ledger.
    journal::commit(scope, turn)?;
    let mut exchange = Exchange::new(scope, turn, workflow, party);
    if turn.sender.is_none() {
        exchange.say(exchange.wording.nameless().to_owned());
        alerts::raise(scope, About::Turn(turn), "", Cause::NamelessRequest)?;
    } else {
        suggestion.map(|suggestion| exchange.take_values(suggestion, &messages, party)).transpose()?;
        let mut decisions: Vec<_> =
            messages.iter().filter_map(|record| Some((decision_in(scope, party, &record.message)?, record))).collect();
        let assents =
            messages.iter().filter(|record| near_miss_in(scope, party, &record.message) == Some(Wish::Confirm)).count();
        // Raising the mode must not release a confirmation that came in a trial.
        let undisturbed = decisions.len() + assents == messages.len() && turn.mode >= Mode::Review;
        if decisions.is_empty() && suggestion.is_none() {
            for task in prompted(scope, party, turn.chat, turn.sender.as_deref())? {
                exchange.say(exchange.wording.needs_the_phrase().to_owned());
                exchange.show(&task);
            }
        }
        // A cancellation wins over a confirmation beside it, whichever came first.
        decisions.sort_by_key(|(decision, _)| decision.wish == Wish::Confirm);
        decisions.dedup_by_key(|(decision, _)| *decision);
        for (decision, record) in decisions {
            exchange.take_decision(decision, record, undisturbed)?;
        }
    }
    let (lines, task) = exchange.finish()?;
    (turn.progress.accepts_no_more, turn.progress.task) = (true, task);
    if lines.is_empty() {
        return Ok(turn.close(Outcome::Confirmed, Actor::Machine, None)?);
    }
    let text = scope.config.identity.unsigned(&lines.join("\n"));
    Ok(turn.take_draft(Draft { text, writer: Writer::Workflow }, "")?)
}

struct Exchange<'a> {
    scope: &'a Scope<'a>,
    turn: &'a Turn,
    workflow: &'a Workflow,
    wording: Wording<'a>,
    lines: Vec<String>,
    /// The tasks that the reply ends with, each as it stands when all is done.
    shown: Vec<TaskId>,
}

impl<'a> Exchange<'a> {
    fn new(scope: &'a Scope, turn: &'a Turn, workflow: &'a Workflow, party: &'a Party) -> Self {
        let wording = tasks::wording(scope, workflow, party);
        Self { scope, turn, workflow, wording, lines: Vec::new(), shown: Vec::new() }
    }

    fn say(&mut self, line: String) {
        if !self.lines.contains(&line) {
            self.lines.push(line);
        }
    }

    fn show(&mut self, task: &Task) {
        if !self.shown.contains(&task.id) {
            self.shown.push(task.id);
        }
    }

    fn finish(mut self) -> Result<(Vec<String>, Option<TaskId>)> {
        for id in &self.shown {
            let mut task = self.scope.store.task(*id)?;
            self.lines.push(match task.state {
                TaskState::NeedInfo => self.wording.question(&task),
                TaskState::WaitConfirm => {
                    task.progress.prompts.push(self.turn.id);
                    self.scope.store.save_task(&task)?;
                    self.wording.prompt(&task)
                }
                _ => self.wording.standing(&task),
            });
        }
        Ok((self.lines, self.shown.first().copied()))
    }

    fn open_tasks(&self, chosen: impl Fn(&Task) -> bool) -> Result<Vec<Task>> {
        let mut tasks = self.scope.store.open_tasks()?;
        tasks.retain(|task| task.chat == self.turn.chat && task.workflow == self.workflow.id && chosen(task));
        Ok(tasks)
    }

    fn take_values(&mut self, suggestion: &Suggestion, new: &[Record], party: &Party) -> Result<()> {
        let store = self.scope.store;
        let around = store.history(&party.id, GROUP_LINES + new.len())?;
        let by_people = around.iter().filter(|record| record.author != Author::Agent).chain(new);
        let said: Vec<String> = by_people
            .flat_map(|record| record.message.quote.iter().chain([&record.message.text]))
            .map(|text| without_mentions(text, &party.mention))
            .collect();
        let values = self.workflow.check(suggestion, &said.iter().map(String::as_str).collect::<Vec<_>>());
        let own = self.open_tasks(|task| task.is_by(self.turn.sender.as_deref()))?;
        // A number beside a whole other key is more likely part of a reason or an order.
        let typed = new
            .iter()
            .rev()
            .filter(|_| self.workflow.key_of(&values.accepted).is_none())
            .find_map(|record| number_in(&record.message.text));
        let task = match self.workflow.attach(&values.accepted, typed.or(suggestion.id), &own) {
            Attachment::To(task) => Some(task.clone()),
            Attachment::New => None,
            Attachment::Unclear(candidates) => {
                self.say(self.wording.which(&candidates));
                return Ok(());
            }
        };
        let mut fields = values.over(task.as_ref().map_or(&Fields::new(), |task| &task.fields), suggestion);
        fields.retain(|name, _| self.workflow.fields.iter().any(|field| field.name == *name));
        let key = self.workflow.key_of(&fields);
        match (self.repeated(&fields, task.as_ref())?, task) {
            (Some(existing), task) => {
                self.say(self.wording.repeated(&existing));
                if let Some(mut task) = task {
                    tasks::cancel(
                        self.scope,
                        &mut task,
                        Actor::Machine,
                        TaskStep::Repeat { turn: self.turn.id, repeats: existing.id },
                    )?;
                    self.show(&task);
                }
            }
            (None, None) if fields.is_empty() => self.say(self.wording.not_understood()),
            (None, Some(task)) if task.fields == fields => self.show(&task),
            (None, task) => {
                let mut task =
                    task.map_or_else(|| store.begin_task(&self.workflow.id, self.turn, self.scope.now()), Ok)?;
                tasks::void_prompts(self.scope, &mut task)?;
                let next = if self.workflow.missing(&fields).is_empty() {
                    TaskState::WaitConfirm
                } else {
                    TaskState::NeedInfo
                };
                (task.fields, task.key, task.progress.approved, task.progress.confirmed_by) =
                    (fields, key, false, None);
                task.progress.key_fields.clone_from(&self.workflow.key);
                tasks::step(
                    self.scope,
                    &mut task,
                    next,
                    Actor::Machine,
                    Some(TaskStep::Values { turn: self.turn.id, doubted: values.doubted }),
                )?;
                self.show(&task);
            }
        }
        Ok(())
    }

    /// The task, other than their `own`, that these values ask for again.
    fn repeated(&self, fields: &Fields, own: Option<&Task>) -> Result<Option<Task>> {
        let Some(key) = self.workflow.key_of(fields) else { return Ok(None) };
        let mut others = self.scope.store.keyed_tasks(self.workflow, &self.scope.config.workflows)?;
        others.retain(|other| own.is_none_or(|own| own.id != other.id));
        let holder = others.iter().find(|other| other.key.as_ref() == Some(&key)).cloned();
        Ok(holder.or_else(|| self.workflow.repeated_among(fields, others)))
    }

    /// The task that a decision means. If there is not exactly one, the reply says so.
    fn meant(&mut self, decision: Decision) -> Result<Option<Task>> {
        let (store, sender) = (self.scope.store, self.turn.sender.as_deref());
        let recent = store.latest_tasks_in(self.turn.chat, LOOK_BACK)?;
        let mut candidates = match decision.task {
            Some(id) => store.task_in(self.turn.chat, id)?.into_iter().collect(),
            None => self.open_tasks(|task| self.workflow.may_decide(sender, task))?,
        };
        if decision.wish == Wish::Confirm && candidates.iter().any(|task| task.state == TaskState::WaitConfirm) {
            candidates.retain(|task| task.state == TaskState::WaitConfirm);
        }
        if candidates.is_empty() && decision.task.is_none() {
            let latest = |task: &&Task| task.state == TaskState::WaitConfirm || task.is_by(sender);
            candidates.extend(recent.iter().rfind(latest).or(recent.last()).cloned());
        }
        self.say(match &candidates[..] {
            [task] if self.workflow.may_decide(sender, task) => return Ok(candidates.pop()),
            [_] => self.wording.not_yours().to_owned(),
            [] => self.wording.nothing_open().to_owned(),
            several => self.wording.which(&several.iter().collect::<Vec<_>>()),
        });
        Ok(None)
    }

    fn take_decision(&mut self, decision: Decision, record: &Record, undisturbed: bool) -> Result<()> {
        let Some(mut task) = self.meant(decision)? else { return Ok(()) };
        let detail = TaskStep::Decision { turn: self.turn.id, message: record.id };
        match (decision.wish, task.state) {
            (Wish::Cancel, state) if state.is_open() => tasks::cancel(self.scope, &mut task, Actor::Manual, detail)?,
            (Wish::Confirm, TaskState::WaitConfirm) if record.message.forgeable => {
                self.say(self.wording.not_by_sms().to_owned());
                return Ok(());
            }
            (Wish::Confirm, TaskState::WaitConfirm) if undisturbed && self.follows_a_prompt(&task, record)? => {
                task.progress.confirmed_by = Some(record.id);
                task.progress.confirmations += 1;
                // Made now, so that a backup from before the run holds it too.
                task.progress.idempotency_key = Some(tasks::new_idempotency_key(self.scope));
                // One from a restored copy may have been confirmed and run since that was made.
                let is_restored = Some(task.id.0) <= self.scope.store.mark(Mark::RestoredTask)?;
                task.progress.approved = self.workflow.approval == Approval::Requester && !is_restored;
                tasks::step(self.scope, &mut task, TaskState::Confirmed, Actor::Manual, Some(detail))?;
                if task.progress.approved {
                    // The result is the answer.
                    return Ok(());
                }
                let version = task.version();
                alerts::raise(self.scope, About::Task(&task), version, Cause::TaskConfirmed { version })?;
            }
            (Wish::Confirm, TaskState::WaitConfirm) => self.say(self.wording.confirm_again().to_owned()),
            _ => {}
        }
        self.show(&task);
        Ok(())
    }

    /// Whether a prompt for the current values was read back, as the daemon wrote it, above this message.
    fn follows_a_prompt(&self, task: &Task, record: &Record) -> Result<bool> {
        let store = self.scope.store;
        for turn in &task.progress.prompts {
            let sent = store.attempts_of(*turn)?.into_iter().find(|attempt| attempt.status == SendStatus::Confirmed);
            // A row can be stored late, so an exact time must agree with the order.
            let in_time = sent
                .is_some_and(|sent| record.message.approximate || record.message.at.as_second() >= sent.at.as_second());
            if in_time
                && store.turn(*turn)?.writer() == Some(Writer::Workflow)
                && store.reply_of(*turn)?.is_some_and(|prompt| prompt.id < record.id)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
