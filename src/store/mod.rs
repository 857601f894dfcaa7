//! SQLite: everything that must outlive the process.

mod alerts;
mod attempts;
mod chats;
mod columns;
mod erase;
mod ledger;
mod memory;
mod messages;
mod phone;
mod proposals;
mod tasks;
mod turns;

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, OpenFlags, OptionalExtension, Params, Row};

use crate::system::paths;

pub use alerts::{Alert, PushStatus, RouteStatus};
pub use chats::{ChannelStatus, Chat};
pub use ledger::LedgerRow;
pub use phone::Code;
pub use proposals::{Proposal, ProposalStatus};
pub use turns::{Progress, Turn};

const FILE_NAME: &str = "understudy.db";
/// Append only. Each one's number is the database's version once it has run.
const MIGRATIONS: &[&str] = &[include_str!("migrations/0001_initial.sql")];

pub struct Store {
    connection: Connection,
    /// Held by the one process that writes.
    _lock: Option<Lock>,
}

struct Lock(File);

impl Drop for Lock {
    /// Closing is not enough: a child between its fork and its exec has the file open too.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

#[derive(Debug, thiserror::Error)]
#[error("another understudy is already running on {0}")]
pub struct AlreadyRunning(String);

impl Store {
    /// Opens the store for writing, creating or upgrading it.
    pub fn open(folder: &Path) -> Result<Self> {
        paths::create_private_folder(folder)?;
        let lock = paths::open_private(&folder.join("lock"))?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => bail!(AlreadyRunning(folder.display().to_string())),
            Err(TryLockError::Error(error)) => return Err(error).context("cannot lock the data folder"),
        }
        let (lock, path) = (Lock(lock), folder.join(FILE_NAME));
        // SQLite gives its side files the same permissions.
        if !path.exists() {
            paths::open_private(&path)?;
        }
        let open = || {
            let store = Self { connection: Connection::open(&path)?, _lock: Some(lock) };
            let version = store.version()?;
            // Without `fullfsync`, a power cut on a Mac could erase the record of a send.
            store.connection.execute_batch(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
                 PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;",
            )?;
            for (index, migration) in MIGRATIONS.iter().enumerate().skip(version) {
                store.write(|| {
                    Ok(store.connection.execute_batch(&format!("{migration}; PRAGMA user_version = {}", index + 1))?)
                })?;
            }
            anyhow::Ok(store)
        };
        open().with_context(|| format!("cannot open {}", path.display()))
    }

    /// Opens the store beside a running daemon. Before the first run it is empty.
    pub fn open_to_read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE_NAME);
        let open = || {
            if path.try_exists()? {
                let store = Self {
                    connection: Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_WRITE)?,
                    _lock: None,
                };
                match store.version()? {
                    0 => {}
                    version if version < MIGRATIONS.len() => return Self::open(folder),
                    _ => return Ok(store),
                }
            }
            let connection = Connection::open_in_memory()?;
            connection.execute_batch(&MIGRATIONS.join(";"))?;
            Ok(Self { connection, _lock: None })
        };
        let store = open().with_context(|| format!("cannot open {}", path.display()))?;
        store.connection.execute_batch("PRAGMA query_only = ON")?;
        Ok(store)
    }

    fn version(&self) -> Result<usize> {
        self.connection.busy_timeout(Duration::from_secs(2))?;
        self.connection.set_prepared_statement_cache_capacity(128);
        let version = self.connection.query_row("PRAGMA user_version", [], |row| row.get::<_, u32>(0))? as usize;
        ensure!(
            version <= MIGRATIONS.len(),
            "it was written by a newer understudy (format {version}; this one reads up to {}): upgrade the program",
            MIGRATIONS.len()
        );
        Ok(version)
    }

    /// Runs `work` in one transaction, or within the one already open.
    pub fn write<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.connection.is_autocommit() {
            return work();
        }
        let transaction =
            rusqlite::Transaction::new_unchecked(&self.connection, rusqlite::TransactionBehavior::Immediate)?;
        let result = work()?;
        transaction.commit()?;
        Ok(result)
    }

    /// Like `write`, but within an open transaction a failure undoes `work` alone.
    pub fn write_or_undo<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.write(|| {
            self.connection.execute_batch("SAVEPOINT part")?;
            let result = work();
            if !result.as_ref().is_err_and(is_passing) {
                self.connection.execute_batch(if result.is_ok() {
                    "RELEASE part"
                } else {
                    "ROLLBACK TO part; RELEASE part"
                })?;
            }
            result
        })
    }

    /// Writes one moment of the whole database to a new private file, whatever is being written meanwhile.
    pub fn copy_to(&self, target: &Path) -> Result<()> {
        let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let unfinished = tempfile::NamedTempFile::new_in(folder)?;
        let mut copy = Connection::open(unfinished.path())?;
        // All pages in one step, which is one read transaction.
        let copied = Backup::new(&self.connection, &mut copy)?.step(-1)?;
        ensure!(copied == StepResult::Done, "the database is locked; try again");
        copy.execute_batch("PRAGMA journal_mode = DELETE")?;
        drop(copy);
        unfinished.persist_noclobber(target).map_err(|error| error.error)?.sync_all()?;
        Ok(())
    }

    /// For a simulation to break the database with.
    pub fn connection(&mut self) -> &mut Connection {
        &mut self.connection
    }

    pub fn flag(&self, name: &str) -> Result<bool> {
        Ok(self.one("SELECT 1 FROM flags WHERE name = ?", [name], |_| Ok(()))?.is_some())
    }

    pub fn set_flag(&self, name: &str, on: bool) -> Result<()> {
        self.run(
            if on { "INSERT OR IGNORE INTO flags VALUES (?)" } else { "DELETE FROM flags WHERE name = ?" },
            [name],
        )?;
        Ok(())
    }

    /// Returns the number of rows changed.
    fn run(&self, sql: &str, values: impl Params) -> Result<usize> {
        Ok(self.connection.prepare_cached(sql)?.execute(values)?)
    }

    fn all<T>(&self, sql: &str, values: impl Params, read: impl FnMut(&Row) -> rusqlite::Result<T>) -> Result<Vec<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_map(values, read)?.collect::<Result<_, _>>()?)
    }

    fn one<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_row(values, read).optional()?)
    }
}

/// Whether `error` is the disk's or the lock's doing, so that the same write may work later.
pub fn is_passing(error: &anyhow::Error) -> bool {
    use rusqlite::ErrorCode::*;
    let code = error.downcast_ref::<rusqlite::Error>().and_then(rusqlite::Error::sqlite_error_code);
    matches!(
        code,
        Some(DatabaseBusy | DatabaseLocked | DiskFull | SystemIoFailure | OutOfMemory | CannotOpen | ReadOnly)
    )
}

pub fn exists_in(folder: &Path) -> bool {
    folder.join(FILE_NAME).exists()
}
