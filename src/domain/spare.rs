//! What can be built again from the program's own text, and so need not stay in memory while nothing happens.
//!
//! Compiled word lists and tables of weights are most of what a daemon holds once it has answered a message.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

static ALL: Mutex<Vec<Weak<dyn Ageing>>> = Mutex::new(Vec::new());

#[derive(Debug)]
pub struct Spare<T>(Arc<Mutex<Held<T>>>);

#[derive(Debug)]
struct Held<T> {
    value: Option<Arc<T>>,
    /// Since `drop_unused` was last called.
    was_used: bool,
}

impl<T: Send + Sync + 'static> Default for Spare<T> {
    fn default() -> Self {
        let held = Arc::new(Mutex::new(Held { value: None, was_used: false }));
        let (ageing, mut all) = (Arc::downgrade(&held), lock(&ALL));
        if all.len() == all.capacity() {
            all.retain(|other| other.strong_count() > 0);
        }
        all.push(ageing);
        Self(held)
    }
}

impl<T> Spare<T> {
    pub fn get(&self, build: impl FnOnce() -> T) -> Arc<T> {
        let mut held = lock(&self.0);
        held.was_used = true;
        held.value.get_or_insert_with(|| Arc::new(build())).clone()
    }
}

trait Ageing: Send + Sync {
    fn age(&self);
}

impl<T: Send + Sync> Ageing for Mutex<Held<T>> {
    fn age(&self) {
        let mut held = lock(self);
        if !std::mem::take(&mut held.was_used) {
            held.value = None;
        }
    }
}

/// Drops whatever has not been used since the last call.
pub fn drop_unused() {
    // The list is let go first, since building one value may add another to it.
    let all: Vec<_> = lock(&ALL).iter().filter_map(Weak::upgrade).collect();
    all.iter().for_each(|held| held.age());
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_stays_while_it_is_used_and_is_built_again_after_a_rest() {
        let spare = Spare::default();
        let first = spare.get(|| 1);
        for _ in 0..3 {
            drop_unused();
            assert_eq!(*spare.get(|| 2), 1);
        }
        drop_unused();
        drop_unused();
        assert_eq!((*first, *spare.get(|| 3)), (1, 3));
    }
}
