//! Running confirmed tasks. `executing` is on disk before an executor starts, and nothing but the
//! owner's word leads back from it.

use std::collections::HashSet;

use anyhow::Result;
use jiff::SignedDuration;

use super::authority::{ask_the_owner, excess_of, needs_the_owner, refuse_if_past_a_limit};
use super::decisions::decision_in;
use super::holds;
use super::lookups::Lookups;
use super::tasks::{self, new_idempotency_key};
use super::telling::{address_for, announce, report_to_group, wording};
use crate::domain::cause::Cause;
use crate::domain::history::{Author, Record};
use crate::domain::ids::TaskId;
use crate::domain::ledger::TaskStep;
use crate::domain::lifecycle::Actor;
use crate::domain::policy::Mode;
use crate::domain::task::events::Happened;
use crate::domain::task::run::{Finding, Order, Outcome, PROTOCOL, Status};
use crate::domain::task::{Asked, Task, TaskState, Topic, Workflow};
use crate::engine::alerts::{self, About};
use crate::engine::channels::Channels;
use crate::engine::port::{Call, Effect, Outside};
use crate::engine::scope::{Resources, Scope};

const MOST_AT_ONCE: usize = 4;

#[derive(Default)]
pub struct Runs {
    /// The tasks whose executors are running.
    running: HashSet<TaskId>,
    lookups: Lookups,
}

impl Runs {
    pub fn is_idle(&self) -> bool {
        self.running.is_empty() && self.lookups.is_idle()
    }

    pub fn take_outcome(&mut self, scope: &Scope, task: TaskId, outcome: &Outcome) -> Result<()> {
        scope.store.write(|| settle(scope, task, outcome))?;
        self.running.remove(&task);
        Ok(())
    }

    pub fn take_finding(&mut self, scope: &Scope, task: TaskId, finding: &Finding) -> Result<()> {
        self.lookups.take(scope, task, finding)
    }

    /// Gives whether a task moved.
    pub fn advance_all(
        &mut self,
        channels: &Channels,
        resources: &Resources,
        outside: &mut dyn Outside,
    ) -> Result<bool> {
        let (Resources { store, config, .. }, mut moved) = (resources, false);
        for task in store.tasks_in_states(&[TaskState::Executing])? {
            if !self.running.contains(&task.id) {
                let why = "the daemon stopped while it ran, so it may or may not be done";
                self.take_outcome(&resources.scope(), task.id, &Outcome::because(Status::Manual, why))?;
                moved = true;
            }
        }
        for mut task in store.open_tasks()? {
            let scope = &resources.scope();
            let workflow = config.workflow_of(&task.party).filter(|workflow| workflow.id == task.workflow);
            // A leap of the clock since its last step does not count towards its age.
            let leap = SignedDuration::from_secs((tasks::clock_lead(scope)? - task.progress.clock_lead).max(0));
            let Some(workflow) = workflow.filter(|workflow| scope.now() <= task.updated_at + workflow.expire + leap)
            else {
                store.write(|| expire(scope, &mut task))?;
                continue;
            };
            if lacks_a_new_field(workflow, &task) {
                store.write(|| ask_for_more(scope, &mut task, workflow))?;
                moved = true;
            }
            let holds = task.progress.holds;
            holds::weigh_the_rest(scope, &mut task)?;
            moved |= task.progress.holds > holds;
            if task.progress.approved
                && self.running.len() < MOST_AT_ONCE
                && !must_wait(scope, channels, &task, workflow)?
            {
                moved = true;
                if let Some(call) = store.write(|| begin_run(scope, &mut task, workflow))? {
                    self.running.insert(task.id);
                    outside.start(Effect::Call(call.into()), config);
                }
            }
        }
        Ok(self.lookups.advance(&resources.scope(), config, outside)? || moved)
    }
}

fn expire(scope: &Scope, task: &mut Task) -> Result<()> {
    let was_confirmed = task.state == TaskState::Confirmed;
    tasks::void_prompts(scope, task)?;
    tasks::step(scope, task, TaskState::Expired, Actor::Machine, None)?;
    if was_confirmed {
        alerts::raise(scope, About::Task(task), "expired", Cause::TaskExpired)?;
        report_to_group(scope, task)?;
    }
    Ok(())
}

/// The config has gained a field since it had all its values. One that was erased, or has run, is for the owner.
fn lacks_a_new_field(workflow: &Workflow, task: &Task) -> bool {
    let was_whole = task.state != TaskState::NeedInfo && !task.fields.is_empty() && task.progress.runs == 0;
    was_whole && !workflow.missing(&task.fields).is_empty()
}

fn ask_for_more(scope: &Scope, task: &mut Task, workflow: &Workflow) -> Result<()> {
    tasks::void_prompts(scope, task)?;
    tasks::withdraw_confirmation(task);
    tasks::step(scope, task, TaskState::NeedInfo, Actor::Machine, None)?;
    let party = scope.config.party(&task.party)?;
    let (question, occasion) =
        (wording(scope, workflow, party).question(task, &[]), format!("{}-lacks-{}", task.id, scope.now()));
    let asking = announce(scope, (party, &task.address), &occasion, question.into(), |turn| {
        turn.sender = task.requester.clone().filter(|_| party.group);
        turn.progress.tell_of(vec![task.id]);
        turn.progress.asked = Some(Asked { topic: Topic::Values, tasks: vec![task.id], misses: 0 });
    });
    asking.map(drop)
}

/// While paused, or while a cancellation may be unread, or read and not yet dealt with.
fn must_wait(scope: &Scope, channels: &Channels, task: &Task, workflow: &Workflow) -> Result<bool> {
    let store = scope.store;
    let is_read = channels.get(&task.address.channel).is_some_and(|slot| slot.has_read_all_of(&task.address));
    if !is_read || !task.progress.unweighed.is_empty() || store.chat(&task.address)?.problem.is_some() {
        return Ok(true);
    }
    for turn in store.unsettled_in(task.chat)? {
        let undecided = !turn.progress.accepts_no_more && turn.stage.draft().is_none() && !turn.is_attempted();
        if undecided
            && workflow.may_decide(turn.sender.as_deref(), task)
            && store
                .messages_of(turn.id)?
                .iter()
                .any(|record| turn.is_open() || Some(record.id) > task.progress.confirmed_by)
        {
            return Ok(true);
        }
    }
    store.is_paused(&task.party)
}

/// Records the attempt and gives what to run, or settles a task that must not run.
fn begin_run(scope: &Scope, task: &mut Task, workflow: &Workflow) -> Result<Option<Call>> {
    let confirmation = task.progress.confirmed_by.map(|id| scope.store.message(id)).transpose()?.flatten();
    let party = scope.config.party(&task.party)?;
    let still_confirms = |record: Record| match record.author {
        Author::Owner => workflow.ruling_in(&record.message.text, &party.mention).is_some(),
        _ => decision_in(scope, party, &record.message).is_some(),
    };
    let stands = confirmation.is_some_and(still_confirms);
    let executor = match scope.config.executor_for(workflow, &task.fields) {
        _ if !matches!(party.mode, Mode::Auto | Mode::Review) => Err("executors run only in auto and review modes"),
        _ if !workflow.missing(&task.fields).is_empty() => Err("it no longer has all its values"),
        _ if !stands && task.progress.runs == 0 => Err("its confirmation was taken back or edited"),
        // Cancelling it would hide that an earlier run may have been done.
        _ if task.progress.runs > 0 && excess_of(scope, workflow, task)?.is_some() => {
            Err("it would go past a limit on amounts")
        }
        found => found.ok_or("the config no longer has its executor"),
    };
    let (name, executor) = match executor {
        Ok(found) => found,
        Err(why) => return settle(scope, task.id, &Outcome::because(Status::Manual, why)).map(|()| None),
    };
    task.amount = workflow.amount_in(&task.fields).or(task.amount);
    if !is_still_allowed(scope, task, workflow)? {
        return report_to_group(scope, task).map(|()| None);
    }
    task.progress.runs += 1;
    let idempotency_key = task.progress.idempotency_key.get_or_insert_with(|| new_idempotency_key(scope)).clone();
    let run = TaskStep::Run { executor: executor.kind.word(), run: task.progress.runs };
    tasks::step(scope, task, TaskState::Executing, Actor::Machine, Some(run))?;
    if let Some(person) = executor.hands_over_to().map(|person| scope.config.party(person)).transpose()? {
        // With no way to reach them, the alert to the owner is the hand-over.
        if let Ok(address) = address_for(scope, person, None) {
            let (words, occasion) = (
                wording(scope, workflow, party).hand_over(task),
                format!("{}-{}-by-hand", task.id, task.progress.runs),
            );
            announce(scope, (person, address), &occasion, words.into(), |turn| turn.progress.tell_of(vec![task.id]))?;
        }
    }
    let (workflow, requester, fields) = (workflow.id.clone(), task.requester.clone(), task.fields.clone());
    let order = Order { protocol: PROTOCOL, task: task.id, workflow, idempotency_key, requester, fields };
    Ok(Some(Call::Execute { executor: name.clone(), order }))
}

/// The config, the day's total or the clock may have changed since it was confirmed.
fn is_still_allowed(scope: &Scope, task: &mut Task, workflow: &Workflow) -> Result<bool> {
    if refuse_if_past_a_limit(scope, workflow, task)? {
        return Ok(false);
    }
    let may_have_expired = scope.now() > task.updated_at + workflow.expire;
    if task.approver.is_some() || !may_have_expired && !needs_the_owner(scope, workflow, task)? {
        return Ok(true);
    }
    tasks::withdraw_approval(task);
    scope.store.note_task(task, Actor::Machine, Some(TaskStep::Approval { approved: false }), scope.now())?;
    ask_the_owner(scope, task).map(|()| false)
}

fn settle(scope: &Scope, id: TaskId, Outcome { status, message, why, extra, stderr }: &Outcome) -> Result<()> {
    let mut task = scope.store.task(id)?;
    let next = match status {
        Status::Executed => TaskState::Executed,
        Status::Failed => TaskState::ExecuteFailed,
        Status::Manual => TaskState::NeedManual,
    };
    task.progress.message.clone_from(message);
    task.progress.extra.clone_from(extra);
    // Its requester may have been forgotten while it ran.
    if task.fields.is_empty() {
        (task.progress.message, task.progress.extra) = Default::default();
    } else {
        let (message, why, extra, stderr) = (message.clone(), why.clone(), extra.clone(), stderr.clone());
        let ran = Happened::Ran { run: task.progress.runs, status: *status, message, why, extra, stderr };
        tasks::record(scope, &task, (None, None), ran)?;
    }
    tasks::step(scope, &mut task, next, Actor::Machine, Some(TaskStep::Result { why: why.clone() }))?;
    if *status != Status::Executed {
        let cause = Cause::TaskNotDone { task: id, in_doubt: *status == Status::Manual, why: why.clone() };
        alerts::raise(scope, About::Task(&task), scope.now(), cause)?;
    }
    report_to_group(scope, &task)
}
