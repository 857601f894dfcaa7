//! Writing a job's files.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

pub fn text(path: &Path) -> Result<&str> {
    let plain = path.to_str().filter(|text| !text.contains(char::is_control));
    plain.with_context(|| format!("the path {} is not plain text", path.display()))
}

/// Replaces a file in one step. Only its owner can write it, as launchd demands.
pub fn write_file(path: &Path, content: &str) -> Result<()> {
    let write = || {
        let folder = path.parent().context("it has no folder")?;
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(content.as_bytes())?;
        anyhow::Ok(file.persist(path)?)
    };
    write().map(drop).with_context(|| format!("cannot write {}", path.display()))
}

pub fn to_xml(list: &serde_json::Value) -> Result<String> {
    let mut bytes = Vec::new();
    plist::to_writer_xml(&mut bytes, list)?;
    Ok(String::from_utf8(bytes)? + "\n")
}
