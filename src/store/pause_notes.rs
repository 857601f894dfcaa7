//! A pause that the database cannot take now is left beside it as an empty file, for which even a full disk
//! mostly has room. The next writer takes it up before it does anything else.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::system::paths;

const PREFIX: &str = "pause-";

pub struct PauseNote {
    /// `None` for everyone.
    pub person: Option<String>,
    path: PathBuf,
}

impl PauseNote {
    pub fn leave(folder: &Path, person: Option<&str>) -> Result<()> {
        // In hexadecimal, so that no id can name another place.
        paths::open_private(&folder.join(format!("{PREFIX}{}", hex::encode(person.unwrap_or_default())))).map(drop)
    }

    pub fn all_in(folder: &Path) -> Vec<Self> {
        let read = |entry: std::fs::DirEntry| {
            let id = String::from_utf8(hex::decode(entry.file_name().to_str()?.strip_prefix(PREFIX)?).ok()?).ok()?;
            Some(Self { person: Some(id).filter(|id| !id.is_empty()), path: entry.path() })
        };
        std::fs::read_dir(folder).into_iter().flatten().flatten().filter_map(read).collect()
    }

    pub fn remove(self) -> Result<()> {
        paths::remove(&self.path)
    }
}
