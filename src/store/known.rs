//! A note beside the config of which database its data folder held, so that a folder which vanished while the
//! daemon was stopped is noticed.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Store;
use super::marks::Mark;

pub struct KnownStore(PathBuf);

impl KnownStore {
    pub fn of(config_folder: &Path, data_dir: &Path) -> Self {
        let folder = xxhash_rust::xxh3::xxh3_64(data_dir.as_os_str().as_encoded_bytes());
        Self(config_folder.join(format!(".understudy-store-{folder:016x}")))
    }

    pub fn exists(&self) -> bool {
        self.0.exists()
    }

    pub fn is_other_than(&self, store: &Store) -> Result<bool> {
        let tag = tag_of(store)?;
        Ok(std::fs::read_to_string(&self.0).is_ok_and(|known| !known.is_empty() && known != tag))
    }

    /// A config in a folder that cannot be written goes without.
    pub fn note(&self, store: &Store) -> Result<()> {
        if !self.exists() || self.is_other_than(store)? {
            std::fs::write(&self.0, tag_of(store)?)
                .unwrap_or_else(|error| tracing::info!("cannot note the store: {error}"));
        }
        Ok(())
    }
}

fn tag_of(store: &Store) -> Result<String> {
    Ok(store.mark(Mark::Tag)?.unwrap_or_default().to_string())
}
