//! What the targets share.

use std::fmt::Debug;
use std::io::Write;
use std::path::Path;
use std::sync::LazyLock;

use jiff::ZonedDateTime;
use jiff::tz::TimeZone;
use tempfile::NamedTempFile;
use understudy::internal::config::Config;

/// The refund desk, with the built-in description of Gajim.
pub static CONFIG: LazyLock<Config> = LazyLock::new(|| {
    let text = concat!(include_str!("../../refund-desk/config.toml"), "[apps.gajim]\n");
    sure(Config::parse(text.as_bytes(), Path::new("/nowhere")))
});

/// For what no input can make fail.
pub fn sure<T>(result: Result<T, impl Debug>) -> T {
    result.unwrap_or_else(|error| panic!("{error:?}"))
}

/// The texts that zero bytes part. Those that are missing are empty.
pub fn texts<const N: usize>(data: &[u8]) -> [String; N] {
    let mut parts = data.splitn(N, |byte| *byte == 0);
    std::array::from_fn(|_| String::from_utf8_lossy(parts.next().unwrap_or_default()).into_owned())
}

/// By the input's length: the last evening of a year, or the eve of summer time.
pub fn now_for(data: &[u8]) -> ZonedDateTime {
    static TIMES: LazyLock<[ZonedDateTime; 2]> = LazyLock::new(|| {
        let new_york = sure(TimeZone::posix("EST5EDT,M3.2.0,M11.1.0"));
        let eve = jiff::civil::date(2027, 3, 13).at(2, 30, 0, 0).to_zoned_datetime(new_york);
        [sure("2026-12-31T21:35[+08:00]".parse()), sure(eve)]
    });
    TIMES[data.len() % 2].clone()
}

pub fn file_with(data: &[u8]) -> NamedTempFile {
    let mut file = sure(NamedTempFile::new());
    sure(file.write_all(data));
    file
}
