//! Polls and downloads. In a simulation nothing may run beside the channel, if a seed is to give the same run.

use std::pin::Pin;
use std::sync::{Mutex, PoisonError};
use std::task::{Context, Waker};

use tokio::task::JoinHandle;

use crate::system::runtime;

/// Work beside the channel's own, which ends when this is dropped.
pub enum Task {
    Spawned(JoinHandle<()>),
    /// It goes on only when it is looked at. `None` once it has ended.
    Stepped(Mutex<Option<Pin<Box<dyn Future<Output = ()> + Send>>>>),
}

impl Task {
    pub fn begin(is_simulated: bool, work: impl Future<Output = ()> + Send + 'static) -> Self {
        if is_simulated {
            Self::Stepped(Mutex::new(Some(Box::pin(work))))
        } else {
            Self::Spawned(runtime::handle().spawn(work))
        }
    }

    pub fn step(&self) {
        let Self::Stepped(work) = self else { return };
        let (_timers, context) = (runtime::handle().enter(), &mut Context::from_waker(Waker::noop()));
        work.lock().unwrap_or_else(PoisonError::into_inner).take_if(|work| work.as_mut().poll(context).is_ready());
    }

    /// Whether it has ended on its own thread, which it also does by crashing.
    pub fn is_finished(&self) -> bool {
        matches!(self, Self::Spawned(task) if task.is_finished())
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        if let Self::Spawned(task) = self {
            task.abort();
        }
    }
}
