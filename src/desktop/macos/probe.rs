//! Questions for a new process of this program, which has no stale answers and a free main thread.

use std::process::ExitCode;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::json;

use crate::desktop::mac_rules::keys::Layout;
use crate::desktop::mac_rules::permissions::Grants;
use crate::system::process;

const GRANTS: &str = "probe-permissions";
const LAYOUT: &str = "probe-keyboard";
const DEADLINE: Duration = Duration::from_secs(3);

pub fn grants() -> Option<Grants> {
    ask(GRANTS)
}

pub fn layout() -> Option<Layout> {
    ask(LAYOUT)
}

/// The child is not disclaimed, so the permissions that it reports are ours.
fn ask<T: DeserializeOwned>(question: &str) -> Option<T> {
    let output = process::run_tool(std::env::current_exe().ok()?, [question], DEADLINE).ok()?;
    serde_json::from_slice(&output.stdout).ok()
}

pub fn answer(own_grants: fn() -> Grants) -> Option<ExitCode> {
    let question = std::env::args_os().nth(1)?;
    let answer = match question.to_str()? {
        GRANTS => json!(own_grants()),
        LAYOUT => json!(super::layout::current()),
        _ => return None,
    };
    println!("{answer}");
    Some(ExitCode::SUCCESS)
}
