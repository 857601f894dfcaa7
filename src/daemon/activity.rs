//! Polling the files of a notification store or `chat.db`, which is far cheaper than asking the database.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio::time::{Instant, MissedTickBehavior, interval_at};

use crate::engine::Event;
use crate::system::file_changes::FileChanges;

const EVERY: Duration = Duration::from_millis(100);

pub async fn watch(database: PathBuf, channel: String, events: mpsc::Sender<Event>) {
    // On a common beat, so that all channels cost one waking.
    static FIRST_BEAT: LazyLock<Instant> = LazyLock::new(Instant::now);
    let (mut changes, mut beat) = (FileChanges::of(&database), interval_at(*FIRST_BEAT, EVERY));
    beat.set_missed_tick_behavior(MissedTickBehavior::Skip);
    while !changes.check() || events.send(Event::Activity(channel.clone())).await.is_ok() {
        beat.tick().await;
    }
}
