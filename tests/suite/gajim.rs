//! The binary against a real Gajim and a real Prosody. `scripts/gajim/scenarios.py` says what each scenario holds.

use std::path::Path;
use std::process::Command;
use std::sync::{Mutex, PoisonError};

/// With `UNDERSTUDY_FULL`, the count is 100.
fn passes(scenario: &str, count: u32) {
    // Each starts a desktop and a server, and judges by what arrives in time.
    static ALONE: Mutex<()> = Mutex::new(());
    let _alone = ALONE.lock().unwrap_or_else(PoisonError::into_inner);
    let count = crate::size(count, 100);
    let mut command = Command::new("/usr/bin/python3");
    command.arg("-B").arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts/gajim/scenarios.py"));
    let output =
        command.args([env!("CARGO_BIN_EXE_understudy"), scenario, "--count", &count.to_string()]).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(
        output.status.success() && printed.starts_with("passed"),
        "{printed}{}",
        String::from_utf8_lossy(&output.stderr)
    );
    print!("{printed}");
}

macro_rules! scenarios {
    ($($test:ident: $scenario:literal, $count:literal;)+) => {$(
        #[test]
        #[ignore = "needs Gajim, Prosody, slixmpp, Xvfb, openbox, xdotool and the recogniser"]
        fn $test() {
            passes($scenario, $count);
        }
    )+};
}

scenarios! {
    every_message_is_answered_once_in_its_own_chat: "traffic", 10;
    kills_double_nothing_and_lose_nothing_in_silence: "kills", 3;
    dropped_connections_double_nothing_and_lose_nothing_in_silence: "drops", 3;
    an_app_that_only_the_config_describes_is_rehearsed_and_answered: "description", 0;
    nothing_is_read_while_gajim_joins_messages: "merging", 0;
    late_messages_edits_files_takeovers_and_commands_are_understood: "habits", 0;
    no_member_of_a_group_passes_for_the_owner: "group", 0;
    two_windows_take_turns_at_one_keyboard: "two_windows", 3;
}
