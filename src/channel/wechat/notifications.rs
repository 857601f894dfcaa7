//! The macOS notification store.

use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use plist::Value;
use rusqlite::Connection;
use rusqlite::types::ValueRef;
use serde::Serialize;

use crate::system::foreign_db::{APPLE_EPOCH, parse_plist};
use crate::system::{paths, process};

pub const WECHAT: &str = "com.tencent.xinwechat";

#[derive(Debug, Clone, Serialize)]
pub struct Record {
    pub app: String,
    pub uuid: String,
    pub title: Option<String>,
    pub delivered: Option<Timestamp>,
    /// Why the payload could not be decoded. Such a record is a trigger all the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Record {
    /// Row ids are reused and dates come out of order, so this is what makes a record new.
    pub fn key(&self) -> String {
        format!("{}@{}", self.uuid, self.delivered.map_or(0, Timestamp::as_millisecond))
    }
}

/// Every record, or those of one application, with or without a team prefix before its id.
pub fn read(connection: &Connection, app: Option<&str>) -> rusqlite::Result<Vec<Record>> {
    let mut query = connection.prepare_cached(
        "SELECT identifier, uuid, data, delivered_date FROM record LEFT JOIN app USING (app_id)
         WHERE ?1 IS NULL OR lower(identifier) = lower(?1) OR substr(lower(identifier), -length(?1) - 1) = '.' || lower(?1)
         ORDER BY rec_id",
    )?;
    let records = query.query_map([app], |row| {
        let bytes = |column| row.get_ref(column).map(|value| value.as_bytes().unwrap_or_default());
        let seconds = match row.get_ref(3)? {
            ValueRef::Real(seconds) => Some(seconds),
            ValueRef::Integer(seconds) => Some(seconds as f64),
            _ => None,
        };
        let title = title(bytes(2)?);
        Ok(Record {
            app: String::from_utf8_lossy(bytes(0)?).into_owned(),
            uuid: hex::encode(bytes(1)?),
            delivered: seconds.and_then(|seconds| {
                Timestamp::from_microsecond(((seconds + APPLE_EPOCH as f64) * 1e6).round() as i64).ok()
            }),
            error: title.as_ref().err().cloned(),
            title: title.unwrap_or_default(),
        })
    })?;
    records.collect()
}

pub fn title(payload: &[u8]) -> Result<Option<String>, String> {
    let payload = parse_plist(payload)?;
    let request = payload.as_dictionary().and_then(|payload| payload.get("req")?.as_dictionary());
    Ok(match request.and_then(|request| request.get("titl")) {
        Some(Value::String(title)) => Some(title.clone()),
        // A localisation key, the text or the key again, and the arguments.
        Some(Value::Array(parts)) => parts.iter().take(2).filter_map(Value::as_string).next_back().map(|text| {
            let arguments = parts.last().and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_string);
            arguments.fold(text.to_owned(), |text, argument| text.replacen("%@", argument, 1))
        }),
        _ => None,
    })
}

/// Where this Mac keeps the store.
pub fn locate() -> PathBuf {
    let older = || {
        let output = process::run_tool("/usr/bin/getconf", ["DARWIN_USER_DIR"], Duration::from_secs(5)).ok()?;
        Some(PathBuf::from(String::from_utf8(output.stdout).ok()?.trim()))
    };
    choose(&paths::home(), older)
}

/// The path of macOS 15 and later comes first: an upgraded Mac keeps stale files at the older one.
fn choose(home: &Path, darwin_user_dir: impl FnOnce() -> Option<PathBuf>) -> PathBuf {
    let newer = home.join("Library/Group Containers/group.com.apple.usernoted/db2/db");
    // An error here is a denial, which means that it is there.
    if newer.try_exists().unwrap_or(true) {
        return newer;
    }
    darwin_user_dir()
        .map(|folder| folder.join("com.apple.notificationcenter/db2/db"))
        .filter(|older| older.exists())
        .unwrap_or(newer)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn payload(title: Value) -> Vec<u8> {
        let request = plist::Dictionary::from_iter([("titl".to_owned(), title)]);
        let mut bytes = Vec::new();
        Value::Dictionary(plist::Dictionary::from_iter([("req".to_owned(), Value::Dictionary(request))]))
            .to_writer_binary(&mut bytes)
            .unwrap();
        bytes
    }

    #[test]
    fn a_localised_title_is_filled_in() {
        let localised = Value::Array(vec!["KEY".into(), "%@".into(), Value::Array(vec!["林小雨".into()])]);
        assert_eq!(title(&payload(localised)), Ok(Some("林小雨".into())));
    }

    #[test]
    fn deep_nesting_is_refused() {
        let deep = (0..100).fold(Value::from("x"), |inner, _| Value::Array(vec![inner]));
        assert!(title(&payload(deep)).unwrap_err().contains("32 levels"));
    }

    #[test]
    fn the_newer_path_wins_over_a_stale_older_one() {
        let home = tempfile::tempdir().unwrap();
        let create = |path: &str| {
            let path = home.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(&path, "").unwrap();
            path
        };
        let older = create("0/com.apple.notificationcenter/db2/db");
        assert_eq!(choose(home.path(), || Some(home.path().join("0"))), older);
        let newer = create("Library/Group Containers/group.com.apple.usernoted/db2/db");
        assert_eq!(choose(home.path(), || Some(home.path().join("0"))), newer);
    }
}
