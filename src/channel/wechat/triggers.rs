//! The cheap signs that something has happened: notifications, and the times of WeChat's files.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, SystemTime};

use super::notifications::{self, Record};
use super::settings::Settings;
use crate::channel::window::{Signs, Triggers};
use crate::domain::backoff::Backoff;
use crate::domain::health::{Check, Condition, Health};
use crate::system::foreign_db::{ForeignDb, Unreadable};

/// Between two listings, by how many changes in a row led to nothing.
const FILE_CHECK: Backoff = Backoff { first: Duration::from_millis(500), factor: 2, cap: Duration::from_secs(30) };
/// A listing that takes longer is waiting on a dialog.
const LISTING: Duration = Duration::from_secs(1);

pub struct Sources {
    store: Option<NotificationStore>,
    store_fault: Option<String>,
    folder: Option<DataFolder>,
}

impl Sources {
    pub fn new(settings: &Settings) -> Self {
        Self {
            store: settings.notifications.as_deref().map(NotificationStore::new),
            store_fault: None,
            folder: settings.data_folder.as_deref().map(DataFolder::new),
        }
    }

    pub fn checks(&mut self) -> Vec<Check> {
        let mut checks = Vec::new();
        if let Some(store) = &mut self.store {
            let readable = store.count().map(|count| format!("it holds {count} records of WeChat's"));
            let fault = |unreadable: Unreadable| match unreadable {
                Unreadable::Denied(_) => Health::new(Condition::NoPermission, unreadable.to_string()),
                _ => Health::new(Condition::Unreadable, format!("{unreadable}; check wechat.notifications")),
            };
            checks.push(Check::new("notification database", readable.map_err(fault)));
        }
        if let Some(folder) = &mut self.folder {
            checks.push(Check::new("WeChat's data folder", folder.check().map(|()| "its files' times can be watched")));
        }
        checks
    }

    fn new_notifications(&mut self, seen: &mut Option<BTreeSet<String>>) -> Vec<Record> {
        let Some(store) = &mut self.store else { return Vec::new() };
        let has_baseline = seen.is_some();
        let fresh = store.fresh(seen.get_or_insert_default());
        self.store_fault = fresh.as_ref().err().map(ToString::to_string);
        if fresh.is_err() && !has_baseline {
            *seen = None;
        }
        // What was there at the first start is the baseline.
        fresh.ok().filter(|_| has_baseline).unwrap_or_default()
    }
}

impl Triggers for Sources {
    fn poll(&mut self, seen: &mut Option<BTreeSet<String>>, now: Duration) -> Signs {
        let titles = self.new_notifications(seen).into_iter().map(|record| record.title).collect();
        Signs { titles, files_changed: self.folder.as_mut().is_some_and(|folder| folder.changed(now)) }
    }

    fn has_notifications(&self) -> bool {
        self.store.is_some() && self.store_fault.is_none()
    }

    fn ignore_file_changes_so_far(&mut self) {
        self.folder.iter_mut().for_each(DataFolder::ignore_so_far);
    }

    fn file_change_found(&mut self, something: bool) {
        self.folder.iter_mut().for_each(|folder| folder.change_found(something));
    }

    fn fault(&self) -> Option<String> {
        let of_store = self.store_fault.as_ref().map(|fault| format!("{fault}; watching the window instead"));
        of_store.or_else(|| self.folder.as_ref()?.fault().map(str::to_owned))
    }
}

struct NotificationStore(ForeignDb);

impl NotificationStore {
    fn new(path: &Path) -> Self {
        Self(ForeignDb::new(path))
    }

    fn count(&mut self) -> Result<usize, Unreadable> {
        self.0
            .read(|connection| notifications::read(connection, Some(notifications::WECHAT)))
            .map(|records| records.len())
    }

    /// The records that are not in `seen`, which becomes the set of those there now.
    fn fresh(&mut self, seen: &mut BTreeSet<String>) -> Result<Vec<Record>, Unreadable> {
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
struct DataFolder {
    /// Listing another app's folder can wait on a dialog, so it has a thread of its own.
    requests: SyncSender<()>,
    answers: Receiver<io::Result<Option<SystemTime>>>,
    is_waiting: bool,
    is_refused: bool,
    /// `None` until it has been listed.
    latest: Option<Option<SystemTime>>,
    next_check: Duration,
    fruitless_changes: u32,
}

impl DataFolder {
    fn new(root: &Path) -> Self {
        let root = root.to_owned();
        Self::listed_by(move || latest_change(&root))
    }

    fn listed_by(list: impl Fn() -> io::Result<Option<SystemTime>> + Send + 'static) -> Self {
        let ((requests, asked), (answer, answers)) = (sync_channel(1), sync_channel(1));
        std::thread::spawn(move || asked.iter().try_for_each(|()| answer.send(list())));
        Self {
            requests,
            answers,
            is_waiting: false,
            is_refused: false,
            latest: None,
            next_check: Duration::ZERO,
            fruitless_changes: 0,
        }
    }

    fn changed(&mut self, now: Duration) -> bool {
        if now < self.next_check {
            return false;
        }
        self.next_check = now + FILE_CHECK.after(self.fruitless_changes);
        let before = self.latest;
        self.ignore_so_far();
        before.is_some() && self.latest != before
    }

    /// Opening a chat writes these files too, and that is no news.
    fn ignore_so_far(&mut self) {
        let patience = if self.is_waiting || self.requests.try_send(()).is_err() { Duration::ZERO } else { LISTING };
        let answer = self.answers.recv_timeout(patience);
        self.is_waiting = answer.is_err();
        if let Ok(listed) = answer {
            self.is_refused = listed.is_err();
            self.latest = listed.ok().or(self.latest);
        }
    }

    fn fault(&self) -> Option<&'static str> {
        match () {
            () if self.is_waiting => Some(
                "macOS is asking whether understudy may access data from other apps: answer its dialog, or grant Full Disk Access",
            ),
            () if self.is_refused => Some("WeChat's data folder may not be listed: grant understudy Full Disk Access"),
            () => None,
        }
    }

    fn check(&mut self) -> Result<(), Health> {
        self.ignore_so_far();
        self.fault().map_or(Ok(()), |fault| Err(Health::new(Condition::NoPermission, fault)))
    }

    /// The files also change for muted chats and read marks, so triggers that find nothing slow down.
    fn change_found(&mut self, something: bool) {
        self.fruitless_changes = if something { 0 } else { self.fruitless_changes.saturating_add(1) };
    }
}

fn latest_change(root: &Path) -> io::Result<Option<SystemTime>> {
    match std::fs::read_dir(root) {
        Err(refusal) if refusal.kind() == io::ErrorKind::PermissionDenied => return Err(refusal),
        _ => {}
    }
    // It is only a second trigger, so a folder that is not there is one that never changes.
    let entries = |folder: PathBuf| std::fs::read_dir(folder).into_iter().flatten().flatten();
    let folders = entries(root.to_owned())
        .flat_map(|account| ["session", "message"].map(|name| account.path().join("db_storage").join(name)));
    let files = folders.flat_map(entries).filter(|file| !file.file_name().to_string_lossy().starts_with("biz_"));
    Ok(files.filter_map(|file| file.metadata().ok()?.modified().ok()).max())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listing_that_waits_on_a_dialog_is_reported_and_then_taken_up() {
        let (answer, dialog) = sync_channel(0);
        let mut folder = DataFolder::listed_by(move || dialog.recv().unwrap_or(Ok(None)));
        assert!(!folder.changed(Duration::ZERO) && folder.fault().unwrap().contains("dialog"));
        answer.send(Err(io::ErrorKind::PermissionDenied.into())).unwrap();
        while folder.is_waiting {
            folder.ignore_so_far();
        }
        assert!(folder.fault().unwrap().contains("may not be listed"));
        drop(answer);
        while folder.check().is_err() {}
        assert_eq!(folder.latest, Some(None));
    }
}
