//! The loop: take events, then let each room start what is due.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use fastrand::Rng;

use super::alerts::{self, About, Pushes, WindowPushes};
use super::channels::{Channels, Inquiries, POLL, Slot};
use super::clock_watch::ClockWatch;
use super::digest::Digests;
use super::knowledge_watch::KnowledgeWatch;
use super::memory::CatchUps;
use super::outage::{self, Outage, Parts, SharedFault};
use super::phone_first::PhoneFirst;
use super::port::{Event, Outside, Reply};
use super::protocol::Command;
use super::questions;
use super::restored::Restored;
use super::scope::{Resources, Scope};
use super::turns::Turns;
use super::workflows::Runs;
use super::{commands, memory, reports};
use crate::config::Config;
use crate::domain::cause::Cause;
use crate::domain::job::Done;
use crate::domain::ledger::Entry;
use crate::domain::lifecycle::Actor;
use crate::domain::notice::StoreFault;
use crate::store::{self, Store};
use crate::system::clock::Clock;

/// How long a send or an executor in flight gets once the daemon is told to stop.
pub const STOP_DEADLINE: Duration = Duration::from_secs(50);
/// A channel stuck for this long is stuck in a system call; only a restart frees it.
const STUCK: Duration = Duration::from_secs(900);
/// Waits that only time ends are looked at this often, whatever else happens.
const HEARTBEAT: Duration = Duration::from_secs(1);
const EXPIRY_CHECK: Duration = Duration::from_secs(3600);
/// How long a store that cannot be written is left alone.
const STORE_REST: Duration = Duration::from_secs(1);
/// How long a daemon whose data folder is gone may take to say so.
const LAST_WORDS: Duration = Duration::from_secs(30);
const SHORTEST_REST: Duration = Duration::from_millis(1);

/// A command that rewrites what some channels work from, and so waits until they are between jobs.
struct Deferred {
    command: Command,
    reply: Reply,
    channels: Vec<String>,
}

pub struct Engine {
    resources: Resources,
    channels: Channels,
    turns: Turns,
    runs: Runs,
    pushes: Pushes,
    window_pushes: WindowPushes,
    inquiries: Inquiries,
    outage: Outage,
    restored: Restored,
    clock_watch: ClockWatch,
    digests: Digests,
    knowledge: KnowledgeWatch,
    catch_ups: CatchUps,
    phone_first: PhoneFirst,
    /// An event stays here until its transaction commits.
    events: VecDeque<Event>,
    deferred: Vec<Deferred>,
    /// Something has changed that may let a turn or a task move.
    changed: bool,
    /// The search index is being filled, a step each time round.
    indexing: bool,
    wake_at: Duration,
    expire_at: Duration,
    stopping: bool,
}

impl Engine {
    pub fn new(config: Arc<Config>, store: Store, clock: Arc<dyn Clock>, random: Rng) -> Result<Self> {
        let resources = Resources { store, config, clock, random: random.into() };
        memory::adopt_config(&resources.scope())?;
        let mut channels = Channels::default();
        channels.take_new_config();
        Ok(Self {
            resources,
            channels,
            turns: Turns::default(),
            runs: Runs::default(),
            pushes: Pushes::default(),
            window_pushes: WindowPushes::default(),
            inquiries: Inquiries::default(),
            outage: Outage::default(),
            restored: Restored::default(),
            clock_watch: ClockWatch::default(),
            digests: Digests::default(),
            knowledge: KnowledgeWatch::default(),
            catch_ups: CatchUps::default(),
            phone_first: PhoneFirst::default(),
            events: VecDeque::new(),
            deferred: Vec::new(),
            changed: true,
            indexing: false,
            wake_at: Duration::ZERO,
            expire_at: Duration::ZERO,
            stopping: false,
        })
    }

    pub fn scope(&self) -> Scope<'_> {
        self.resources.scope()
    }

    /// Why a channel is down and waits to be restarted, if one is.
    pub fn failed_channel(&self) -> Option<&str> {
        self.channels.iter().find(|slot| slot.has_failed()).map(|slot| slot.status.health.detail.as_str())
    }

    /// Why the store cannot be written, while it cannot.
    pub fn store_fault(&self) -> Option<StoreFault> {
        self.outage.fault.get()
    }

    pub fn share_store_fault(&mut self, fault: SharedFault) {
        self.outage.fault = fault;
    }

    /// The data folder does not hold the database that it last did, so nobody knows what the owner had paused.
    pub fn pause_for_another_store(&self) -> Result<()> {
        let scope = self.scope();
        scope.store.write(|| {
            commands::obey(&scope, &Command::Pause { person: None })?;
            alerts::raise(&scope, About::Daemon, scope.now(), Cause::AnotherStore)
        })
    }

    pub fn is_stopping(&self) -> bool {
        self.stopping
    }

    /// Until it is told to stop.
    pub fn run(&mut self, outside: &mut dyn Outside) -> Result<()> {
        while !self.is_stopping() {
            self.tick(outside)?;
        }
        Ok(())
    }

    /// Runs until nothing more can be done without waiting long. False if a channel has unread
    /// chats that it could not get to.
    pub fn run_once(&mut self, outside: &mut dyn Outside) -> Result<bool> {
        // A reading from before now says nothing of what is new.
        if let Err(error) = self.look_at_the_machine().and_then(|()| self.take_events(outside)) {
            self.endure(error, outside)?;
        }
        self.channels.read_afresh();
        self.knowledge.look_soon();
        while !self.stopping && !self.is_done() && !self.is_stranded() {
            self.tick(outside)?;
        }
        Ok(!self.channels.iter().any(Slot::has_more))
    }

    /// Finishes or records the sends and runs in flight, and starts nothing new.
    pub fn shut_down(&mut self, outside: &mut dyn Outside) -> Result<()> {
        self.stopping = true;
        let clock = self.resources.clock.clone();
        let deadline = clock.elapsed() + STOP_DEADLINE;
        while !(self.may_stop() && self.events.is_empty() || self.is_stranded()) && clock.elapsed() < deadline {
            self.wake_at = clock.elapsed() + HEARTBEAT;
            self.tick(outside)?;
        }
        Ok(())
    }

    /// Does what can be done now, then waits for an event or for the next thing that is due.
    pub fn tick(&mut self, outside: &mut dyn Outside) -> Result<()> {
        if let Err(error) = self.work(outside) {
            return self.endure(error, outside);
        }
        self.outage.end();
        let now = self.resources.clock.elapsed();
        if let Some(slot) = self.channels.iter().find(|slot| slot.working_since().is_some_and(|at| now >= at + STUCK)) {
            bail!("the {} channel is stuck", slot.name());
        }
        if !(self.stopping && self.may_stop()) {
            let reads = self.channels.iter().filter_map(Slot::due_at).chain(self.indexing.then_some(now));
            let reads = reads.filter(|_| !self.stopping);
            let due = reads.chain(self.changed.then_some(now + POLL)).fold(self.wake_at, Duration::min);
            self.events.extend(outside.next_event(due.saturating_sub(now).max(SHORTEST_REST)));
        }
        Ok(())
    }

    /// Waits out a store that cannot be written. Any other error ends the engine, and so does a store that is gone.
    fn endure(&mut self, error: anyhow::Error, outside: &mut dyn Outside) -> Result<()> {
        let Some(fault) = store::fault_of(&error, &self.resources.config.data_dir) else { return Err(error) };
        tracing::error!("cannot write to the store, so nothing is sent for now: {error:#}");
        let clock = self.resources.clock.clone();
        let is_gone = fault == StoreFault::Gone;
        if is_gone {
            self.channels.halt_sends(|_| true);
        }
        self.reconsider();
        self.phone_first.read_again();
        let end = clock.elapsed() + if is_gone { LAST_WORDS } else { STORE_REST };
        while clock.elapsed() < end && !(is_gone && self.outage.has_run_its_course(&self.channels, &self.events)) {
            let Self { resources, channels, events, stopping, .. } = self;
            self.outage.endure(fault, Parts { resources, channels, events, stopping }, outside);
            clock.sleep(STORE_REST / 4);
        }
        if is_gone { Err(error) } else { Ok(()) }
    }

    /// The store cannot be written, and all that can be done without it has been.
    fn is_stranded(&self) -> bool {
        self.runs.is_idle() && self.outage.has_run_its_course(&self.channels, &self.events)
    }

    /// What the machine has done to us comes before any event.
    fn look_at_the_machine(&mut self) -> Result<()> {
        let scope = self.resources.scope();
        scope.store.check_in_place()?;
        self.outage.pauses.store(&scope)?;
        self.restored.take_up(&scope)?;
        self.phone_first.look(&self.channels, &self.resources);
        if self.clock_watch.look(&self.resources)? {
            self.reconsider();
        }
        Ok(())
    }

    /// After a change that may concern any turn.
    fn reconsider(&mut self) {
        self.turns.reconsider();
        self.changed = true;
    }

    fn may_stop(&self) -> bool {
        self.channels.are_idle() && self.runs.is_idle()
    }

    /// Whether everything that was new has gone as far as it can.
    fn is_done(&self) -> bool {
        !self.changed
            && self.events.is_empty()
            && self.deferred.is_empty()
            && self.turns.is_idle()
            && !self.indexing
            && self.catch_ups.is_idle()
            && self.runs.is_idle()
            && self.pushes.is_idle()
            && self.window_pushes.is_idle()
            && self.inquiries.is_idle()
            && self.knowledge.is_idle()
            && self.channels.iter().all(Slot::is_resting)
    }

    fn work(&mut self, outside: &mut dyn Outside) -> Result<()> {
        self.changed |= self.channels.follow_config(&self.resources, outside)?;
        self.look_at_the_machine()?;
        self.take_events(outside)?;
        self.changed |= self.channels.follow_config(&self.resources, outside)?;
        self.obey_deferred()?;
        self.restored.take_progress(&self.channels, &self.resources.scope())?;
        self.outage.alerts.start_due(&self.resources, outside);
        if self.channels.are_idle() {
            self.expire_old_text()?;
        }
        if self.stopping {
            return Ok(());
        }
        let (resources, channels, now) = (&self.resources, &mut self.channels, self.resources.clock.elapsed());
        self.inquiries.advance(channels, resources, outside);
        if self.phone_first.holds(channels, resources) {
            (self.changed, self.indexing, self.wake_at) = (true, false, now + POLL);
            channels.start_reads(now, resources, outside);
            return self.pushes.start_due(resources, outside);
        }
        if self.changed || now >= self.wake_at {
            (self.changed, self.wake_at) = (false, now + HEARTBEAT);
            channels.tidy_up(resources, outside)?;
            if commands::end_timed_states(&resources.scope())? {
                self.turns.reconsider();
            }
            channels.start_push(&mut self.window_pushes, true, resources, outside)?;
            // Whether the owner or the other side has written since is known only once all has been read.
            if channels.iter().all(Slot::has_read) {
                questions::begin_due_follow_ups(&resources.scope())?;
                questions::remind_of_old_questions(&resources.scope())?;
                self.changed |= self.digests.send_due(channels, &resources.scope())?;
                self.catch_ups.start_due(resources, outside)?;
            }
            if self.knowledge.advance(resources, outside)? {
                self.turns.reconsider();
            }
            self.turns.advance_due(channels, resources, outside)?;
            self.wake_at = self.wake_at.min(self.turns.wake_at());
            self.changed |= self.runs.advance_all(channels, resources, outside)?;
            self.pushes.start_due(resources, outside)?;
            channels.start_push(&mut self.window_pushes, false, resources, outside)?;
            self.indexing = resources.store.is_index_behind()?;
        }
        channels.start_reads(now, resources, outside);
        if self.indexing {
            resources.store.index_a_step()?;
            self.indexing = resources.store.is_index_behind()?;
        }
        Ok(())
    }

    fn take_events(&mut self, outside: &mut dyn Outside) -> Result<()> {
        while let Some(event) = self.events.pop_front().or_else(|| outside.next_event(Duration::ZERO)) {
            let Some(event) = self.outage.take_own(event, &self.resources) else { continue };
            self.changed |= self.turns.is_wanting() || self.window_pushes.is_wanting();
            match event {
                Event::Command(command, reply) => self.take_command(command, reply)?,
                Event::Inquiry(inquiry, reply) => self.inquiries.add(inquiry, reply, &self.resources),
                event => match (self.store_event(&event, outside), event) {
                    (Ok(()), Event::Report(_, report)) => {
                        if let Done::Diagnosed(findings) = report.done {
                            self.inquiries.take(findings);
                        }
                    }
                    (Ok(()), _) => {}
                    (Err(error), event) => {
                        let kept = outage::unless_called_off(event, &mut self.channels, &self.resources, outside);
                        kept.into_iter().for_each(|event| self.events.push_front(event));
                        return Err(error);
                    }
                },
            }
        }
        Ok(())
    }

    /// After an error, nothing of the event has been taken.
    fn store_event(&mut self, event: &Event, outside: &mut dyn Outside) -> Result<()> {
        let resources = &self.resources;
        match event {
            Event::Report(channel, report) => {
                let Some(slot) = self.channels.get_mut(channel) else { return Ok(()) };
                if let Done::Pushed(outcome, leftover) = &report.done {
                    self.window_pushes.take(outcome, *leftover, resources)?;
                }
                let taken = reports::take(slot, report, resources, outside)?;
                if taken.has_news {
                    self.channels.halt_paused_sends(&resources.scope());
                }
                if report.reading.as_ref().is_some_and(|reading| !reading.phone_messages.is_empty()) {
                    self.turns.reconsider();
                }
                self.changed |= taken.may_move_a_turn;
                return Ok(());
            }
            Event::Activity(channel) => {
                self.channels.get_mut(channel).into_iter().for_each(Slot::take_activity);
                return Ok(());
            }
            Event::ChannelFailed { channel, why } => {
                self.channels.get_mut(channel).map_or(Ok(()), |slot| reports::take_failure(slot, why, resources))?
            }
            Event::Drafted(drafted) => self.turns.take_drafted(&resources.scope(), drafted)?,
            Event::CaughtUp(caught_up) => self.catch_ups.take(&resources.scope(), caught_up)?,
            Event::Pushed(pushed) => self.pushes.take(&resources.scope(), pushed)?,
            Event::Executed(task, outcome) => self.runs.take_outcome(&resources.scope(), *task, outcome)?,
            Event::CalendarRead(reading) => self.knowledge.take(reading, resources),
            Event::LookedUp(task, finding) => self.runs.take_finding(&resources.scope(), *task, finding)?,
            Event::ConfigSaved(saved) => self.take_saved(saved)?,
            Event::Stop => self.stopping = true,
            Event::Command(..) | Event::Inquiry(..) | Event::Told(_) => {}
        }
        self.changed = true;
        Ok(())
    }

    fn take_command(&mut self, command: Command, reply: Reply) -> Result<()> {
        let scope = self.resources.scope();
        if let Command::Pause { person } | Command::PauseUntil { person, .. } = &command {
            return match commands::obey(&scope, &command) {
                Err(error) if store::is_temporary(&error) => {
                    self.channels.halt_sends(|_| true);
                    reply(self.outage.pauses.hold(&scope, person.clone()));
                    Err(error)
                }
                response => {
                    self.channels.halt_paused_sends(&scope);
                    self.reconsider();
                    reply(response);
                    Ok(())
                }
            };
        }
        match commands::channels_to_wait_for(&scope, &command) {
            Ok(Some(channels)) => self.deferred.push(Deferred { command, reply, channels }),
            Ok(None) => self.obey(&command, reply),
            Err(error) => reply(Err(error)),
        }
        Ok(())
    }

    fn obey(&mut self, command: &Command, reply: Reply) {
        let scope = self.resources.scope();
        let response = commands::obey(&scope, command);
        self.channels.halt_paused_sends(&scope);
        reply(response);
        // A cancellation may have come since the last reading.
        if matches!(command, Command::Task { .. } | Command::ResolveTask { .. }) {
            self.channels.read_afresh();
        }
        self.reconsider();
    }

    fn obey_deferred(&mut self) -> Result<()> {
        let is_working = |channels: &Channels, name: &String| channels.get(name).is_some_and(Slot::is_working);
        let is_ready =
            |channels: &Channels, next: &Deferred| !next.channels.iter().any(|name| is_working(channels, name));
        while let Some(index) = self.deferred.iter().position(|next| is_ready(&self.channels, next)) {
            let Deferred { command, reply, .. } = self.deferred.remove(index);
            self.obey(&command, reply);
            self.channels.load_views(&self.resources.scope())?;
        }
        self.channels.reserve(&self.deferred.iter().flat_map(|next| next.channels.clone()).collect::<Vec<_>>());
        Ok(())
    }

    /// A config that cannot be used changes nothing, and the owner is told why.
    fn take_saved(&mut self, saved: &Result<Arc<Config>, String>) -> Result<()> {
        let scope = self.resources.scope();
        let adopt = |config: Arc<Config>| {
            ensure!(config.data_dir == scope.config.data_dir, "a new `data_dir` needs a restart");
            scope.store.write(|| {
                memory::adopt_config(&Scope::new(scope.store, &config, scope.local.clone(), scope.random()))?;
                scope.record(None, Actor::Manual, &Entry::Config { mode: config.mode, listed: config.parties.len() })
            })?;
            scope.store.finish_erasing().unwrap_or_else(|error| tracing::warn!("{error:#}"));
            Ok(config)
        };
        match saved.clone().map_err(anyhow::Error::msg).and_then(adopt) {
            Ok(config) => {
                self.resources.config = config;
                self.channels.take_new_config();
                self.turns.reconsider();
                Ok(())
            }
            Err(error) if store::is_temporary(&error) => Err(error),
            Err(error) => {
                let why = format!("{error:#}");
                let key = format!("{}:{why}", scope.local.strftime("%F %H"));
                alerts::raise(&scope, About::Daemon, key, Cause::ConfigRefused { why })
            }
        }
    }

    fn expire_old_text(&mut self) -> Result<()> {
        let Resources { store, config, clock, .. } = &self.resources;
        let Some(keep) = config.memory.keep else { return Ok(()) };
        if clock.elapsed() >= self.expire_at {
            if store.write(|| store.expire(store.believed(clock.now())? - keep.0))? > 0 {
                self.channels.load_views(&self.resources.scope())?;
                store.scrub().unwrap_or_else(|error| tracing::warn!("{error:#}"));
            }
            self.expire_at = clock.elapsed() + EXPIRY_CHECK;
        }
        Ok(())
    }
}
