//! Whether a database's files have been written to, from their times alone. It is far cheaper than
//! asking the database, and only ever a hint.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub struct FileChanges {
    files: [PathBuf; 2],
    stamps: [Option<(SystemTime, u64)>; 2],
    changed: bool,
}

impl FileChanges {
    pub fn of(database: &Path) -> Self {
        let mut log = database.as_os_str().to_owned();
        log.push("-wal");
        Self { files: [database.to_owned(), log.into()], stamps: [None; 2], changed: true }
    }

    /// True twice for each change, since a write shows in the file before it is committed.
    pub fn check(&mut self) -> bool {
        let stamps = self.files.each_ref().map(|file| {
            let found = file.metadata().ok()?;
            Some((found.modified().ok()?, found.len()))
        });
        let changed = std::mem::replace(&mut self.stamps, stamps) != stamps;
        std::mem::replace(&mut self.changed, changed) || changed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_to_the_log_shows_twice() {
        let folder = tempfile::tempdir().unwrap();
        let mut changes = FileChanges::of(&folder.path().join("chat.db"));
        assert_eq!([changes.check(), changes.check()], [true, false]);
        std::fs::write(folder.path().join("chat.db-wal"), "frame").unwrap();
        assert_eq!([changes.check(), changes.check(), changes.check()], [true, true, false]);
    }
}
