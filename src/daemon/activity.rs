//! Ringing a channel's bell when another program writes to its database: a notification store or `chat.db`.
//!
//! It is only ever a hint, since the channel is read every second or two anyway. Apple's databases all have a write-ahead
//! log, which every commit goes to. It is the one file that is watched, and SQLite holds no lock on it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::task::JoinSet;

use crate::channel::Bell;
use crate::desktop::writes::Writes;
use crate::domain::backoff::Backoff;
use crate::store::FileId;
use crate::system::runtime;

/// A write shows in the log before it is committed, so the bell rings again after each of these pauses. The longest
/// also spaces the reads of a database that is written without end.
const ECHOES: Backoff = Backoff { first: Duration::from_millis(2), factor: 3, cap: Duration::from_millis(100) };

pub struct DatabaseWatch {
    log: PathBuf,
    bell: Bell,
    watched: Option<FileId>,
    /// Dropping it ends the watch.
    task: JoinSet<()>,
}

impl DatabaseWatch {
    pub fn new(database: &Path, bell: Bell) -> Self {
        // SQLite keeps the log beside the file that a link leads to.
        let mut log = database.canonicalize().unwrap_or_else(|_| database.to_owned()).into_os_string();
        log.push("-wal");
        // With no log to watch yet, the channel is still read at the pace of a quiet one.
        bell();
        Self { log: log.into(), bell, watched: None, task: JoinSet::new() }
    }

    /// Watches the log that is there now, since it may have come late or been replaced.
    pub fn follow(&mut self) {
        let found = FileId::at(&self.log);
        if std::mem::replace(&mut self.watched, found) == found {
            return;
        }
        self.task = JoinSet::new();
        match found.map(|_| Writes::to(&self.log)) {
            Some(Ok(writes)) => drop(self.task.spawn_on(ring(writes, self.bell.clone()), runtime::handle())),
            Some(Err(error)) => tracing::warn!(%error, "cannot watch a database, so it is only polled"),
            None => {}
        }
    }
}

/// It begins by ringing, for what was written before the watch began.
async fn ring(writes: Writes, bell: Bell) {
    loop {
        bell();
        for pause in (0..).map(|echo| ECHOES.after(echo)) {
            tokio::time::sleep(pause).await;
            let is_still = !writes.take() && pause == ECHOES.cap;
            bell();
            if is_still {
                break;
            }
        }
        if writes.next().await.is_err() {
            return;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, mpsc};

    use rusqlite::Connection;

    use super::*;

    fn create(path: &Path) -> Connection {
        let writer = Connection::open(path).unwrap();
        writer.execute_batch("PRAGMA journal_mode = WAL; CREATE TABLE message (text)").unwrap();
        writer
    }

    #[test]
    fn a_write_by_a_program_that_keeps_the_database_open_rings_also_after_the_database_was_replaced() {
        let (folder, (bell, rings)) = (tempfile::tempdir().unwrap(), mpsc::channel());
        let path = folder.path().join("chat.db");
        let mut watch = DatabaseWatch::new(&path, Arc::new(move || bell.send(()).unwrap_or_default()));
        watch.follow();
        for _ in 0..2 {
            let writer = create(&path);
            watch.follow();
            while rings.recv_timeout(ECHOES.cap * 5).is_ok() {}
            writer.execute("INSERT INTO message VALUES ('在吗')", []).unwrap();
            rings.recv_timeout(Duration::from_secs(60)).unwrap();
            drop(writer);
            std::fs::remove_file(&path).unwrap();
        }
    }
}
