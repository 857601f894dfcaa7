//! The statement: the tasks that the owner picks, and what they come to.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use serde::Serialize;

use super::tasks::TaskDetail;
use crate::config::Config;
use crate::domain::amount::Amount;
use crate::domain::task::{Task, TaskState};
use crate::domain::text::fold;
use crate::store::{Store, TaskFilter};

/// A telephone number may be typed without its country, but not as a mere ending.
const FEWEST_DIGITS: usize = 7;

pub struct Statement {
    /// Oldest first.
    pub tasks: Vec<TaskDetail>,
    /// The limit left out earlier ones.
    pub is_cut: bool,
}

/// The tasks of one workflow in one state.
#[derive(Debug, Serialize)]
pub struct Total<'a> {
    pub workflow: &'a str,
    pub state: TaskState,
    pub tasks: usize,
    /// `None` if none of them has an amount.
    pub amount: Option<Amount>,
    /// The same sum, with the `amount` of an executor's answer wherever it gave one.
    pub reported: Option<Amount>,
}

impl Statement {
    /// `by` holds requesters. If it is empty, anyone will do.
    pub fn read(
        store: &Store,
        config: &Config,
        filter: &TaskFilter,
        by: &[String],
        most: Option<usize>,
    ) -> Result<Self> {
        let mut tasks = store.filtered_tasks(filter, most.filter(|_| by.is_empty()).map(|most| most + 1))?;
        if !by.is_empty() {
            let mut known = HashMap::new();
            tasks.retain(|task| {
                let is_picked = || by.iter().any(|name| is_from(task, name, config));
                *known.entry((task.chat, task.requester.clone())).or_insert_with(is_picked)
            });
        }
        let left_out = tasks.len().saturating_sub(most.unwrap_or(usize::MAX));
        Ok(Self { tasks: tasks.into_iter().skip(left_out).map(TaskDetail::of).collect(), is_cut: left_out > 0 })
    }

    pub fn totals(&self) -> Vec<Total<'_>> {
        let add = |sum: Option<Amount>, amount: Option<Amount>| sum.into_iter().chain(amount).reduce(|a, b| a + b);
        let mut totals = BTreeMap::new();
        for task in &self.tasks {
            let (workflow, state) = (task.status.workflow.as_str(), task.status.state);
            let empty = Total { workflow, state, tasks: 0, amount: None, reported: None };
            let total = totals.entry((workflow, state)).or_insert(empty);
            let reported = task.extra.get("amount").filter(|_| state == TaskState::Executed);
            let reported = reported.and_then(|amount| Amount::exact(amount).or_else(|_| Amount::read(amount)).ok());
            total.tasks += 1;
            total.amount = add(total.amount, task.amount);
            total.reported = add(total.reported, reported.or(task.amount));
        }
        totals.into_values().collect()
    }
}

/// `name` is a nickname, a handle, or the id or name of a listed person.
fn is_from(task: &Task, name: &str, config: &Config) -> bool {
    let same = |a: &str, b: &str| fold(a).to_lowercase() == fold(b).to_lowercase();
    let digits = |text: &str| text.replace(|c: char| !c.is_ascii_digit(), "");
    let own_chat = Some(task.address.handle.as_str()).filter(|_| !task.address.group);
    let Some(sender) = own_chat.or(task.requester.as_deref()) else { return false };
    let typed_number = digits(name.trim_start_matches('0'));
    let is_number = sender.starts_with('+') && typed_number.len() >= FEWEST_DIGITS && sender.ends_with(&typed_number);
    let mut listed =
        config.parties.iter().filter(|party| !party.group && (same(&party.id, name) || same(&party.name, name)));
    same(sender, name)
        || is_number
        || listed.any(|party| {
            party.id == task.party
                || party.addresses.iter().any(|at| at.channel == task.address.channel && same(&at.handle, sender))
        })
}
