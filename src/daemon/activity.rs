//! Polling the files of a notification store or `chat.db`, which is far cheaper than asking the database.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::mpsc;

use crate::engine::Event;
use crate::system::file_changes::FileChanges;
use crate::system::runtime;

const EVERY: Duration = Duration::from_millis(100);

/// The database of each channel that has one.
#[derive(Clone, Default)]
pub struct Poller(Arc<Mutex<HashMap<String, FileChanges>>>);

impl Poller {
    /// One blocking task serves all channels until the engine stops listening. An async timer would wake
    /// two threads for each look.
    pub fn start(events: mpsc::Sender<Event>) -> Self {
        let poller = Self::default();
        let polling = poller.clone();
        runtime::handle().spawn_blocking(move || {
            while !events.is_closed() {
                for (channel, changes) in polling.databases().iter_mut() {
                    if changes.check() {
                        // With a full queue this is lost, and the channel is read within a second anyway.
                        let _ = events.try_send(Event::Activity(channel.clone()));
                    }
                }
                std::thread::sleep(EVERY);
            }
        });
        poller
    }

    pub fn watch(&self, channel: &str, database: &Path) {
        self.databases().insert(channel.to_owned(), FileChanges::of(database));
    }

    pub fn stop_watching(&self, channel: &str) {
        self.databases().remove(channel);
    }

    fn databases(&self) -> MutexGuard<'_, HashMap<String, FileChanges>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
