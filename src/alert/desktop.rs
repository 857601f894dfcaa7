//! The computer's own notifications, for an owner who has set no route. They are given the outline only.

use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;

use super::route::Route;
use crate::domain::notice::Notice;
use crate::domain::push::{Outline, Push, Unpushed};
use crate::system::process::{Failure, Program};

const DEADLINE: Duration = Duration::from_secs(5);
/// Names a program that stands in for the system's. If it is empty, nothing is shown.
const STAND_IN: &str = "UNDERSTUDY_NOTIFIER";
const PROGRAM: &str = if cfg!(target_os = "macos") { "/usr/bin/osascript" } else { "notify-send" };
const REMEDY: &str = "set imessage, ntfy, bark or webhook under [alerts]";

pub struct Desktop {
    pub program: Option<PathBuf>,
}

impl Desktop {
    pub fn of_this_computer() -> Self {
        let program = std::env::var_os(STAND_IN).unwrap_or_else(|| PROGRAM.into());
        Self { program: (!program.is_empty()).then(|| program.into()) }
    }
}

/// The script is fixed, and the line is its argument.
fn for_osascript(Outline { line, .. }: &Outline) -> Vec<&str> {
    let show = "display notification (item 1 of argv) with title \"understudy\"";
    vec!["-e", "on run argv", "-e", show, "-e", "end run", line]
}

/// The line is the summary, since a body is read as markup. A critical one stays until it is dismissed.
fn for_notify_send(Outline { line, notice, .. }: &Outline) -> Vec<&str> {
    let urgency = if *notice == Notice::Urgent { "--urgency=critical" } else { "--urgency=normal" };
    vec!["--app-name=understudy", urgency, "--", line]
}

#[async_trait]
impl Route for Desktop {
    async fn push(&self, push: &Push) -> Result<(), Unpushed> {
        // Another try would find no more of a program than this one.
        let none = || Unpushed::Unknown(format!("this computer cannot show notifications: {REMEDY}"));
        let arguments = if cfg!(target_os = "macos") { for_osascript } else { for_notify_send };
        match Program::tool(self.program.as_ref().ok_or_else(none)?, arguments(&push.outline)).run(b"", DEADLINE).await
        {
            Ok(output) if output.status.success() => Ok(()),
            Ok(output) => Err(Unpushed::TryAgain(format!("no notification was shown ({}): {REMEDY}", output.status))),
            Err(Failure::NotStarted { .. }) => Err(none()),
            Err(failure) => Err(Unpushed::Unknown(format!("{failure}: {REMEDY}"))),
        }
    }
}
