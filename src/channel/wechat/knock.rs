//! The cheap signs that something has happened: notifications, and the times of WeChat's files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::notifications::{self, Record};
use crate::system::foreign_db::{ForeignDb, Unreadable};

const FILE_CHECK: Duration = Duration::from_millis(500);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(30);

pub struct NotificationStore(ForeignDb);

impl NotificationStore {
    pub fn new(path: &Path) -> Self {
        Self(ForeignDb::new(path))
    }

    pub fn count(&mut self) -> Result<usize, Unreadable> {
        self.0
            .read(|connection| notifications::read(connection, Some(notifications::WECHAT)))
            .map(|records| records.len())
    }

    /// The records that are not in `seen`, which becomes the set of those there now.
    pub fn fresh(&mut self, seen: &mut BTreeSet<String>) -> Result<Vec<Record>, Unreadable> {
        let Some(mut records) =
            self.0.read_if_changed(|connection| notifications::read(connection, Some(notifications::WECHAT)))?
        else {
            return Ok(Vec::new());
        };
        let before = std::mem::replace(seen, records.iter().map(Record::key).collect());
        records.retain(|record| !before.contains(&record.key()));
        Ok(records)
    }
}

/// Watches the modification times of WeChat's databases. The files are never opened.
pub struct DataFolder {
    root: PathBuf,
    latest: Option<SystemTime>,
    next_check: Duration,
    back_off: Duration,
}

impl DataFolder {
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), latest: latest_change(root), next_check: Duration::ZERO, back_off: FILE_CHECK }
    }

    pub fn changed(&mut self, now: Duration) -> bool {
        if now < self.next_check {
            return false;
        }
        self.next_check = now + self.back_off;
        let before = self.latest;
        self.ignore_so_far();
        self.latest != before
    }

    /// Opening a chat writes these files too, and that is no news.
    pub fn ignore_so_far(&mut self) {
        self.latest = latest_change(&self.root);
    }

    /// The files also change for muted chats and read marks, so knocks that find nothing slow down.
    pub fn knock_found(&mut self, something: bool) {
        self.back_off = if something { FILE_CHECK } else { (self.back_off * 2).min(LONGEST_BACK_OFF) };
    }
}

fn latest_change(root: &Path) -> Option<SystemTime> {
    // It is only a second knock, so a folder that cannot be listed is one that never knocks.
    let entries = |folder: PathBuf| std::fs::read_dir(folder).into_iter().flatten().flatten();
    let folders = entries(root.to_owned())
        .flat_map(|account| ["session", "message"].map(|name| account.path().join("db_storage").join(name)));
    let files = folders.flat_map(entries).filter(|file| !file.file_name().to_string_lossy().starts_with("biz_"));
    files.filter_map(|file| file.metadata().ok()?.modified().ok()).max()
}
