//! No program that we start outlives its deadline, or us, for long.

use std::time::Duration;

use jiff::Timestamp;
use understudy::internal::sim::messages_app::MessagesApp;
use understudy::internal::system::process::{Failure, Program};
use understudy::internal::system::runtime;

use crate::bridge::{bridged, says, until_ended};
use crate::home::{BASE, COMMAND_AGENT, Home, until, write_program};

/// It notes SIGTERM and carries on, and its child ignores it.
const STUBBORN: &str = r#"#!/bin/sh
cd "$(dirname "$0")"
trap '' TERM
sleep 300 &
echo $! > child
trap 'echo tidying; echo TERM >> signals' TERM
echo $$ > program
while :; do sleep 0.1; done
"#;

fn assert_asked_to_stop_and_then_killed(home: &Home) {
    until_ended(home, "program");
    until_ended(home, "child");
    assert_eq!(home.read("signals"), "TERM\n");
}

#[test]
fn a_program_past_its_deadline_gets_sigterm_and_then_sigkill() {
    let home = Home::new("");
    write_program(&home.path("stubborn"), STUBBORN);
    let running = Program::tool(home.path("stubborn"), [""; 0]).start().unwrap();
    until("the program", || !home.read("program").is_empty());
    assert!(matches!(runtime::wait(running.finish(b"", Duration::ZERO)), Err(Failure::TimedOut(_))));
    assert_asked_to_stop_and_then_killed(&home);
}

#[test]
fn a_hung_agent_ends_with_the_daemon_however_that_ends() {
    std::thread::scope(|scope| {
        for is_killed in [false, true] {
            scope.spawn(move || {
                // Once the daemon is gone, nothing reads what it prints.
                let home = bridged("agents.default = { kind = 'command', command = './stubborn' }");
                write_program(&home.path("stubborn"), &STUBBORN.replace("trap ''", "exec >/dev/null 2>&1; trap ''"));
                let mut daemon = home.daemon();
                says(&home, 1, "周六有空吗？");
                until("the agent", || !home.read("program").is_empty());
                if !is_killed {
                    assert_eq!(daemon.terminate(), Some(0));
                }
                drop(daemon);
                assert_asked_to_stop_and_then_killed(&home);
            });
        }
    });
}

#[test]
fn a_slow_osascript_sends_nothing_once_the_daemon_is_killed() {
    let home = Home::new(&format!(
        "{BASE}{COMMAND_AGENT}imessage = {{ db = 'chat.db', osascript = 'osascript' }}\n\
         people = [{{ id = 'lin', imessage = '+8613800000000', profile = '同学', relationship = 'friend' }}]"
    ));
    let script =
        "#!/bin/sh\ncd \"${0%/*}\"; cat >/dev/null; [ $# = 3 ] || exit 0; echo $$ > program; sleep 30; echo yes > sent";
    write_program(&home.path("osascript"), script);
    let messages = MessagesApp::open(&home.path("chat.db")).unwrap();
    home.once();
    let daemon = home.daemon();
    messages.add("+8613800000000", false, "周六有空吗", Timestamp::now()).unwrap();
    until("the send", || !home.read("program").is_empty());
    drop(daemon);
    until_ended(&home, "program");
    assert_eq!(home.read("sent"), "");
}
