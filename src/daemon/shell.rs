//! The engine's outside in a real process.

use std::collections::HashMap;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::tidying::Tidying;
use super::worker::Worker;
use crate::config::Config;
use crate::engine::{Call, Effect, Event, Outside};
use crate::outside::{Wiring, if_it_crashes, perform};
use crate::system::runtime;

const MOST_WAITING_EVENTS: usize = 256;

pub struct Shell {
    wiring: Arc<dyn Wiring>,
    sender: mpsc::Sender<Event>,
    /// Declared before the workers, so that none waits on a full queue while it is being dropped.
    events: mpsc::Receiver<Event>,
    workers: HashMap<String, Worker>,
    /// Dropping them cancels them, which kills their programs.
    tasks: JoinSet<()>,
    tidying: Tidying,
}

impl Shell {
    pub fn new(wiring: Arc<dyn Wiring>) -> Self {
        let (sender, events) = mpsc::channel(MOST_WAITING_EVENTS);
        Self { wiring, sender, events, workers: HashMap::new(), tasks: JoinSet::new(), tidying: Tidying::default() }
    }

    pub fn events(&self) -> mpsc::Sender<Event> {
        self.sender.clone()
    }

    /// Runs `task` until it ends or the shell is dropped.
    pub fn spawn(&mut self, task: impl Future<Output = ()> + Send + 'static) {
        while self.tasks.try_join_next().is_some() {}
        self.tasks.spawn_on(task, runtime::handle());
    }

    fn call(&mut self, call: Call, config: Arc<Config>) {
        let (events, crashed) = (self.events(), if_it_crashes(&call));
        let mut work = JoinSet::new();
        work.spawn_on(perform(call, config, self.wiring.clone()), runtime::handle());
        self.spawn(async move {
            if let Some(event) = work.join_next().await.and_then(|ended| ended.unwrap_or(crashed)) {
                // This fails only once the engine has stopped.
                let _ = events.send(event).await;
            }
        });
    }

    /// Cancels the tasks, and lets each idle channel close in good order, which ends a bridge's program.
    pub fn close(&mut self) {
        self.events.close();
        runtime::wait(self.tasks.shutdown());
        self.workers.drain().for_each(|(_, worker)| worker.close());
    }
}

impl Outside for Shell {
    fn start(&mut self, effect: Effect, config: &Arc<Config>) {
        match effect {
            Effect::Call(call) => self.call(*call, config.clone()),
            Effect::CloseChannel(channel) => self.workers.get(&channel).into_iter().for_each(Worker::close_channel),
            Effect::Job { channel, job, view } => {
                let (wiring, events) = (self.wiring.clone(), self.events());
                let worker = self.workers.entry(channel).or_insert_with_key(|name| Worker::new(name, wiring, events));
                worker.start(job, view, config.clone());
            }
        }
    }

    /// The thread is parked, since a timer of the runtime's would wake its thread too, many times a second.
    fn next_event(&mut self, longest: Duration) -> Option<Event> {
        if longest.is_zero() {
            return self.events.try_recv().ok();
        }
        self.tidying.do_if_due();
        let (waker, deadline) = (Waker::from(Arc::new(Unpark(thread::current()))), Instant::now() + longest);
        loop {
            if let Poll::Ready(event) = self.events.poll_recv(&mut Context::from_waker(&waker)) {
                return event;
            }
            thread::park_timeout(deadline.checked_duration_since(Instant::now())?);
        }
    }
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}
