//! What is too large or too deep is refused with its limit named, and stalls nothing.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;

use understudy::internal::channel::wechat::notifications;
use understudy::internal::domain::message::MAX_CHARACTERS;

use crate::bridge::{bridged, offer, outbox, says};
use crate::home::{COMMAND_AGENT, until};

#[test]
fn a_property_list_nested_too_deep_is_refused() {
    let nested = |depth| {
        let mut payload = Vec::new();
        (0..depth).fold(plist::Value::from(1), |inner, _| vec![inner].into()).to_writer_binary(&mut payload).unwrap();
        notifications::title(&payload)
    };
    assert_eq!(nested(32), Ok(None));
    assert!(nested(33).unwrap_err().contains("over the limit of 32 levels"));
}

#[test]
#[ignore = "needs python3"]
fn a_poisonous_message_stalls_neither_its_chat_nor_the_daemon() {
    let home = bridged(COMMAND_AGENT);
    home.configure("settle =", "breaker = 99, settle =");
    let _daemon = home.daemon();
    let poisons = [
        "长".repeat(100_000),
        "\0\u{1b}[2J\u{202e}\u{FFFC}\u{10FFFF}'); DROP TABLE turns; --".to_owned(),
        format!("e{}", "\u{301}".repeat(15_000)),
        "1 2-3.4@".repeat(2500),
        "[PHONE_1]{name}<think>\n小凝 · Agent · ".repeat(500),
    ];
    for (count, poison) in (1..).zip(&poisons) {
        offer(&home, serde_json::json!({"id": format!("poison-{count}"), "chat": "lin", "text": poison}));
        until("an outcome", || home.steps("closed").len() + home.steps("blocked").len() == count);
    }
    home.write("reply.txt", "我问一下老周");
    says(&home, 1, "周六有空吗？");
    until("the reply", || outbox(&home).last().is_some_and(|reply| reply == "我问一下老周"));
    assert_eq!(home.json(&["history", "lin"]).1[0]["text"], "长".repeat(MAX_CHARACTERS) + "…");
}

#[test]
#[ignore = "needs python3"]
fn an_agent_that_never_stops_printing_is_cut_off() {
    let home = bridged("agents.default = { kind = \"command\", command = \"yes\" }\n");
    let _daemon = home.daemon();
    says(&home, 1, "周六有空吗？");
    until("the failure", || !home.steps("agent-failed").is_empty());
    assert!(home.steps("agent-failed")[0]["why"].as_str().unwrap().contains("1 MB") && outbox(&home).is_empty());
}

#[test]
#[ignore = "needs python3"]
fn the_socket_refuses_what_is_too_long_or_unknown_and_goes_on() {
    let home = bridged(COMMAND_AGENT);
    let _daemon = home.daemon();
    let ask = |request: &[u8]| {
        let mut stream = UnixStream::connect(home.path("data/control.sock")).unwrap();
        stream.write_all(request).unwrap();
        BufReader::new(stream).lines().next().unwrap().unwrap()
    };
    assert!(ask(&vec![b'x'; 256 << 10]).contains("at most 262144 bytes"));
    assert!(ask(format!("{}\n", "[".repeat(100_000)).as_bytes()).contains("not a known command"));
    assert!(ask(b"{\"command\": \"pause\"}\n").contains("\"paused\":true"));
}
