//! Whether a file has changed, without reading it.

use std::fs::{File, Metadata};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp};

/// The coarsest step in which a file system keeps times.
const GRAIN: SignedDuration = SignedDuration::from_secs(2);
const MEGABYTE: u64 = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stamp {
    pub saved: Timestamp,
    pub size: u64,
    /// No program can set this one back.
    touched: Timestamp,
    inode: u64,
}

impl Stamp {
    pub fn of(file: &Metadata) -> Self {
        let time = |seconds, nanoseconds: i64| Timestamp::new(seconds, nanoseconds as i32).unwrap_or_default();
        Self {
            saved: time(file.mtime(), file.mtime_nsec()),
            size: file.len(),
            touched: time(file.ctime(), file.ctime_nsec()),
            inode: file.ino(),
        }
    }

    /// Whether the next save is sure to give another stamp. Files go by the real clock.
    pub fn is_settled(&self) -> bool {
        Timestamp::now().duration_since(self.touched).abs() > GRAIN
    }
}

pub fn check_size(bytes: u64, megabytes: u64) -> Result<()> {
    ensure!(bytes <= megabytes * MEGABYTE, "it is larger than {megabytes} MB");
    Ok(())
}

/// One byte more than is allowed, so that too much shows.
pub fn bytes_to_take(megabytes: u64) -> u64 {
    megabytes * MEGABYTE + 1
}

pub fn read(path: &Path, megabytes: u64) -> Result<Vec<u8>> {
    const UNREADABLE: &str = "it cannot be read";
    let found = path.metadata().context(UNREADABLE)?;
    // Opening a pipe would wait for ever.
    ensure!(found.is_file(), "it is not a file");
    check_size(found.len(), megabytes)?;
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(bytes_to_take(megabytes)).read_to_end(&mut bytes))
        .context(UNREADABLE)?;
    check_size(bytes.len() as u64, megabytes).map(|()| bytes)
}

/// With `\n` for every kind of line end.
pub fn text_of(bytes: &[u8]) -> Result<String> {
    let text = crate::system::text::decode(bytes).filter(|text| !text.contains('\0') && !text.starts_with("{\\rtf"));
    let text = text.context("it is not plain text in UTF-8, so save it as that")?;
    Ok(text.replace("\r\n", "\n").replace(['\r', '\u{85}', '\u{2028}', '\u{2029}'], "\n"))
}
