//! The loop that owns the store, runs the turns and supervises the channels.

pub mod desk;
mod drafting;
mod intake;
mod lane;
mod loading;
pub mod owner;
mod relationships;
mod reports;
mod schedule;
mod sending;
pub mod signers;
pub mod status;
mod turns;
mod write_back;

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::agent::{self, Agent};
use crate::channel::{Channel, Listed, View};
use crate::config::Config;
use crate::domain::policy::Mode;
use crate::store::{self, Store};
use crate::system::clock::Clock;
use desk::Desk;
use lane::{Done, Lane, Report};
use owner::Command;

/// A channel stuck for this long is stuck in a system call; only a restart frees it.
const STUCK: Duration = Duration::from_secs(900);
const EXPIRY_CHECK: Duration = Duration::from_secs(3600);
/// How long a store that cannot be written is left alone.
const STORE_REST: Duration = Duration::from_secs(1);

pub enum Event {
    Report(Box<Report>),
    Drafted(Box<drafting::Drafted>),
    Command(Command, SyncSender<Result<serde_json::Value, String>>),
}

/// Where channels and agents run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Threads {
    Own,
    /// On the loop's thread, which makes a simulation repeatable.
    Inline,
}

pub struct Daemon {
    config: Arc<Config>,
    store: Store,
    clock: Arc<dyn Clock>,
    lanes: Vec<Lane>,
    agents: HashMap<String, Arc<dyn Agent>>,
    threaded: bool,
    events: SyncSender<Event>,
    queue: Receiver<Event>,
    /// Events not yet stored. One stays here until its transaction commits.
    inbox: VecDeque<Event>,
    /// Commands that wait for the channels to be idle.
    deferred: Vec<Event>,
    drafting: HashSet<i64>,
    /// Something has changed that may let a turn move.
    dirty: bool,
    /// A turn is waiting for a channel or an agent to come free.
    wanting: bool,
    turns_under_way: bool,
    wake_at: Duration,
    expire_at: Duration,
    stopping: bool,
}

impl Daemon {
    pub fn new(
        config: Arc<Config>,
        store: Store,
        clock: Arc<dyn Clock>,
        channels: Vec<Box<dyn Channel>>,
        threads: Threads,
    ) -> Result<Self> {
        let (events, queue) = sync_channel(256);
        let threaded = threads == Threads::Own;
        let mut lanes = Vec::new();
        for (index, channel) in channels.into_iter().enumerate() {
            let status = store.channel(channel.name())?;
            lanes.push(Lane::new(index, channel, status, threaded.then(|| events.clone())));
        }
        let mut daemon = Self {
            agents: config
                .agents
                .iter()
                .filter_map(|(name, settings)| Some((name.clone(), agent::build(settings)?)))
                .collect(),
            config,
            store,
            clock,
            lanes,
            threaded,
            events,
            queue,
            inbox: VecDeque::new(),
            deferred: Vec::new(),
            drafting: HashSet::new(),
            dirty: true,
            wanting: false,
            turns_under_way: false,
            wake_at: Duration::ZERO,
            expire_at: Duration::ZERO,
            stopping: false,
        };
        daemon.desk().adopt_config()?;
        daemon.load_views()?;
        Ok(daemon)
    }

    /// Puts another agent in a configured one's place.
    pub fn set_agent(&mut self, name: &str, agent: Arc<dyn Agent>) {
        self.agents.insert(name.to_owned(), agent);
    }

    pub fn desk(&self) -> Desk<'_> {
        Desk { store: &self.store, config: &self.config, local: self.clock.local() }
    }

    pub fn events(&self) -> SyncSender<Event> {
        self.events.clone()
    }

    fn load_views(&mut self) -> Result<()> {
        let chats = self.store.chats()?;
        let open_unread = self.config.wechat.as_ref().is_some_and(|settings| settings.open_unread);
        for lane in &mut self.lanes {
            let listed = chats.iter().filter(|chat| chat.address.channel == lane.status.name).filter_map(|chat| {
                let may_mark_read = self.config.party_at(&chat.address)?.mode != Mode::ReadOnly || open_unread;
                Some(Listed {
                    address: chat.address.clone(),
                    may_mark_read,
                    cursor: chat.cursor.clone(),
                    anchor: chat.anchor.clone(),
                })
            });
            lane.view = Arc::new(View { cursor: lane.status.cursor.clone(), chats: listed.collect() });
        }
        Ok(())
    }

    /// Does what can be done now, then waits for an event or for the next thing that is due.
    pub fn tick(&mut self) -> Result<()> {
        match self.work() {
            Err(error) if store::is_passing(&error) => {
                tracing::error!("cannot write to the store, so nothing is sent for now: {error:#}");
                self.dirty = true;
                self.clock.sleep(STORE_REST);
                return Ok(());
            }
            worked => worked?,
        }
        let now = self.clock.elapsed();
        for lane in &self.lanes {
            ensure!(!lane.has_died(), "the {} channel crashed", lane.status.name);
            ensure!(
                !self.threaded || lane.working_since.is_none_or(|since| now < since + STUCK),
                "the {} channel is stuck",
                lane.status.name
            );
        }
        if self.inbox.is_empty() && !self.is_settled_enough_to_stop() {
            let reads = self
                .lanes
                .iter()
                .filter(|lane| lane.working_since.is_none() && self.deferred.is_empty() && !self.stopping)
                .map(|lane| lane.next_read);
            let delay = reads.fold(self.wake_at, Duration::min).saturating_sub(now).max(Duration::from_millis(1));
            if self.threaded {
                self.inbox.extend(self.queue.recv_timeout(delay));
            } else {
                self.clock.sleep(delay);
            }
        }
        Ok(())
    }

    fn is_settled_enough_to_stop(&self) -> bool {
        self.stopping && self.channels_idle()
    }

    fn channels_idle(&self) -> bool {
        self.lanes.iter().all(|lane| lane.working_since.is_none())
    }

    fn take_events(&mut self) -> Result<()> {
        self.inbox.extend(self.queue.try_iter());
        while let Some(event) = self.inbox.pop_front() {
            if matches!(&event, Event::Command(command, _) if command.needs_quiet()) {
                self.deferred.push(event);
            } else if let Err(error) = self.take(&event) {
                match event {
                    // The desktop must not stay held while the store is out of order.
                    Event::Report(report) if report.reading.is_none() => {
                        if let Done::Prepared(sending, ..) = &report.done {
                            self.withdraw(report.lane, sending);
                        }
                    }
                    event => self.inbox.push_front(event),
                }
                return Err(error);
            }
        }
        Ok(())
    }

    fn work(&mut self) -> Result<()> {
        self.take_events()?;
        if self.channels_idle() {
            for event in std::mem::take(&mut self.deferred) {
                self.take(&event)?;
                self.load_views()?;
            }
            self.expire_old_text()?;
        }
        if self.deferred.is_empty() && !self.stopping { self.schedule() } else { Ok(()) }
    }

    fn take(&mut self, event: &Event) -> Result<()> {
        self.dirty |= std::mem::take(&mut self.wanting);
        match event {
            Event::Report(report) => return self.take_report(report),
            Event::Drafted(drafted) => {
                self.store.write(|| self.desk().take_drafted(drafted))?;
                self.drafting.remove(&drafted.turn);
            }
            Event::Command(command, reply) => {
                // Whoever asked may have gone; the command stands.
                let _ = reply.try_send(self.desk().obey(command).map_err(|error| format!("{error:#}")));
                for sending in self.lanes.iter().filter_map(|lane| lane.sending.as_ref()) {
                    if self.desk().is_paused(&self.store.turn(sending.turn)?.party)? {
                        sending.outgoing.halted.store(true, Ordering::SeqCst);
                    }
                }
            }
        }
        self.dirty = true;
        Ok(())
    }

    fn expire_old_text(&mut self) -> Result<()> {
        if self.clock.elapsed() >= self.expire_at {
            if self.store.write(|| self.store.expire(self.clock.now() - self.config.memory.keep.0))? > 0 {
                self.load_views()?;
                self.store.scrub().unwrap_or_else(|error| tracing::warn!("{error:#}"));
            }
            self.expire_at = self.clock.elapsed() + EXPIRY_CHECK;
        }
        Ok(())
    }

    /// Whether everything that was new has gone as far as it can.
    fn is_done(&self) -> bool {
        let resting = |lane: &Lane| lane.has_read && lane.sending.is_none() && (!lane.more || lane.busy);
        !self.dirty
            && !self.turns_under_way
            && self.drafting.is_empty()
            && self.inbox.is_empty()
            && self.channels_idle()
            && self.lanes.iter().all(resting)
    }

    /// Runs until nothing more can be done without waiting long. False if a channel has unread
    /// chats that it could not get to.
    pub fn run_once(&mut self, stop: &AtomicBool) -> Result<bool> {
        // A reading from before now says nothing of what is new.
        self.take_events()?;
        self.lanes.iter_mut().for_each(|lane| (lane.has_read, lane.next_read) = (false, Duration::ZERO));
        while !stop.load(Ordering::SeqCst) && !self.is_done() {
            self.tick()?;
        }
        Ok(self.lanes.iter().all(|lane| !lane.more))
    }

    pub fn run(&mut self, stop: &AtomicBool) -> Result<()> {
        while !stop.load(Ordering::SeqCst) {
            self.tick()?;
        }
        Ok(())
    }

    /// Finishes or records the send in flight, and starts nothing new.
    pub fn shut_down(mut self) -> Result<Store> {
        self.stopping = true;
        let deadline = self.clock.elapsed() + Duration::from_secs(50);
        while !(self.channels_idle() && self.inbox.is_empty()) && self.clock.elapsed() < deadline {
            self.wake_at = self.clock.elapsed() + STORE_REST;
            self.tick()?;
        }
        self.lanes.into_iter().for_each(Lane::close);
        Ok(self.store)
    }
}
