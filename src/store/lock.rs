//! The data folder's lock, held by the one process that writes. A lock is on a file and not on its path, so
//! its holder must keep checking that the two still belong together.

use std::cell::Cell;
use std::fs::{File, Metadata, OpenOptions, TryLockError};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result, bail};

use crate::system::paths;

#[derive(Debug, thiserror::Error)]
#[error("another understudy is already running on {0}")]
pub struct AlreadyRunning(String);

#[derive(Debug, thiserror::Error)]
#[error("{0} was deleted, moved or replaced while it was in use, so nothing more is sent")]
pub struct Displaced(String);

/// Which file a path leads to, for as long as that file is open.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FileId(u64, u64);

impl FileId {
    pub fn at(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::of)
    }

    fn of(file: &Metadata) -> Self {
        Self(file.dev(), file.ino())
    }

    /// The same across restarts: a device's number can change, and a deleted file's number is used again.
    pub(super) fn lasting(path: &Path) -> Result<i64> {
        let file = path.metadata()?;
        let born = file.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
        Ok(xxhash_rust::xxh3::xxh3_64(format!("{} {}", file.ino(), born.as_nanos()).as_bytes()).cast_signed())
    }
}

pub struct Lock {
    file: File,
    folder: PathBuf,
    /// The files that must stay where they are.
    guarded: Vec<(PathBuf, Option<FileId>)>,
    witnessed: Cell<i64>,
}

impl Lock {
    /// It creates the folder if need be.
    pub fn take(folder: &Path) -> Result<Self> {
        let path = folder.join("lock");
        paths::create_private_folder(folder)?;
        paths::open_private(&path)?;
        let file = OpenOptions::new().read(true).write(true).open(&path).context("cannot lock the data folder")?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => bail!(AlreadyRunning(folder.display().to_string())),
            Err(TryLockError::Error(error)) => return Err(error).context("cannot lock the data folder"),
        }
        let mut bytes = [0; 8];
        let witnessed = file.read_exact_at(&mut bytes, 0).map_or(0, |()| i64::from_le_bytes(bytes));
        let guarded = vec![(path, Some(FileId::of(&file.metadata()?)))];
        Ok(Self { file, folder: folder.to_owned(), guarded, witnessed: witnessed.into() })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub(super) fn guard(&mut self, path: &Path) {
        self.guarded.push((path.to_owned(), FileId::at(path)));
    }

    /// Once this fails, another process may hold a lock of its own on the same path.
    pub(super) fn check_in_place(&self) -> Result<()> {
        match self.guarded.iter().find(|(path, id)| FileId::at(path) != *id) {
            Some((path, _)) => bail!(Displaced(path.display().to_string())),
            None => Ok(()),
        }
    }

    /// How far the ledger has been seen to go.
    pub(super) fn witnessed(&self) -> i64 {
        self.witnessed.get()
    }

    /// A write that is lost leaves the figure too low, which takes no database for a copy.
    pub(super) fn witness(&self, ledger_end: i64) {
        if self.witnessed.replace(ledger_end) != ledger_end {
            let _ = self.file.write_all_at(&ledger_end.to_le_bytes(), 0);
        }
    }
}

impl Drop for Lock {
    /// Closing is not enough: a child between its fork and its exec has the file open too.
    fn drop(&mut self) {
        let _ = self.file.unlock();
    }
}
