//! Reading the attachments that another program has downloaded. Its files are never changed or removed.

use std::io::{ErrorKind, Read};
use std::path::Path;

use crate::domain::media::{Attachment, MAX_BYTES, Unopened};

/// One reading takes no further file once it holds this much.
const BYTES_IN_A_READING: u64 = 64 << 20;

/// The files of one reading.
#[derive(Default)]
pub struct Files {
    bytes_taken: u64,
    /// A file was left for the next reading, which should come at once.
    pub has_more: bool,
}

impl Files {
    /// A file that is not there is awaited, unless it `is_overdue`.
    pub fn take(&mut self, path: Option<&Path>, mime: &str, is_overdue: bool) -> Attachment {
        let absent = if is_overdue { Attachment::Unavailable(Unopened::Missing) } else { Attachment::Awaited };
        let Some(path) = path else { return absent };
        let read = || {
            let mut bytes = Vec::new();
            std::fs::File::open(path)?.take(MAX_BYTES).read_to_end(&mut bytes).map(|_| bytes)
        };
        match path.metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => absent,
            // Reading a pipe or a device might never end.
            Ok(found) if found.is_file() => match found.len() {
                0 => absent,
                length if length > MAX_BYTES => Attachment::Unavailable(Unopened::TooManyBytes),
                _ if self.bytes_taken >= BYTES_IN_A_READING => {
                    self.has_more = true;
                    Attachment::Awaited
                }
                length => {
                    self.bytes_taken += length;
                    let whole = |bytes: Vec<u8>| Attachment::Bytes { bytes: bytes.into(), mime: mime.to_owned() };
                    read().map_or(Attachment::Unavailable(Unopened::Missing), whole)
                }
            },
            _ => Attachment::Unavailable(Unopened::Missing),
        }
    }
}
