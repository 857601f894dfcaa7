//! The daemon's log: bounded files in the data folder, and standard error.

use std::fs::OpenOptions;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::sync::Mutex;

use anyhow::Result;
use file_rotate::compression::Compression;
use file_rotate::suffix::AppendCount;
use file_rotate::{ContentLimit, FileRotate};
use tracing_subscriber::EnvFilter;

use crate::config::{Config, LogFormat};
use crate::system::paths;

const OLDER_FILES: usize = 4;

struct Sink {
    file: FileRotate<AppendCount>,
    echo: bool,
}

impl Write for Sink {
    /// A full disk or a closed terminal must not stop the daemon, or keep a line from the other place.
    fn write(&mut self, line: &[u8]) -> std::io::Result<usize> {
        let _ = self.file.write_all(line);
        if self.echo {
            let _ = std::io::stderr().write_all(line);
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.file.flush()
    }
}

pub fn start(config: &Config, echo: bool) -> Result<()> {
    let path = config.data_dir.join("understudy.log");
    paths::open_private(&path)?;
    let mut options = OpenOptions::new();
    options.read(true).create(true).append(true).mode(0o600);
    let limit = ContentLimit::BytesSurpassed(config.log.kilobytes.get() as usize * 1024);
    let file = FileRotate::new(path, AppendCount::new(OLDER_FILES), limit, Compression::None, Some(options));
    // Libraries stay silent: theirs could hold addresses and text.
    let level = std::env::var("UNDERSTUDY_LOG").unwrap_or_else(|_| "info".into());
    let log = tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::new(format!("understudy={level}")))
        .with_target(false)
        .with_ansi(false)
        .with_writer(Mutex::new(Sink { file, echo }));
    match config.log.format {
        LogFormat::Text => log.init(),
        LogFormat::Json => log.json().with_span_list(false).init(),
    }
    Ok(())
}
