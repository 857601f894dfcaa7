//! Knowing a request again after the workflow's `key`, or the name of a field, has changed.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::{Fields, Task, Workflow, comparable, digest};

/// Enough for every choice and order of seven values.
const MOST_ARRANGEMENTS: usize = 14_000;

impl Workflow {
    /// The first of `tasks` that was keyed in another way than now, and that `fields` ask for again: by
    /// the key as it is, or by the key as it was.
    pub fn repeated_among(&self, fields: &Fields, tasks: Vec<Task>) -> Option<Task> {
        let values: Vec<String> = self.fields.iter().filter_map(|field| value(fields, &field.name)).collect();
        // A digest outlives its values, and says nothing of which fields it was made of.
        let possible_keys = LazyCell::new(|| arrangements(&values));
        let had_the_same_key = |task: &Task| {
            task.key.as_ref().is_some_and(|key| possible_keys.contains(key))
                || !task.fields.is_empty() && task.fields.values().all(|old| values.contains(&comparable(old)))
        };
        let is_keyed_as_now =
            |task: &Task| task.progress.key_fields == self.key || self.key_of(&task.fields) == task.key;
        let mut older = tasks.into_iter().filter(|task| !is_keyed_as_now(task));
        older.find(|task| self.gives_the_same_key(&task.fields, fields) || had_the_same_key(task))
    }

    /// A name that `old` lacks may be the new name of any field that the workflow no longer has.
    fn gives_the_same_key(&self, old: &Fields, new: &Fields) -> bool {
        let is_gone = |name: &&String| self.fields.iter().all(|field| field.name != **name);
        self.key.iter().all(|name| match old.contains_key(name) {
            true => value(old, name) == value(new, name),
            false => old.keys().filter(is_gone).any(|former| value(old, former) == value(new, name)),
        })
    }
}

fn value(fields: &Fields, name: &str) -> Option<String> {
    fields.get(name).map(|value| comparable(value))
}

/// The keys that can be made of `values`, shortest first.
fn arrangements(values: &[String]) -> HashSet<String> {
    let (mut chosen, mut extended) = (vec![Vec::<usize>::new()], 0);
    while let Some(start) = chosen.get(extended).filter(|_| chosen.len() < MOST_ARRANGEMENTS).cloned() {
        let unused = (0..values.len()).filter(|index| !start.contains(index));
        chosen.extend(unused.map(|index| [&start[..], &[index]].concat()));
        extended += 1;
    }
    let key = |indices: &Vec<usize>| digest(&indices.iter().map(|index| values[*index].clone()).collect::<Vec<_>>());
    chosen.iter().skip(1).map(key).collect()
}
