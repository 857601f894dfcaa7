//! The statement: the tasks that the owner picks, and what they come to.

use std::collections::HashMap;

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

#[derive(Default)]
pub struct Choice {
    pub filter: TaskFilter,
    /// Requesters. If there are none, anyone will do.
    pub by: Vec<String>,
    /// Only the latest so many.
    pub most: Option<usize>,
}

#[derive(Default)]
pub struct Statement {
    /// By workflow and state.
    pub totals: Vec<Total>,
    /// The limit left out earlier tasks.
    pub is_cut: bool,
}

/// The tasks of one workflow in one state.
#[derive(Debug, Serialize)]
pub struct Total {
    pub workflow: String,
    pub state: TaskState,
    pub tasks: usize,
    /// `None` if none of them has an amount.
    pub amount: Option<Amount>,
    /// The same sum, with the `amount` of an executor's answer wherever it gave one.
    pub reported: Option<Amount>,
}

impl Statement {
    /// Hands `each` the chosen tasks, oldest first.
    pub fn read(
        store: &Store,
        config: &Config,
        choice: &Choice,
        mut each: impl FnMut(TaskDetail) -> Result<()>,
    ) -> Result<Self> {
        let (mut statement, mut known) = (Self::default(), HashMap::new());
        let mut is_picked = |task: &Task| {
            let is_from_one = || choice.by.iter().any(|name| is_from(task, name, config));
            choice.by.is_empty() || *known.entry((task.chat, task.requester.clone())).or_insert_with(is_from_one)
        };
        let is_cut = store.with_filtered_tasks(&choice.filter, choice.most.is_some(), |tasks| {
            let mut picked = tasks.filter(|task| task.as_ref().map_or(true, &mut is_picked));
            let mut list = |task: Result<Task>| {
                let task = task?;
                statement.add(&task);
                each(TaskDetail::of(task))
            };
            let Some(most) = choice.most else { return picked.try_for_each(list).map(|()| false) };
            let latest: Vec<_> = picked.by_ref().take(most).collect();
            latest.into_iter().rev().try_for_each(&mut list)?;
            Ok(picked.next().is_some())
        })?;
        Ok(Self { is_cut, ..statement })
    }

    fn add(&mut self, task: &Task) {
        let found =
            self.totals.binary_search_by_key(&(&task.workflow, task.state), |total| (&total.workflow, total.state));
        let place = found.unwrap_or_else(|place| {
            let (workflow, state) = (task.workflow.clone(), task.state);
            self.totals.insert(place, Total { workflow, state, tasks: 0, amount: None, reported: None });
            place
        });
        let add = |sum: Option<Amount>, amount: Option<Amount>| sum.into_iter().chain(amount).reduce(|a, b| a + b);
        let reported = task.progress.extra.get("amount").filter(|_| task.state == TaskState::Executed);
        let reported = reported.and_then(|amount| Amount::exact(amount).or_else(|_| Amount::read(amount)).ok());
        let total = &mut self.totals[place];
        total.tasks += 1;
        total.amount = add(total.amount, task.amount);
        total.reported = add(total.reported, reported.or(task.amount));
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
