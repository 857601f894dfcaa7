//! The per-user launchd agent.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::bundle;
use super::files::{text, to_xml, write_file};
use super::job::{Job, PATH};
use super::tools::{LAST_LINES, quote_log, tool, try_tool};
use crate::system::paths;

pub fn file(home: &Path) -> PathBuf {
    home.join(format!("Library/LaunchAgents/{}.plist", bundle::ID))
}

fn log_folder(home: &Path) -> PathBuf {
    home.join("Library/Logs/understudy")
}

fn error_log(home: &Path) -> PathBuf {
    log_folder(home).join("stderr.log")
}

pub fn definition(job: &Job, home: &Path) -> Result<String> {
    to_xml(&json!({
        "Label": bundle::ID,
        "AssociatedBundleIdentifiers": [bundle::ID],
        "ProgramArguments": job.arguments(&bundle::program(&bundle::path(home)))?,
        "EnvironmentVariables": {"PATH": PATH},
        "KeepAlive": true,
        // Only the graphical session has a screen and a keyboard.
        "LimitLoadToSessionType": "Aqua",
        "ExitTimeOut": job.grace.as_secs(),
        // Otherwise the system throttles text recognition.
        "ProcessType": "Interactive",
        "Umask": 0o077,
        "StandardErrorPath": text(&error_log(home))?,
    }))
}

fn domain() -> String {
    format!("gui/{}", rustix::process::getuid().as_raw())
}

fn target() -> String {
    format!("{}/{}", domain(), bundle::ID)
}

/// Whatever can fail is done before a running daemon is stopped.
pub fn install(job: &Job, home: &Path, identity: Option<&str>) -> Result<()> {
    let definition = definition(job, home)?;
    let signed = bundle::build(&job.binary, home, identity)?;
    paths::create_private_folder(&log_folder(home))?;
    unload(job.grace)?;
    signed.put_in_place(home)?;
    write_file(&file(home), &definition)?;
    // A job that was once disabled stays so across restarts.
    tool("launchctl", &["enable", &target()])?;
    tool("launchctl", &["bootstrap", &domain(), text(&file(home))?])?;
    // A loaded job can stay idle. Without `-k`, one that did start is left running.
    tool("launchctl", &["kickstart", &target()]).map(drop)
}

/// Where the job's standard error goes, and how it ends.
pub fn last_words(home: &Path) -> String {
    let log = error_log(home);
    let end = text(&log).and_then(|log| tool("tail", &["-n", LAST_LINES, log])).unwrap_or_default();
    quote_log(&log.display().to_string(), &end)
}

/// The signing identity stays, so that a later install has the same permissions.
pub fn uninstall(home: &Path, grace: Duration) -> Result<()> {
    unload(grace)?;
    paths::remove(&file(home))?;
    paths::remove(&bundle::path(home))
}

/// `bootout` returns before the job is gone, and its status says little, so `print` decides.
fn unload(grace: Duration) -> Result<()> {
    let is_loaded = || try_tool("launchctl", &["print", &target()]).map(|output| output.status.success());
    if !is_loaded().context("launchd cannot be reached")? {
        return Ok(());
    }
    try_tool("launchctl", &["bootout", &target()])?;
    let start = Instant::now();
    while is_loaded()? {
        ensure!(
            start.elapsed() < grace + Duration::from_secs(10),
            "the running daemon was told to stop and has not; run this again once it has"
        );
        std::thread::sleep(Duration::from_millis(200));
    }
    Ok(())
}
