//! What every room works with.

use std::cell::RefCell;
use std::sync::Arc;

use anyhow::Result;
use fastrand::Rng;
use jiff::{Timestamp, ZonedDateTime};

use crate::config::Config;
use crate::domain::ids::ChatId;
use crate::domain::ledger::Entry;
use crate::domain::lifecycle::Actor;
use crate::domain::policy::Party;
use crate::domain::turn::Turn;
use crate::store::Store;
use crate::system::clock::Clock;

pub struct Resources {
    pub store: Store,
    pub config: Arc<Config>,
    pub clock: Arc<dyn Clock>,
    pub random: RefCell<Rng>,
}

impl Resources {
    pub fn scope(&self) -> Scope<'_> {
        Scope::new(&self.store, &self.config, self.clock.local(), self.random.borrow_mut().fork())
    }
}

/// The store and the config, at one reading of the clock.
pub struct Scope<'a> {
    pub store: &'a Store,
    pub config: &'a Config,
    pub local: ZonedDateTime,
    random: RefCell<Rng>,
}

impl<'a> Scope<'a> {
    pub fn new(store: &'a Store, config: &'a Config, local: ZonedDateTime, random: Rng) -> Self {
        Self { store, config, local, random: random.into() }
    }

    pub fn now(&self) -> Timestamp {
        self.local.timestamp()
    }

    pub fn random(&self) -> Rng {
        self.random.borrow_mut().fork()
    }

    /// `None` once the turn's chat is unlisted, or listed for someone else.
    pub fn party_of(&self, turn: &Turn) -> Option<&'a Party> {
        self.config.party_at(&turn.address).filter(|party| party.id == turn.party)
    }

    /// Adds a ledger row that belongs to no turn.
    pub fn record(&self, chat: Option<ChatId>, actor: Actor, entry: &Entry) -> Result<()> {
        self.store.add_entry(None, chat, actor, entry, self.now())
    }
}
