//! Sending through Messages. The scripts are fixed; recipient and text travel as arguments.

use std::path::PathBuf;
use std::time::Duration;

use super::settings::Settings;
use crate::domain::health::{Condition, Health};
use crate::system::process::{self, Failure, Program};
use crate::system::runtime;

const NOT_PERMITTED: i32 = -1743;
const TIMED_OUT: i32 = -1712;
const UNANSWERED: &str = "Messages does not answer: if a dialog on screen asks for the Automation permission, allow it";
const NO_PERMISSION: &str =
    "no permission to control Messages: allow understudy in System Settings > Privacy & Security > Automation";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Chat,
    Participant,
}

impl Way {
    pub fn word(self) -> &'static str {
        match self {
            Self::Chat => "chat",
            Self::Participant => "participant",
        }
    }

    /// An error in `send` itself is raised again as 9001, so that -1728 can only mean the lookup.
    fn script(self) -> String {
        let lookup = match self {
            Self::Chat => "chat id (item 1 of argv)",
            Self::Participant => "participant (item 1 of argv) of (first account whose service type is iMessage)",
        };
        format!(
            "on run argv
	set theText to item 2 of argv
	tell application \"Messages\"
		set theTarget to {lookup}
		get id of theTarget
		try
			send theText to theTarget
		on error
			error \"the send failed\" number 9001
		end try
	end tell
end run
"
        )
    }
}

pub enum Ran {
    /// Whatever it reported, the message may have gone.
    MayHaveSent(Option<String>),
    /// Messages does not know the recipient by this way, and nothing went.
    NotFound,
    /// Nothing went, and no other way would work either.
    Refused(String),
}

/// What has Messages send a text.
pub trait Sender: Send + Sync {
    /// Why a send should wait.
    fn obstacle(&self) -> Option<&'static str>;

    /// Whether sending could work, for `doctor`.
    fn check(&self) -> Result<(), Health>;

    fn send(&self, way: Way, recipient: &str, text: &str) -> Ran;
}

pub struct Osascript {
    path: PathBuf,
    deadline: Duration,
}

impl Osascript {
    pub fn new(settings: &Settings) -> Self {
        Self { path: settings.osascript.clone(), deadline: settings.send_timeout.duration() }
    }

    async fn run(&self, script: &str, arguments: &[&str]) -> Result<process::Output, Failure> {
        Program::tool(&self.path, [&["-"], arguments].concat()).run(script.as_bytes(), self.deadline).await
    }

    /// Asks Messages a harmless question, which needs the same permission as a send.
    async fn ask(&self) -> Result<process::Output, Failure> {
        self.run("tell application \"Messages\" to count accounts\n", &[]).await
    }

    /// The first script raises the Automation dialog, and a send that timed out behind it could not
    /// be told from one that went. Any other fault is left for the send to report.
    pub(super) async fn find_obstacle(&self) -> Option<&'static str> {
        match self.ask().await.map(|output| error_number(&output)) {
            Err(Failure::TimedOut(_)) | Ok(Some(TIMED_OUT)) => Some(UNANSWERED),
            Ok(Some(NOT_PERMITTED)) => Some(NO_PERMISSION),
            _ => None,
        }
    }

    pub(super) async fn run_send(&self, way: Way, recipient: &str, text: &str) -> Ran {
        if recipient.starts_with('-') {
            return Ran::Refused("the recipient starts with a dash, which osascript would take for an option".into());
        }
        let output = match self.run(&way.script(), &[recipient, text]).await {
            Ok(output) if output.status.success() => return Ran::MayHaveSent(None),
            Ok(output) => output,
            Err(failure @ Failure::NotStarted { .. }) => return Ran::Refused(failure.to_string()),
            Err(failure) => return Ran::MayHaveSent(Some(failure.to_string())),
        };
        match error_number(&output) {
            Some(-1728 | -1700) => Ran::NotFound,
            Some(NOT_PERMITTED) => Ran::Refused(NO_PERMISSION.into()),
            Some(number) => Ran::MayHaveSent(Some(format!("AppleScript error {number}"))),
            None => Ran::MayHaveSent(Some(output.status.to_string())),
        }
    }
}

impl Sender for Osascript {
    fn obstacle(&self) -> Option<&'static str> {
        runtime::wait(self.find_obstacle())
    }

    fn check(&self) -> Result<(), Health> {
        let output = runtime::wait(self.ask()).map_err(|failure| {
            Health::failing(format!("{failure}; check imessage.osascript, and answer any dialog on screen"))
        })?;
        match error_number(&output) {
            _ if output.status.success() => Ok(()),
            Some(NOT_PERMITTED) => Err(Health::new(Condition::NoPermission, NO_PERMISSION)),
            _ => Err(Health::failing("Messages does not answer scripts: open it and sign in")),
        }
    }

    fn send(&self, way: Way, recipient: &str, text: &str) -> Ran {
        runtime::wait(self.run_send(way, recipient, text))
    }
}

/// The wording is localised and may quote the message, so only the closing number counts.
fn error_number(output: &process::Output) -> Option<i32> {
    output.status.code()?;
    String::from_utf8_lossy(&output.stderr).trim_end().strip_suffix(')')?.rsplit('(').next()?.parse().ok()
}
