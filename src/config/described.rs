//! The `[apps]` tables.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::file::File;
use crate::channel::apps::{self, Settings};
use crate::channel::{imessage, telegram, wechat};

/// Those that are enabled. One that is built in needs no table, if someone is listed on it.
pub fn gather(file: &File, folder: &Path) -> Result<BTreeMap<String, Settings>> {
    let mut tables = file.apps.clone();
    for name in file.people.iter().chain(&file.groups).flat_map(|entry| entry.apps.keys()) {
        tables.entry(name.clone()).or_default();
    }
    let mut described = BTreeMap::<String, Settings>::new();
    for (name, table) in tables.into_iter().filter(|(_, table)| table.is_enabled()) {
        let is_a_word = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
        ensure!(is_a_word, "an app's name in [apps] must be one word of letters and digits");
        let is_taken =
            [wechat::NAME, imessage::NAME, telegram::NAME].contains(&name.as_str()) || file.bridges.contains_key(&name);
        ensure!(!is_taken, "apps.{name}: another channel has that name");
        let settings = table.complete(&name, folder).with_context(|| format!("apps.{name}"))?;
        // Both would answer each message.
        if let Some((other, _)) = described.iter().find(|(_, other)| other.client.is_also(&settings.client)) {
            anyhow::bail!("apps.{other} and apps.{name} describe the same window");
        }
        described.insert(name, settings);
    }
    Ok(described)
}

pub fn is_known(file: &File, name: &str) -> bool {
    apps::is_built_in(name) || file.apps.contains_key(name)
}
