//! The systemd user unit, for Linux.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::files::{text, write_file};
use super::job::{Job, PATH};
use super::tools::{LAST_LINES, quote_log, tool};
use crate::system::paths;

const UNIT: &str = "understudy.service";

pub fn file(home: &Path) -> PathBuf {
    let configs = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    configs.unwrap_or_else(|| home.join(".config")).join("systemd/user").join(UNIT)
}

pub fn definition(job: &Job) -> Result<String> {
    let quoted = |word: &String| format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\"").replace('%', "%%"));
    let mut words = job.arguments(&job.binary)?;
    // systemd refuses these in a program's path however they are quoted, but not in an argument.
    if text(&job.binary)?.contains(['\'', '"', '\\']) {
        words.splice(..0, ["/bin/sh", "-c", r#"exec "$0" "$@""#].map(str::to_owned));
    }
    let command: Vec<String> = words.iter().map(quoted).collect();
    // The colon turns off the expansion of variables. `mixed` lets a send in flight keep its child.
    Ok(format!(
        "[Unit]\nDescription=understudy\nAfter=graphical-session.target\n\n\
         [Service]\nExecStart=:{}\nEnvironment=PATH={PATH}\nRestart=always\nRestartSec=10\n\
         KillMode=mixed\nTimeoutStopSec={}\nUMask=0077\n\n\
         [Install]\nWantedBy=default.target\n",
        command.join(" "),
        job.grace.as_secs()
    ))
}

pub fn install(job: &Job, home: &Path) -> Result<()> {
    write_file(&file(home), &definition(job)?)?;
    systemctl(&["daemon-reload"])?;
    systemctl(&["enable", UNIT])?;
    systemctl(&["restart", UNIT])
}

/// Where the job's standard error goes, and how it ends.
pub fn last_words() -> String {
    let end = tool("journalctl", &["--user", "--unit", UNIT, "--lines", LAST_LINES, "--output", "cat", "--quiet"]);
    quote_log(&format!("`journalctl --user --unit {UNIT}`"), &end.unwrap_or_default())
}

pub fn uninstall(home: &Path) -> Result<()> {
    if file(home).exists() {
        systemctl(&["disable", "--now", UNIT])?;
        paths::remove(&file(home))?;
        systemctl(&["daemon-reload"])?;
    }
    Ok(())
}

fn systemctl(arguments: &[&str]) -> Result<()> {
    tool("systemctl", &[&["--user"], arguments].concat()).map(drop)
}
