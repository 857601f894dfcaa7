//! Noticing that the config was saved.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;
use tokio::time::timeout;

use crate::system::runtime;

/// An editor may empty the file, or move it away, a moment before it writes the new one.
const STILL: Duration = Duration::from_millis(250);

pub struct ConfigWatch {
    path: PathBuf,
    content: Option<Vec<u8>>,
    touched: Arc<Notify>,
    _watcher: RecommendedWatcher,
}

impl ConfigWatch {
    /// `content` is what the file held when it was last loaded.
    pub fn new(path: &Path, content: Option<Vec<u8>>) -> Result<Self> {
        // Many editors rename a new file into place, so it is the folder that is watched; for a link, both folders.
        let files: Vec<PathBuf> = [Ok(path.to_owned()), path.canonicalize()].into_iter().flatten().collect();
        let names: Vec<_> = files.iter().filter_map(|file| Some(file.file_name()?.to_owned())).collect();
        let touched = Arc::new(Notify::new());
        // It may have been saved since it was loaded.
        touched.notify_one();
        let touch = touched.clone();
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let is_ours = |path: &PathBuf| names.iter().any(|name| path.ends_with(name));
            let counts = |event: notify::Event| {
                event.need_rescan() || !event.kind.is_access() && event.paths.iter().any(is_ours)
            };
            if event.map_or(true, counts) {
                touch.notify_one();
            }
        })?;
        for folder in files.iter().filter_map(|file| file.parent()) {
            let watched = watcher.watch(folder, RecursiveMode::NonRecursive);
            watched.with_context(|| format!("cannot watch {}", folder.display()))?;
        }
        Ok(Self { path: path.to_owned(), content, touched, _watcher: watcher })
    }

    /// Waits until the file has new content, good or broken.
    pub async fn saved(&mut self) {
        loop {
            self.touched.notified().await;
            while timeout(STILL, self.touched.notified()).await.is_ok() {}
            let path = self.path.clone();
            let content = runtime::blocking(move || std::fs::read(path).ok()).await;
            if std::mem::replace(&mut self.content, content) != self.content {
                return;
            }
        }
    }
}
