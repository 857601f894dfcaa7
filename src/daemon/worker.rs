//! A channel's thread. It outlives the channel, which it opens anew after a crash or a change of
//! settings, so that two of one name never run at once.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::JoinHandle;

use anyhow::Result;
use tokio::sync::mpsc;

use super::activity::DatabaseWatch;
use crate::channel::{self, Bell, Channel};
use crate::config::Config;
use crate::domain::exchange::View;
use crate::domain::job::{Job, Report};
use crate::engine::Event;
use crate::outside::Wiring;

enum Order {
    Job(Job, Arc<View>, Arc<Config>),
    Close,
}

/// A job, with the closings that may come before it.
const MOST_WAITING_ORDERS: usize = 16;

pub struct Worker {
    orders: mpsc::Sender<Order>,
    /// During an outage of the store, a peek can wait behind another job.
    jobs: Arc<AtomicUsize>,
    thread: JoinHandle<()>,
}

impl Worker {
    pub fn new(name: &str, wiring: Arc<dyn Wiring>, events: mpsc::Sender<Event>) -> Self {
        let ((orders, mut queue), jobs) = (mpsc::channel(MOST_WAITING_ORDERS), Arc::new(AtomicUsize::new(0)));
        let (name, jobs_left) = (name.to_owned(), jobs.clone());
        let thread = std::thread::spawn(move || {
            let mut host = Host { name, wiring, events, open: None, watch: None };
            while let Some(order) = queue.blocking_recv() {
                let Order::Job(job, view, config) = order else {
                    host.close();
                    continue;
                };
                let event = host.take(job, view, &config);
                jobs_left.fetch_sub(1, Ordering::SeqCst);
                // This fails only once the engine has stopped.
                let _ = host.events.blocking_send(event);
            }
        });
        Self { orders, jobs, thread }
    }

    pub fn start(&self, job: Job, view: Arc<View>, config: Arc<Config>) {
        self.jobs.fetch_add(1, Ordering::SeqCst);
        // The thread ends only after `close`.
        let _ = self.orders.blocking_send(Order::Job(job, view, config));
    }

    pub fn close_channel(&self) {
        let _ = self.orders.blocking_send(Order::Close);
    }

    /// One that is still at work is left behind.
    pub fn close(self) {
        drop(self.orders);
        if self.jobs.load(Ordering::SeqCst) == 0 {
            let _ = self.thread.join();
        }
    }
}

/// What the thread holds.
struct Host {
    name: String,
    wiring: Arc<dyn Wiring>,
    events: mpsc::Sender<Event>,
    open: Option<Box<dyn Channel>>,
    watch: Option<DatabaseWatch>,
}

impl Host {
    /// The view is dropped before the report goes, so that the engine can change it in place.
    fn take(&mut self, job: Job, view: Arc<View>, config: &Config) -> Event {
        let why = match catch_unwind(AssertUnwindSafe(|| self.work(job, &view, config))) {
            Ok(Ok(report)) => return Event::Report(self.name.clone(), report.into()),
            Ok(Err(error)) => format!("{error:#}"),
            // What a panic says may quote a chat.
            Err(_) => "it crashed, and is being restarted".to_owned(),
        };
        self.close();
        Event::ChannelFailed { channel: self.name.clone(), why }
    }

    fn work(&mut self, job: Job, view: &View, config: &Config) -> Result<Report> {
        if let Some(channel) = &mut self.open {
            self.watch.iter_mut().for_each(DatabaseWatch::follow);
            return Ok(channel::work(channel.as_mut(), job, view));
        }
        let channel = self.open.insert(self.wiring.channel(config, &self.name)?);
        let (events, name) = (self.events.clone(), self.name.clone());
        // With a full queue this is lost, and the channel is read within two seconds anyway.
        let bell: Bell = Arc::new(move || drop(events.try_send(Event::Activity(name.clone()))));
        channel.wake_by(bell.clone());
        let report = channel::work(channel.as_mut(), job, view);
        // Only now, since the first touch of a protected file can block until the owner has answered a prompt.
        self.watch = channel.trigger_database().map(|database| DatabaseWatch::new(database, bell));
        Ok(report)
    }

    fn close(&mut self) {
        self.watch = None;
        // A channel that crashed may do so again as it tidies up.
        let _ = catch_unwind(AssertUnwindSafe(|| self.open = None));
    }
}
