//! Running the daemon as a job of the user's own: a launchd agent, or a systemd unit.

mod bundle;
pub mod launchd;
pub mod systemd;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::system::process;

/// A job has none of the shell's variables, so it is given this PATH.
pub const PATH: &str = "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin";
/// Long enough for the owner to answer a keychain dialog.
const TOOL_DEADLINE: Duration = Duration::from_secs(180);
/// How much of its log is shown for a job that does not start.
const LAST_LINES: &str = "10";

pub struct Job {
    /// This program.
    pub binary: PathBuf,
    pub config: PathBuf,
    /// From the request to stop until the kill.
    pub grace: Duration,
}

impl Job {
    /// The daemon keeps its own bounded log, so standard error is left for what ends it.
    fn arguments(&self, program: &Path) -> Result<Vec<String>> {
        Ok([text(program)?, "run", "--quiet", "--config", text(&self.config)?].map(str::to_owned).into())
    }
}

fn text(path: &Path) -> Result<&str> {
    let plain = path.to_str().filter(|text| !text.contains(char::is_control));
    plain.with_context(|| format!("the path {} is not plain text", path.display()))
}

fn try_tool(program: &str, arguments: &[&str]) -> Result<process::Output> {
    process::run(Command::new(program).args(arguments), b"", TOOL_DEADLINE).context(program.to_owned())
}

/// Runs a tool that must succeed, and gives what it printed.
fn tool(program: &str, arguments: &[&str]) -> Result<String> {
    let output = try_tool(program, arguments)?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "`{program} {}` ended with {}: {}",
        arguments.join(" "),
        output.status,
        complaint.trim()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn quote_log(name: &str, end: &str) -> String {
    match end.trim() {
        "" => format!("{name} shows nothing"),
        end => format!("{name} ends with:\n{end}"),
    }
}

/// Replaces a file in one step. Only its owner can write it, as launchd demands.
fn write_file(path: &Path, content: &str) -> Result<()> {
    let write = || {
        let folder = path.parent().context("it has no folder")?;
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(content.as_bytes())?;
        anyhow::Ok(file.persist(path)?)
    };
    write().map(drop).with_context(|| format!("cannot write {}", path.display()))
}

fn to_xml(list: &serde_json::Value) -> Result<String> {
    let mut bytes = Vec::new();
    plist::to_writer_xml(&mut bytes, list)?;
    Ok(String::from_utf8(bytes)? + "\n")
}
