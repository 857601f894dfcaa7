//! The loop: take events, then let each room start what is due.

use std::time::Duration;

use anyhow::{Result, bail};

use super::state::Engine;
use crate::domain::notice::StoreFault;
use crate::engine::channels::{POLL, Slot};
use crate::engine::outage::Parts;
use crate::engine::port::Outside;
use crate::engine::scope::Resources;
use crate::engine::{commands, media_files, questions};
use crate::store;

/// How long a send or an executor in flight gets once the daemon is told to stop.
pub const STOP_DEADLINE: Duration = Duration::from_secs(50);
/// A channel stuck for this long is stuck in a system call; only a restart frees it.
const STUCK: Duration = Duration::from_secs(900);
/// Waits that only time ends are looked at this often, whatever else happens.
const HEARTBEAT: Duration = Duration::from_secs(1);
/// The same once nothing has changed for this long and every channel lies still. A turn's own wait is still exact.
const RESTING_HEARTBEAT: Duration = Duration::from_secs(5);
const EXPIRY_CHECK: Duration = Duration::from_secs(3600);
/// How long a store that cannot be written is left alone.
const STORE_REST: Duration = Duration::from_secs(1);
/// How long a daemon whose data folder is gone may take to say so.
const LAST_WORDS: Duration = Duration::from_secs(30);
const SHORTEST_REST: Duration = Duration::from_millis(1);

impl Engine {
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
            && self.openings.is_idle()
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
            return media_files::tidy(&self.resources.scope());
        }
        let (resources, channels, now) = (&self.resources, &mut self.channels, self.resources.clock.elapsed());
        self.inquiries.advance(channels, resources, outside);
        if self.phone_first.holds(channels, resources) {
            (self.changed, self.indexing, self.wake_at) = (true, false, now + POLL);
            channels.start_reads(now, resources, outside)?;
            media_files::tidy(&resources.scope())?;
            return self.pushes.start_due(resources, outside);
        }
        if self.changed || now >= self.wake_at {
            if std::mem::take(&mut self.changed) {
                self.changed_at = now;
            }
            let is_resting = now >= self.changed_at + RESTING_HEARTBEAT && channels.iter().all(Slot::lies_still);
            self.wake_at = now + if is_resting { RESTING_HEARTBEAT } else { HEARTBEAT };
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
            self.openings.start_due(resources, outside)?;
            self.turns.advance_due(channels, resources, outside)?;
            media_files::tidy(&resources.scope())?;
            self.wake_at = self.wake_at.min(self.turns.wake_at());
            self.changed |= self.runs.advance_all(channels, resources, outside)?;
            channels.tell_of_chats_left(&resources.store)?;
            self.pushes.start_due(resources, outside)?;
            channels.start_push(&mut self.window_pushes, false, resources, outside)?;
            self.indexing = resources.store.is_index_behind()?;
        }
        channels.start_reads(now, resources, outside)?;
        if self.indexing {
            resources.store.index_a_step()?;
            self.indexing = resources.store.is_index_behind()?;
        }
        Ok(())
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
