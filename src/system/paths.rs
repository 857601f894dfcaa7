//! The owner's folders, and files that only they can read.

use std::fs::{DirBuilder, File, OpenOptions, Permissions};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub fn home() -> PathBuf {
    std::env::home_dir().unwrap_or_else(|| PathBuf::from("/"))
}

/// Expands a leading `~`, and takes a relative path from `base`.
pub fn resolve(path: &Path, base: &Path) -> PathBuf {
    path.strip_prefix("~").map_or_else(|_| base.join(path), |rest| home().join(rest))
}

pub fn create_private_folder(path: &Path) -> Result<()> {
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(path)
        .with_context(|| format!("cannot create the folder {}", path.display()))
}

/// Opens a file for appending, creating it if need be, and takes away others' access.
pub fn open_private(path: &Path) -> Result<File> {
    let open = || {
        let file = OpenOptions::new().create(true).append(true).mode(0o600).open(path)?;
        file.set_permissions(Permissions::from_mode(0o600))?;
        std::io::Result::Ok(file)
    };
    open().with_context(|| format!("cannot open {}", path.display()))
}

/// Removes a file or a whole folder, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    let Ok(found) = path.symlink_metadata() else { return Ok(()) };
    let removed = if found.is_dir() { std::fs::remove_dir_all(path) } else { std::fs::remove_file(path) };
    removed.with_context(|| format!("cannot remove {}", path.display()))
}
