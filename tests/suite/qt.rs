//! The binary against the Qt look-alike of WeChat, which was drawn apart from this project.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::home::shared;

fn passes(script: PathBuf, arguments: &[&str]) {
    let python = std::env::home_dir().unwrap().join(".cache/understudy/qt/bin/python");
    let mut command = Command::new(python);
    // Other tests share the processor.
    command.arg(script).arg(env!("CARGO_BIN_EXE_understudy")).args(arguments).args(["--seconds", "240"]);
    let output = command.env("PYTHONDONTWRITEBYTECODE", "1").env("UNDERSTUDY_NOTIFIER", "").output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{printed}{}", String::from_utf8_lossy(&output.stderr));
    assert!(printed.contains(&format!("{} passed, 0 failed", arguments.len())), "{printed}");
}

#[test]
#[ignore = "needs ../shared, Qt, Xvfb, openbox and the recogniser"]
fn shared_plain_search_and_interrupted_pass() {
    passes(shared("tools/qt-client/scenarios.py"), &["plain", "search", "interrupted"]);
}

#[test]
#[ignore = "needs ../shared, Qt, Xvfb, openbox and the recogniser"]
fn shared_group_burst_and_a_restart_of_the_display_pass() {
    passes(shared("tools/qt-client/hard_scenarios.py"), &["group-burst", "x-restart"]);
}

#[test]
#[ignore = "needs ../shared, Qt, Xvfb, openbox and the recogniser"]
fn shared_the_rehearsal_passes_and_its_report_cannot_be_read() {
    passes(Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts/qt_scenarios.py"), &["rehearsal"]);
}

#[test]
#[ignore = "needs ../shared, Qt, Xvfb, openbox and the recogniser"]
fn shared_the_owner_answers_a_question_in_file_transfer() {
    passes(Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts/qt_scenarios.py"), &["owner-answer"]);
}

#[test]
#[ignore = "needs ../shared, Qt, Xvfb, openbox and the recogniser"]
fn shared_qt_menus_give_exact_text_and_an_unread_mark_or_are_closed() {
    passes(Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts/qt_scenarios.py"), &["menus", "unknown-menus"]);
}
