//! The loop that owns the store, runs the turns and supervises the channels.

mod corrections;
pub mod desk;
pub mod doctor;
mod drafting;
mod execution;
pub mod external;
pub mod inquiry;
mod intake;
mod lane;
mod loading;
pub mod owner;
mod phone;
mod pushing;
mod relationships;
mod reload;
mod reports;
mod requests;
mod schedule;
mod sending;
pub mod signers;
mod starting;
pub mod tasks;
mod turns;
mod verdicts;
pub mod wiring;
mod write_back;

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::agent::Agent;
use crate::alert::RouteKind;
use crate::channel::{Listed, View};
use crate::config::Config;
use crate::domain::policy::Mode;
use crate::store::{self, Store};
use crate::system::clock::Clock;
use desk::Desk;
use lane::{Done, Lane, Report};
use owner::Command;

/// A channel stuck for this long is stuck in a system call; only a restart frees it.
const STUCK: Duration = Duration::from_secs(900);
/// How long a send or an executor in flight gets once the daemon is told to stop.
pub const STOP_DEADLINE: Duration = Duration::from_secs(50);
const EXPIRY_CHECK: Duration = Duration::from_secs(3600);
/// How long a store that cannot be written is left alone.
const STORE_REST: Duration = Duration::from_secs(1);

pub enum Event {
    Report(Box<Report>),
    Drafted(Box<drafting::Drafted>),
    Pushed(pushing::Pushed),
    Executed(i64, crate::executor::Outcome),
    Command(Command, Reply),
    Inquiry(inquiry::Inquiry, Reply),
    /// The config was saved; the error says why it cannot be used.
    Saved(Result<Arc<Config>, String>),
}

pub type Reply = SyncSender<Result<serde_json::Value, String>>;

impl Event {
    /// Whether it must wait until no channel is working.
    fn needs_quiet(&self) -> bool {
        match self {
            Self::Command(command, _) => command.needs_quiet(),
            Self::Inquiry(..) | Self::Saved(Ok(_)) => true,
            _ => false,
        }
    }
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
    open_channel: wiring::OpenChannel,
    agents: HashMap<String, Arc<dyn Agent>>,
    threaded: bool,
    events: SyncSender<Event>,
    queue: Receiver<Event>,
    /// Events not yet stored. One stays here until its transaction commits.
    inbox: VecDeque<Event>,
    /// Commands that wait for the channels to be idle.
    deferred: Vec<Event>,
    drafting: HashSet<i64>,
    executing: HashSet<i64>,
    pushing: HashSet<RouteKind>,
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
        open_channel: wiring::OpenChannel,
        threads: Threads,
    ) -> Result<Self> {
        let (events, queue) = sync_channel(256);

        let mut daemon = Self {
            agents: HashMap::new(),
            config: config.clone(),
            store,
            clock,
            lanes: Vec::new(),
            open_channel,
            threaded: threads == Threads::Own,
            executing: HashSet::new(),
            pushing: HashSet::new(),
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
        daemon.take_config(config)?;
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
            lane.view = Arc::new(View {
                cursor: lane.status.cursor.clone(),
                chats: listed.collect(),
                owner: self.config.alerts.imessage.clone(),
            });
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
        self.stopping && self.channels_idle() && self.executing.is_empty()
    }

    fn channels_idle(&self) -> bool {
        self.lanes.iter().all(|lane| lane.working_since.is_none())
    }

    fn take_events(&mut self) -> Result<()> {
        self.inbox.extend(self.queue.try_iter());
        while let Some(event) = self.inbox.pop_front() {
            if event.needs_quiet() {
                // A send under way was cleared under a config that may since have ruled it out.
                if matches!(event, Event::Saved(_)) {
                    self.halt_sends(|_| true);
                }
                self.deferred.push(event);
            } else if let Err(error) = self.take(&event) {
                match event {
                    // The desktop must not stay held while the store is out of order.
                    Event::Report(report) if report.reading.is_none() => {
                        if let Done::Prepared(sending, ..) = &report.done {
                            self.clear_box(report.lane, sending);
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
        while self.channels_idle() && !self.deferred.is_empty() {
            let event = self.deferred.remove(0);
            self.take(&event).and_then(|()| self.load_views()).inspect_err(|_| {
                // A command has had its answer, but nobody will save the config again.
                if matches!(event, Event::Saved(_)) {
                    self.deferred.insert(0, event);
                }
            })?;
        }
        if self.channels_idle() {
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
                self.halt_paused_sends();
                // A cancellation may have come since the last reading.
                if matches!(command, Command::Task { .. }) {
                    self.read_afresh();
                }
            }
            Event::Pushed(pushed) => self.take_pushed(pushed)?,
            Event::Executed(task, outcome) => {
                self.store.write(|| self.desk().take_outcome(*task, outcome))?;
                self.executing.remove(task);
            }
            Event::Inquiry(inquiry, reply) => self.start_inquiry(*inquiry, reply.clone()),
            Event::Saved(saved) => self.take_saved(saved)?,
        }
        self.dirty = true;
        Ok(())
    }

    /// No turn or task moves until its channel has been read again.
    fn read_afresh(&mut self) {
        self.lanes.iter_mut().for_each(|lane| (lane.has_read, lane.next_read) = (false, Duration::ZERO));
    }

    fn halt_sends(&self, affected: impl Fn(i64) -> bool) {
        for sending in
            self.lanes.iter().filter_map(|lane| lane.sending.as_ref()).filter(|sending| affected(sending.turn))
        {
            sending.outgoing.halted.store(true, Ordering::SeqCst);
        }
    }

    /// In doubt, a send is halted.
    fn halt_paused_sends(&self) {
        self.halt_sends(|turn| {
            self.store.turn(turn).and_then(|turn| self.desk().is_paused(&turn.party)).unwrap_or(true)
        });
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
            && self.executing.is_empty()
            && self.pushing.is_empty()
            && self.deferred.is_empty()
            && self.inbox.is_empty()
            && self.channels_idle()
            && self.lanes.iter().all(resting)
    }

    /// Runs until nothing more can be done without waiting long. False if a channel has unread
    /// chats that it could not get to.
    pub fn run_once(&mut self, stop: &AtomicBool) -> Result<bool> {
        // A reading from before now says nothing of what is new.
        self.take_events()?;
        self.read_afresh();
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
        let deadline = self.clock.elapsed() + STOP_DEADLINE;
        while !(self.is_settled_enough_to_stop() && self.inbox.is_empty()) && self.clock.elapsed() < deadline {
            self.wake_at = self.clock.elapsed() + STORE_REST;
            self.tick()?;
        }
        self.lanes.into_iter().for_each(Lane::close);
        Ok(self.store)
    }
}
