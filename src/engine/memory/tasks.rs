//! Which tasks a chat's agent is told of.

use anyhow::Result;

use crate::domain::context::TaskBrief;
use crate::domain::history::Record;
use crate::domain::ids::ChatId;
use crate::domain::policy::Party;
use crate::domain::task::{Task, Workflow};
use crate::engine::scope::Scope;

const RECENT_TASKS: usize = 10;

/// The tasks that `text` names and `party` may know of. Someone who asks in their own chat knows only of their own.
pub fn tasks_named_in<'a>(scope: &Scope<'a>, party: &Party, text: &str) -> Result<Vec<(&'a Workflow, Task)>> {
    let mut named = Vec::new();
    for workflow in &scope.config.workflows {
        let is_a_reader = workflow.readers.contains(&party.id);
        if is_a_reader || workflow.parties.contains(&party.id) {
            let tasks = scope.store.tasks_named_in(workflow, text)?.into_iter();
            named.extend(tasks.filter(|task| is_a_reader || task.is_known_to(party)).map(|task| (workflow, task)));
        }
    }
    Ok(named)
}

/// The chat's latest, and then those that the `new` messages name, since the first are the first to be cut.
pub fn briefs(scope: &Scope, party: &Party, chat: ChatId, new: &[Record]) -> Result<Vec<TaskBrief>> {
    let texts = new.iter().flat_map(|record| record.message.quote.iter().chain([&record.message.text]));
    let named = tasks_named_in(scope, party, &texts.map(String::as_str).collect::<Vec<_>>().join("\n"))?;
    let mut latest = scope.store.latest_tasks_in(chat, RECENT_TASKS)?;
    latest.retain(|task| named.iter().all(|(_, named)| named.id != task.id));
    let brief = |task: Task| TaskBrief {
        held: task.is_held(),
        workflow: None,
        id: task.id,
        state: task.state,
        requester: task.requester,
        fields: task.fields,
    };
    // What was said in another chat stays there.
    let named = named.into_iter().map(|(workflow, mut task)| {
        if task.party == party.id {
            return brief(task);
        }
        let shown = workflow.names_in(&task.fields).into_iter().map(str::to_owned).collect::<Vec<_>>();
        task.fields.retain(|name, value| shown.contains(value) || workflow.route_by.as_ref() == Some(name));
        TaskBrief { workflow: Some(workflow.name.clone()), requester: None, ..brief(task) }
    });
    Ok(latest.into_iter().map(brief).chain(named).collect())
}
