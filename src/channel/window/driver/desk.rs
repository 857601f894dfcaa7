//! Several windows, one keyboard, pointer and clipboard: their drivers take turns, in the order of asking.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

#[derive(Default)]
pub struct Desk {
    state: Mutex<State>,
    freed: Condvar,
}

#[derive(Default)]
struct State {
    /// The first has the turn.
    queue: VecDeque<u64>,
    tickets: u64,
    inputs: Inputs,
}

/// The system's idle time does not say whose input it counts from, so the drivers tell one another.
#[derive(Default, Clone, Copy)]
pub struct Inputs {
    pub ours: Option<Duration>,
    pub owners: Option<Duration>,
}

/// It ends when it is dropped, also by a crash.
pub struct Turn {
    desk: Arc<Desk>,
    ticket: u64,
}

impl Desk {
    pub fn of_this_process() -> Arc<Self> {
        static DESK: LazyLock<Arc<Desk>> = LazyLock::new(Arc::default);
        DESK.clone()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` if others have kept it for all of `patience`.
    pub fn await_turn(self: &Arc<Self>, patience: Duration) -> Option<Turn> {
        let mut state = self.state();
        state.tickets += 1;
        let turn = Turn { desk: self.clone(), ticket: state.tickets };
        state.queue.push_back(turn.ticket);
        let is_behind = |state: &mut State| state.queue.front() != Some(&turn.ticket);
        let (state, wait) =
            self.freed.wait_timeout_while(state, patience, is_behind).unwrap_or_else(PoisonError::into_inner);
        drop(state);
        (!wait.timed_out()).then_some(turn)
    }

    pub fn is_taken(&self) -> bool {
        !self.state().queue.is_empty()
    }

    pub fn inputs(&self) -> Inputs {
        self.state().inputs
    }

    pub fn note_our_input(&self, at: Duration) {
        self.state().inputs.ours = Some(at);
    }

    pub fn note_owners_input(&self, at: Duration) {
        self.state().inputs.owners = Some(at);
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.desk.state().queue.retain(|ticket| *ticket != self.ticket);
        self.desk.freed.notify_all();
    }
}
