//! Keeping the display from sleeping.

use std::process::Command;

use super::process::{Failure, Group};

/// It lasts while `cat` does, which ends with its input, and so with us however we end.
pub fn keep() -> Result<Group, Failure> {
    if cfg!(target_os = "macos") {
        Group::spawn(Command::new("/usr/bin/caffeinate").args(["-d", "-i", "/bin/cat"]))
    } else {
        Group::spawn(Command::new("systemd-inhibit").args([
            "--what=idle",
            "--who=understudy",
            "--why=Reading WeChat",
            "cat",
        ]))
    }
}
