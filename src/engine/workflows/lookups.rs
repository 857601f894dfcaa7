//! Looking a request up before its prompt. A lookup changes nothing, so one that was cut short is asked again.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::Result;

use super::exchange::prompt_for;
use super::telling::{announce, home_of};
use crate::config::Config;
use crate::domain::ids::{TaskId, TurnId};
use crate::domain::policy::Mode;
use crate::domain::task::run::{Finding, PROTOCOL, Query};
use crate::domain::task::{Asked, Fields, Task, TaskState, Topic};
use crate::engine::port::{Call, Effect, Outside};
use crate::engine::scope::Scope;

const MOST_AT_ONCE: usize = 4;

/// The values that each lookup under way was asked about.
#[derive(Default)]
pub struct Lookups(HashMap<TaskId, Fields>);

impl Lookups {
    pub fn is_idle(&self) -> bool {
        self.0.is_empty()
    }

    pub fn take(&mut self, scope: &Scope, id: TaskId, finding: &Finding) -> Result<()> {
        let mut task = scope.store.task(id)?;
        if task.state == TaskState::WaitConfirm && self.0.get(&id) == Some(&task.fields) {
            task.progress.lookup = Some(finding.clone());
            scope.store.write(|| scope.store.save_task(&task))?;
        }
        self.0.remove(&id);
        Ok(())
    }

    /// Gives whether a prompt has begun.
    pub fn advance(&mut self, scope: &Scope, config: &Arc<Config>, outside: &mut dyn Outside) -> Result<bool> {
        let (mut due, mut moved) = (BTreeMap::<TurnId, Vec<Task>>::new(), false);
        for task in scope.store.tasks_in_states(&[TaskState::WaitConfirm])? {
            if let Some(turn) = task.progress.prompt_due.filter(|_| !task.fields.is_empty()) {
                due.entry(turn).or_default().push(task);
            }
        }
        let is_waiting = |task: &&Task| {
            task.progress.lookup.is_none()
                && config.lookups.contains_key(&task.workflow)
                && home_of(scope, task).is_some_and(|(party, _)| party.mode >= Mode::Review)
        };
        for (turn, mut tasks) in due {
            if !tasks.iter().any(|task| is_waiting(&task)) {
                scope.store.write(|| prompt(scope, turn, &mut tasks))?;
                moved = true;
            }
            for Task { id, workflow, requester, fields, party, .. } in tasks.iter().filter(is_waiting).cloned() {
                if self.0.len() < MOST_AT_ONCE && !self.0.contains_key(&id) && !scope.store.is_paused(&party)? {
                    self.0.insert(id, fields.clone());
                    let query = Query { protocol: PROTOCOL, task: id, workflow, requester, fields };
                    outside.start(Effect::Call(Call::LookUp(query).into()), config);
                }
            }
        }
        Ok(moved)
    }
}

/// One prompt for all the tasks that the turn `asking` began.
fn prompt(scope: &Scope, asking: TurnId, tasks: &mut [Task]) -> Result<()> {
    let (asking, ids) = (scope.store.turn(asking)?, tasks.iter().map(|task| task.id).collect::<Vec<_>>());
    let mut prompting = None;
    if let Some((party, workflow)) = tasks.first().and_then(|task| home_of(scope, task)) {
        let words = prompt_for(scope, workflow, party, tasks)?;
        let turn = announce(scope, (party, &asking.address), &format!("prompt-{}", asking.id), words, |turn| {
            (turn.sender, turn.mode) = (asking.sender.clone(), turn.mode.min(asking.mode));
            let own = Asked { topic: Topic::Confirmation, tasks: ids.clone(), misses: 0 };
            turn.progress.asked = asking.progress.asked.clone().or(Some(own));
            turn.progress.tell_of(ids);
        })?;
        prompting = Some(turn.id);
    }
    for task in tasks {
        task.progress.prompt_due = None;
        task.progress.prompts.extend(prompting);
        scope.store.save_task(task)?;
    }
    Ok(())
}
