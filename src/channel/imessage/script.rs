//! Sending through Messages. The scripts are fixed; recipient and text travel as arguments.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::system::process::{self, Failure};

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

pub fn run(osascript: &Path, way: Way, recipient: &str, text: &str, deadline: Duration) -> Ran {
    if recipient.starts_with('-') {
        return Ran::Refused("the recipient starts with a dash, which osascript would take for an option".into());
    }
    let output =
        match process::run(Command::new(osascript).args(["-", recipient, text]), way.script().as_bytes(), deadline) {
            Ok(output) if output.status.success() => return Ran::MayHaveSent(None),
            Ok(output) => output,
            Err(failure @ Failure::NotStarted { .. }) => return Ran::Refused(failure.to_string()),
            Err(failure) => return Ran::MayHaveSent(Some(failure.to_string())),
        };
    // The wording is localised and may quote the message, so only the closing number counts.
    let complaint = String::from_utf8_lossy(&output.stderr);
    let number = complaint.trim_end().strip_suffix(')').and_then(|text| text.rsplit('(').next()?.parse::<i32>().ok());
    match number.filter(|_| output.status.code().is_some()) {
        Some(-1728 | -1700) => Ran::NotFound,
        Some(-1743) => Ran::Refused(
            "no permission to control Messages: allow understudy in System Settings > Privacy & Security > Automation"
                .into(),
        ),
        Some(number) => Ran::MayHaveSent(Some(format!("AppleScript error {number}"))),
        None => Ran::MayHaveSent(Some(output.status.to_string())),
    }
}
