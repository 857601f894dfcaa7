//! A task's steps outside any turn: the owner's verdicts, and telling the group.

use anyhow::{Context, Result, ensure};

use crate::domain::ids::TaskId;
use crate::domain::ledger::{Grounds, TaskStep};
use crate::domain::lifecycle::{Actor, Outcome};
use crate::domain::message::Address;
use crate::domain::policy::Party;
use crate::domain::task::{Task, TaskState, Workflow};
use crate::domain::turn::{Draft, Turn, Writer};
use crate::engine::journal;
use crate::engine::protocol::Verdict;
use crate::engine::scope::Scope;
use crate::wording::tasks::Wording;

/// How many messages back the channel that was used last is looked for.
const LOOK_BACK: usize = 50;

pub fn wording<'a>(scope: &Scope<'a>, workflow: &'a Workflow, party: &'a Party) -> Wording<'a> {
    Wording { workflow, owner: &scope.config.identity.owner, mention: party.mention.first().map_or("", String::as_str) }
}

pub fn step(scope: &Scope, task: &mut Task, next: TaskState, actor: Actor, step: Option<TaskStep>) -> Result<()> {
    scope.store.step_task(task, next, actor, step, scope.now())
}

pub fn cancel(scope: &Scope, task: &mut Task, actor: Actor, why: TaskStep) -> Result<()> {
    void_prompts(scope, task)?;
    step(scope, task, TaskState::Cancelled, actor, Some(why))
}

/// No prompt so far counts any more, and one that has not gone stays unsent.
pub fn void_prompts(scope: &Scope, task: &mut Task) -> Result<()> {
    for id in std::mem::take(&mut task.progress.prompts) {
        let turn = scope.store.turn(id)?;
        if turn.is_open() {
            dismiss_unless_attempted(scope, turn)?;
        }
    }
    Ok(())
}

fn dismiss_unless_attempted(scope: &Scope, mut turn: Turn) -> Result<()> {
    if !turn.is_attempted() {
        turn.close(Outcome::Dismissed, Actor::Machine, Some(Grounds::Why("the task has moved on")))?;
    }
    journal::commit(scope, &mut turn)
}

pub fn decide_task(scope: &Scope, id: TaskId, verdict: Verdict) -> Result<Task> {
    let mut task = scope.store.task(id)?;
    let (state, by_owner) = (task.state, TaskStep::Verdict { by: "owner" });
    let has_run = matches!(state, TaskState::NeedManual | TaskState::ExecuteFailed);
    ensure!(
        has_run || matches!(verdict, Verdict::Approve { .. } | Verdict::Cancel),
        "task {id} is {state}; only one that failed or needs a person can be resolved"
    );
    task.progress.message = None;
    match verdict {
        Verdict::Approve { version } => {
            ensure!(task.awaits_approval(), "task {id} is {state} and does not wait for approval");
            ensure!(
                version == task.version(),
                "the values of task {id} have changed; `tasks` shows them under a new id"
            );
            task.progress.approved = true;
            scope.store.note_task(&task, Actor::Manual, Some(TaskStep::Approval { approved: true }), scope.now())?;
        }
        Verdict::Retry => {
            // After a certain failure, a server that remembers the key would only repeat its refusal.
            task.progress.idempotency_key.take_if(|_| state == TaskState::ExecuteFailed);
            task.progress.approved = true;
            step(scope, &mut task, TaskState::Confirmed, Actor::Manual, Some(by_owner))?;
        }
        Verdict::Cancel => cancel(scope, &mut task, Actor::Manual, by_owner)?,
        Verdict::Executed => step(scope, &mut task, TaskState::Executed, Actor::Manual, Some(by_owner))?,
        Verdict::Failed => step(scope, &mut task, TaskState::ExecuteFailed, Actor::Manual, Some(by_owner))?,
    }
    if has_run {
        // Nobody must be asked to do by hand what the owner has since settled.
        let mut hand_overs = scope.store.unsettled_turns()?;
        hand_overs.retain(|turn| turn.progress.task == Some(task.id) && turn.party != task.party);
        hand_overs.into_iter().try_for_each(|turn| dismiss_unless_attempted(scope, turn))?;
    }
    if task.state != TaskState::Confirmed {
        report_to_group(scope, &task)?;
    }
    Ok(task)
}

pub fn report_to_group(scope: &Scope, task: &Task) -> Result<()> {
    let listed = scope.config.party_at(&task.address).filter(|party| party.id == task.party);
    let Some((party, workflow)) = listed.zip(scope.config.workflow_of(&task.party)) else { return Ok(()) };
    announce(scope, task, party, &task.address, wording(scope, workflow, party).result(task))
}

/// Starts a turn with the daemon's own words, which pass the gates and the chat's mode like any draft.
pub fn announce(scope: &Scope, task: &Task, party: &Party, address: &Address, text: String) -> Result<()> {
    let (store, request) =
        (scope.store, format!("task-{}-{}-{}-{}", task.id, task.progress.runs, task.state, party.id));
    if store.turn_by_request(&request)?.is_some() {
        return Ok(());
    }
    let given = (request.as_str(), Some(Draft { text, writer: Writer::Workflow }));
    let mut turn = store.begin_turn(&store.chat(address)?, None, party.mode, Some(given), scope.now())?;
    (turn.progress.accepts_no_more, turn.progress.task) = (true, Some(task.id));
    store.save_turn(&turn)
}

/// The enabled handle that was used last, on `channel` if one is named.
pub fn address_for<'a>(scope: &Scope, party: &'a Party, channel: Option<&str>) -> Result<&'a Address> {
    let (enabled, history) = (scope.config.channels(), scope.store.history(&party.id, LOOK_BACK)?);
    let usable = party.addresses.iter().filter(|address| {
        enabled.contains(&address.channel.as_str()) && channel.is_none_or(|channel| channel == address.channel)
    });
    let last_use = |address: &&Address| history.iter().rposition(|record| record.address == **address);
    let chosen = usable.rev().max_by_key(last_use);
    chosen.with_context(|| format!("`{}` has no handle on an enabled channel of that name", party.id))
}

pub fn new_idempotency_key(scope: &Scope) -> String {
    format!("{:032x}", scope.random().u128(..))
}
