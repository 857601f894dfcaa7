//! What the engine holds.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;

use crate::config::Config;
use crate::domain::cause::Cause;
use crate::domain::notice::StoreFault;
use crate::engine::alerts::{self, About, Pushes, WindowPushes};
use crate::engine::channels::{Channels, Inquiries};
use crate::engine::clock_watch::ClockWatch;
use crate::engine::digest::Digests;
use crate::engine::knowledge_watch::KnowledgeWatch;
use crate::engine::memory::CatchUps;
use crate::engine::openings::Openings;
use crate::engine::outage::{Outage, SharedFault};
use crate::engine::phone_first::PhoneFirst;
use crate::engine::port::{Event, Reply};
use crate::engine::protocol::Command;
use crate::engine::restored::Restored;
use crate::engine::scope::{Resources, Scope};
use crate::engine::turns::Turns;
use crate::engine::workflows::Runs;
use crate::engine::{commands, memory};
use crate::store::Store;
use crate::system::clock::Clock;

/// A command that rewrites what some channels work from, and so waits until they are between jobs.
pub(super) struct Deferred {
    pub(super) command: Command,
    pub(super) reply: Reply,
    pub(super) channels: Vec<String>,
}

pub struct Engine {
    pub(super) resources: Resources,
    pub(super) channels: Channels,
    pub(super) turns: Turns,
    pub(super) runs: Runs,
    pub(super) openings: Openings,
    pub(super) pushes: Pushes,
    pub(super) window_pushes: WindowPushes,
    pub(super) inquiries: Inquiries,
    pub(super) outage: Outage,
    pub(super) restored: Restored,
    pub(super) clock_watch: ClockWatch,
    pub(super) digests: Digests,
    pub(super) knowledge: KnowledgeWatch,
    pub(super) catch_ups: CatchUps,
    pub(super) phone_first: PhoneFirst,
    /// An event stays here until its transaction commits.
    pub(super) events: VecDeque<Event>,
    pub(super) deferred: Vec<Deferred>,
    /// Something has changed that may let a turn or a task move.
    pub(super) changed: bool,
    /// The search index is being filled, a step each time round.
    pub(super) indexing: bool,
    pub(super) changed_at: Duration,
    pub(super) wake_at: Duration,
    pub(super) expire_at: Duration,
    pub(super) stopping: bool,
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
            openings: Openings::default(),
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
            changed_at: Duration::ZERO,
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

    /// After a change that may concern any turn.
    pub(super) fn reconsider(&mut self) {
        self.turns.reconsider();
        self.changed = true;
    }
}
