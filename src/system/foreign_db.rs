//! Another program's live SQLite database, opened read-only.

use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};

/// 2001-01-01, from which Apple counts, in Unix seconds.
pub const APPLE_EPOCH: i64 = 978_307_200;

#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("no permission to read {0}: allow understudy in System Settings > Privacy & Security > Full Disk Access")]
    Denied(PathBuf),
    #[error("{0} does not exist")]
    Absent(PathBuf),
    #[error("cannot read {0}: {1}")]
    Damaged(PathBuf, String),
}

pub struct ForeignDb {
    path: PathBuf,
    open: Option<Open>,
}

struct Open {
    connection: Connection,
    inode: u64,
    /// The `data_version` at the last read that succeeded.
    version: Option<i64>,
}

impl ForeignDb {
    pub fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), open: None }
    }

    /// Runs `query` on one snapshot, unless nothing was committed since this last succeeded.
    pub fn read_if_changed<T>(
        &mut self,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<Option<T>, Unreadable> {
        let version =
            self.read(|connection| connection.prepare_cached("PRAGMA data_version")?.query_row([], |row| row.get(0)))?;
        if self.open.as_ref().is_some_and(|open| open.version == Some(version)) {
            return Ok(None);
        }
        let found = self.read(query)?;
        if let Some(open) = &mut self.open {
            open.version = Some(version);
        }
        Ok(Some(found))
    }

    /// Makes the next `read_if_changed` read.
    pub fn touch(&mut self) {
        if let Some(open) = &mut self.open {
            open.version = None;
        }
    }

    pub fn read<T>(&mut self, query: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T, Unreadable> {
        let open = self.open.take();
        let inode = std::fs::metadata(&self.path).map_err(|error| self.explain_io(&error))?.ino();
        let open = match open.filter(|open| open.inode == inode) {
            Some(open) => open,
            None => Open { connection: self.connect()?, inode, version: None },
        };
        let found = open
            .connection
            .unchecked_transaction()
            .and_then(|snapshot| query(&snapshot))
            .map_err(|error| self.explain(&error))?;
        self.open = Some(open);
        Ok(found)
    }

    fn connect(&self) -> Result<Connection, Unreadable> {
        // Never `immutable`, which would miss whatever is still in the write-ahead log.
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(&self.path, flags).map_err(|error| {
            // SQLite says "cannot open" for a denial too; the system's own error tells which.
            std::fs::File::open(&self.path).map_or_else(|error| self.explain_io(&error), |_| self.explain(&error))
        })?;
        connection.busy_timeout(Duration::from_secs(2)).map_err(|error| self.explain(&error))?;
        // Without it, SQLite plans a statement anew each time that its `LIMIT` is bound.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true).map_err(|error| self.explain(&error))?;
        Ok(connection)
    }

    fn explain_io(&self, error: &std::io::Error) -> Unreadable {
        match error.kind() {
            ErrorKind::PermissionDenied => Unreadable::Denied(self.path.clone()),
            ErrorKind::NotFound => Unreadable::Absent(self.path.clone()),
            _ => Unreadable::Damaged(self.path.clone(), error.to_string()),
        }
    }

    fn explain(&self, error: &rusqlite::Error) -> Unreadable {
        match error.sqlite_error_code() {
            Some(ErrorCode::AuthorizationForStatementDenied | ErrorCode::PermissionDenied) => {
                Unreadable::Denied(self.path.clone())
            }
            _ => Unreadable::Damaged(self.path.clone(), error.to_string()),
        }
    }
}

/// An Apple date, which is in seconds in old databases and nanoseconds in new ones.
pub fn apple_time(value: i64) -> Option<Timestamp> {
    let nanoseconds =
        if value.unsigned_abs() > 1_000_000_000_000 { i128::from(value) } else { i128::from(value) * 1_000_000_000 };
    let second = i64::try_from(nanoseconds / 1_000_000_000).ok()? + APPLE_EPOCH;
    Timestamp::new(second, (nanoseconds % 1_000_000_000) as i32).ok()
}

/// Parses a property list that another program wrote, within limits on size and nesting.
pub fn parse_plist(bytes: &[u8]) -> Result<plist::Value, String> {
    use plist::stream::{Event, Reader};
    const MOST_EVENTS: usize = 20_000;
    const DEEPEST: usize = 32;
    let (mut events, mut depth, mut size) = (Vec::new(), 0_usize, 0);
    for event in Reader::new(std::io::Cursor::new(bytes)) {
        let event = event.map_err(|error| format!("damaged property list: {error}"))?;
        match &event {
            Event::StartArray(_) | Event::StartDictionary(_) => depth += 1,
            Event::EndCollection => depth = depth.saturating_sub(1),
            Event::Data(data) => size += data.len(),
            Event::String(text) => size += text.len(),
            _ => {}
        }
        // A small binary list can name one object many times over, so count what comes out.
        if depth > DEEPEST || events.len() >= MOST_EVENTS || size > 4 << 20 {
            return Err(format!(
                "the property list is over the limit of {DEEPEST} levels, {MOST_EVENTS} values or 4 MB"
            ));
        }
        events.push(Ok(event));
    }
    plist::Value::from_events(events).map_err(|error| format!("damaged property list: {error}"))
}
