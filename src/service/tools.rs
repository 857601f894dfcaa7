//! Running the system's own tools.

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::system::process;

/// Long enough for the owner to answer a keychain dialog.
const TOOL_DEADLINE: Duration = Duration::from_secs(180);
/// How much of its log is shown for a job that does not start.
pub const LAST_LINES: &str = "10";

pub fn try_tool(program: &str, arguments: &[&str]) -> Result<process::Output> {
    process::run_tool(program, arguments, TOOL_DEADLINE).context(program.to_owned())
}

/// Runs a tool that must succeed, and gives what it printed.
pub fn tool(program: &str, arguments: &[&str]) -> Result<String> {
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

pub fn quote_log(name: &str, end: &str) -> String {
    match end.trim() {
        "" => format!("{name} shows nothing"),
        end => format!("{name} ends with:\n{end}"),
    }
}
