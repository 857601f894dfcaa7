//! Opening the database, upgrading it and copying it. Only the holder of the lock changes the file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::faults::is_disk_full;
use super::{Lock, Store};
use crate::system::paths;

const BUSY_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(2);
const FILE_NAME: &str = "understudy.db";
/// The database as it was before an upgrade. It is there only until the upgraded one has opened whole.
pub(super) const BEFORE_UPGRADE: &str = "understudy.before-upgrade.db";
/// The flag of a database that has been upgraded, and not yet compared with that copy.
const UNCHECKED: &str = "upgrade-unchecked";
/// Append only. Each one's number is the database's format once it has run.
const MIGRATIONS: &[&str] = &[
    include_str!("migrations/0001_initial.sql"),
    include_str!("migrations/0002_stages_and_causes.sql"),
    include_str!("migrations/0003_marks_and_identities.sql"),
    include_str!("migrations/0004_questions.sql"),
    include_str!("migrations/0005_memory_and_tasks.sql"),
    include_str!("migrations/0006_media_and_channels.sql"),
];
pub const FORMAT: usize = MIGRATIONS.len();
/// The name of a copy starts with this until it is whole.
pub(super) const UNFINISHED: &str = ".understudy-copy-";

pub fn exists_in(folder: &Path) -> bool {
    folder.join(FILE_NAME).exists()
}

/// Writes one moment of the database, in whatever format it has, to a new private file.
pub fn back_up(folder: &Path, target: &Path) -> Result<()> {
    copy_to_file(&existing(&folder.join(FILE_NAME))?.connection, target)
}

impl Store {
    /// Opens the store for writing, creating or upgrading it.
    pub fn open(folder: &Path) -> Result<Self> {
        Self::open_with(Lock::take(folder)?)
    }

    pub fn open_with(mut lock: Lock) -> Result<Self> {
        let path = lock.folder().join(FILE_NAME);
        // SQLite gives its side files the same permissions.
        if !path.exists() {
            paths::open_private(&path)?;
        }
        lock.guard(&path);
        let open = || {
            let store = Self::upgraded(connect(&path)?, lock)?;
            store.settle_in(&path).map(|()| store)
        };
        open().with_context(|| cannot_open(&path))
    }

    fn upgraded(connection: Connection, lock: Lock) -> Result<Self> {
        let (folder, older) = (lock.folder().to_owned(), lock.folder().join(BEFORE_UPGRADE));
        let witnessed = lock.witnessed();
        let store = Self::new(connection, Some(lock));
        let version = store.version()?;
        if version > 0 {
            store.look_for_signs_of_a_copy(witnessed)?;
        }
        // Without `fullfsync`, a power cut on a Mac could erase the record of a send.
        store.connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
             PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;",
        )?;
        let is_older = (1..FORMAT).contains(&version);
        if is_older {
            tracing::info!(from = version, to = FORMAT, "upgrading the database");
            // What an upgrade that was cut short left behind may be older than the database.
            unfinished_copies(&folder)?.iter().chain([&older]).try_for_each(|path| paths::remove(path))?;
            copy_to_file(&store.connection, &older).context("an upgrade needs room for a copy of it")?;
        }
        if version < FORMAT {
            store.write(|| store.migrate(version).and_then(|()| store.set_flag(UNCHECKED, is_older)))?;
        }
        if store.flag(UNCHECKED)? {
            store.finish_upgrade(&older)?;
        }
        Ok(store)
    }

    fn finish_upgrade(&self, older: &Path) -> Result<()> {
        if older.exists() {
            self.check_against(&existing(older)?).with_context(|| {
                format!(
                    "its upgrade did not open whole. {} is the database as it was: put it in this one's place \
                     to go back to the older program, or move it away to go on with this one",
                    older.display()
                )
            })?;
        }
        // Left there, it would keep what `forget` erases.
        paths::remove(older)?;
        self.set_flag(UNCHECKED, false)?;
        self.scrub().unwrap_or_else(|error| tracing::warn!("{error:#}"));
        Ok(())
    }

    /// Opens the store beside a running daemon. Before the first run it is empty. One in an older format
    /// is read through a temporary copy, and stays as it is.
    pub fn open_to_read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE_NAME);
        let open = || {
            let found = path.try_exists()?.then(|| existing(&path)).transpose()?;
            let store = match found {
                Some(store) if store.version()? == FORMAT => store,
                older => {
                    // With no name, SQLite keeps it in a file that nobody else can open.
                    let mut copy = Connection::open("")?;
                    older.iter().try_for_each(|older| copy_pages(&older.connection, &mut copy))?;
                    let store = Self::new(copy, None);
                    store.migrate(store.version()?)?;
                    store
                }
            };
            store.connection.execute_batch("PRAGMA query_only = ON")?;
            anyhow::Ok(store)
        };
        open().with_context(|| cannot_open(&path))
    }

    /// A copy to try changes on, which nobody else can open and which goes when it is dropped.
    pub fn scratch_copy(&self) -> Result<Self> {
        let mut copy = Connection::open("")?;
        copy_pages(&self.connection, &mut copy)?;
        Ok(Self::new(copy, None))
    }

    fn version(&self) -> Result<usize> {
        let version = self.connection.query_row("PRAGMA user_version", [], |row| row.get::<_, u32>(0))? as usize;
        ensure!(
            version <= FORMAT,
            "it was written by a newer understudy (format {version}; this one reads up to {FORMAT}): upgrade the program"
        );
        Ok(version)
    }

    /// All in one transaction, so that a database is in its old format or the newest, and never between.
    fn migrate(&self, version: usize) -> Result<()> {
        let steps = MIGRATIONS[version..].join(";");
        self.write(|| Ok(self.connection.execute_batch(&format!("{steps}; PRAGMA user_version = {FORMAT}"))?))
    }

    /// No table has lost a row, and all that the engine will take up can be read.
    fn check_against(&self, older: &Self) -> Result<()> {
        let tables =
            "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name != 'flags'";
        for table in older.all(tables, [], |row| row.get::<_, String>(0))? {
            let count = format!("SELECT count(*) FROM \"{}\"", table.replace('"', "\"\""));
            let rows = |store: &Self| store.one(&count, [], |row| row.get::<_, i64>(0));
            ensure!(rows(self)? == rows(older)?, "the table {table} has changed its number of rows");
        }
        self.unsettled_turns()?;
        self.open_tasks()?;
        self.chats()?;
        self.latest_alerts(1).map(drop)
    }
}

fn cannot_open(path: &Path) -> String {
    let cause = if path.parent().is_some_and(is_disk_full) { ", whose disk is full" } else { "" };
    format!("cannot open {}{cause}", path.display())
}

/// A reader needs it writable too, since a database in WAL mode cannot always be opened read-only.
fn connect(path: &Path) -> Result<Connection> {
    let connection = Connection::open_with_flags(path, OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    // Without it, SQLite plans a statement anew each time that its `LIMIT` is bound.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    Ok(connection)
}

fn existing(path: &Path) -> Result<Store> {
    Ok(Store::new(connect(path)?, None))
}

/// All pages in one step, which is one read transaction, whatever is being written meanwhile.
fn copy_pages(from: &Connection, to: &mut Connection) -> Result<()> {
    ensure!(Backup::new(from, to)?.step(-1)? == StepResult::Done, "the database is locked; try again");
    Ok(())
}

/// The file appears whole or not at all, and replaces nothing.
fn copy_to_file(from: &Connection, target: &Path) -> Result<()> {
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let unfinished = tempfile::Builder::new().prefix(UNFINISHED).tempfile_in(folder)?;
    let mut copy = Connection::open(unfinished.path())?;
    copy_pages(from, &mut copy)?;
    // This makes it one file, and it is how a restored copy knows that it is one.
    copy.execute_batch("PRAGMA journal_mode = DELETE")?;
    drop(copy);
    unfinished.as_file().sync_all()?;
    unfinished.persist_noclobber(target).map_err(|error| error.error)?;
    Ok(())
}

fn unfinished_copies(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = std::fs::read_dir(folder)?.flatten();
    Ok(entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(UNFINISHED))
        .map(|entry| entry.path())
        .collect())
}
