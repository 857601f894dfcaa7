//! Keys, from the environment or a private file.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::text;

pub fn from_file(file: &Path) -> Result<String> {
    let unreadable = || format!("cannot read the key file {}", file.display());
    let others = std::fs::metadata(file).with_context(unreadable)?.permissions().mode() & 0o077;
    ensure!(others == 0, "other users can read the key file {0}: run `chmod 600 {0}`", file.display());
    let key = text::decode(&std::fs::read(file).with_context(unreadable)?);
    checked(&key.context("it is not UTF-8 text").with_context(unreadable)?)
}

pub fn from_variable(name: &str) -> Result<String> {
    let unset = || format!("there is no key: set `api_key_file` or the environment variable {name}");
    checked(&std::env::var(name).ok().with_context(unset)?)
}

fn checked(key: &str) -> Result<String> {
    let key = key.trim();
    ensure!(
        !key.is_empty() && key.chars().all(|c| c.is_ascii_graphic()),
        "the key is empty, or is not one word of plain characters"
    );
    Ok(key.to_owned())
}
