//! The data folder's lock, held by the one process that writes.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::system::paths;

#[derive(Debug, thiserror::Error)]
#[error("another understudy is already running on {0}")]
pub struct AlreadyRunning(String);

pub struct Lock {
    file: File,
    folder: PathBuf,
}

impl Lock {
    /// It creates the folder if need be.
    pub fn take(folder: &Path) -> Result<Self> {
        paths::create_private_folder(folder)?;
        let file = paths::open_private(&folder.join("lock"))?;
        match file.try_lock() {
            Ok(()) => Ok(Self { file, folder: folder.to_owned() }),
            Err(TryLockError::WouldBlock) => bail!(AlreadyRunning(folder.display().to_string())),
            Err(TryLockError::Error(error)) => Err(error).context("cannot lock the data folder"),
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }
}

impl Drop for Lock {
    /// Closing is not enough: a child between its fork and its exec has the file open too.
    fn drop(&mut self) {
        let _ = self.file.unlock();
    }
}
