//! Noticing that the config was saved.

use std::path::{Path, PathBuf};
use std::sync::mpsc::sync_channel;
use std::time::Duration;

use anyhow::{Context, Result};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use super::Config;

/// An editor may empty the file, or move it away, a moment before it writes the new one.
const STILL: Duration = Duration::from_millis(250);

/// Calls `saved` with each new version, good or broken, for as long as the watcher is kept.
/// `in_use` is the content that the daemon started with.
pub fn watch(
    path: &Path,
    in_use: Option<Vec<u8>>,
    saved: impl Fn(Result<Config>) + Send + 'static,
) -> Result<RecommendedWatcher> {
    // Many editors rename a new file into place, so it is the folder that is watched; for a link, both folders.
    let files: Vec<PathBuf> = [Ok(path.to_owned()), path.canonicalize()].into_iter().flatten().collect();
    let (touch, touched) = sync_channel(1);
    // It may have been saved while the daemon was starting.
    let _ = touch.try_send(());
    let names: Vec<_> = files.iter().filter_map(|file| Some(file.file_name()?.to_owned())).collect();
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        let is_ours = |path: &PathBuf| names.iter().any(|name| path.ends_with(name));
        if event.is_err()
            || event
                .is_ok_and(|event| event.need_rescan() || !event.kind.is_access() && event.paths.iter().any(is_ours))
        {
            // If it is full, a look is due anyway.
            let _ = touch.try_send(());
        }
    })?;
    for folder in files.iter().filter_map(|file| file.parent()) {
        watcher
            .watch(folder, RecursiveMode::NonRecursive)
            .with_context(|| format!("cannot watch {}", folder.display()))?;
    }
    let (path, mut last) = (path.to_owned(), in_use);
    std::thread::spawn(move || {
        while touched.recv().is_ok() {
            while touched.recv_timeout(STILL).is_ok() {}
            let content = std::fs::read(&path).ok();
            if content != last {
                last = content;
                saved(Config::load(&path));
            }
        }
    });
    Ok(watcher)
}
