//! Why the store cannot be written.

use std::io::ErrorKind;
use std::path::Path;

use rusqlite::ErrorCode;

use super::database::is_temporary;
use super::lock::Displaced;
use crate::domain::notice::StoreFault;

/// With fewer bytes free than this, the next transaction is likely to fail.
const LEAST_ROOM: u64 = 128 << 10;

/// `None` if `error` is not the machine's doing.
pub fn fault_of(error: &anyhow::Error, folder: &Path) -> Option<StoreFault> {
    let code = error.downcast_ref::<rusqlite::Error>().and_then(rusqlite::Error::sqlite_error_code);
    let kind = error.downcast_ref::<std::io::Error>().map(std::io::Error::kind);
    Some(match (code, kind) {
        _ if error.is::<Displaced>() => StoreFault::Gone,
        (Some(ErrorCode::DiskFull), _) | (_, Some(ErrorKind::StorageFull | ErrorKind::QuotaExceeded)) => {
            StoreFault::DiskFull
        }
        (Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked), _) => StoreFault::Locked,
        _ if !is_temporary(error) => return None,
        // SQLite takes a lack of room for its side files for a fault of the disk.
        _ if is_disk_full(folder) => StoreFault::DiskFull,
        _ => StoreFault::Unwritable,
    })
}

/// Some network volumes give no figures at all.
pub fn is_disk_full(folder: &Path) -> bool {
    rustix::fs::statvfs(folder)
        .is_ok_and(|volume| volume.f_blocks > 0 && volume.f_bavail.saturating_mul(volume.f_frsize) < LEAST_ROOM)
}
