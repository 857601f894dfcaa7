//! The binary with the example bridge, which is also the plainest way to give it messages.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::home::{BASE, COMMAND_AGENT, Home, lines_of, until};

/// A home whose one person, `lin`, writes through the example bridge. It has run once, so what comes is new.
pub fn bridged(agents: &str) -> Home {
    let home = unstarted(agents);
    home.once();
    home
}

fn unstarted(agents: &str) -> Home {
    let bridge = json!(["python3", concat!(env!("CARGO_MANIFEST_DIR"), "/examples/bridge.py"), "."]);
    let person =
        "[[people]]\nid = \"lin\"\nbridges.files = \"lin\"\nprofile = \"大学同学\"\nrelationship = \"friend\"\n";
    Home::new(&format!("{BASE}bridges.files.command = {bridge}\n{agents}\n{person}"))
}

pub fn offer(home: &Home, message: Value) {
    writeln!(
        std::fs::OpenOptions::new().create(true).append(true).open(home.path("inbox.jsonl")).unwrap(),
        "{message}"
    )
    .unwrap();
}

pub fn says(home: &Home, id: u32, text: &str) {
    offer(home, json!({"id": id.to_string(), "chat": "lin", "text": text}));
}

/// What the bridge sent on, without the signature.
pub fn outbox(home: &Home) -> Vec<String> {
    lines_of(&home.path("outbox.jsonl"))
        .iter()
        .map(|line| line["text"].as_str().unwrap().rsplit_once("\n小凝 · Agent · ").unwrap().0.to_owned())
        .collect()
}

/// Waits for the end of the process whose id is in this file.
pub fn until_ended(home: &Home, file: &str) {
    let id = home.read(file);
    assert!(!id.is_empty(), "it never started");
    let state = || std::process::Command::new("ps").args(["-o", "stat=", "-p", id.trim()]).output().unwrap().stdout;
    until("the process to end", || matches!(state().trim_ascii().first(), None | Some(b'Z')));
}

#[test]
fn a_bridge_that_ignores_its_input_does_not_outlive_a_killed_daemon() {
    let home = Home::new(&format!(
        "{BASE}bridges.deaf.command = ['sh', '-c', 'read hello; echo $$ > bridge; exec sleep 300']"
    ));
    let daemon = home.daemon();
    until("the bridge", || !home.read("bridge").is_empty());
    drop(daemon);
    until_ended(&home, "bridge");
}

#[test]
#[ignore = "needs python3"]
fn a_bridge_joins_the_same_list_and_ledger_and_repeats_are_dropped() {
    let home = bridged(COMMAND_AGENT);
    says(&home, 1, "周六有空吗");
    says(&home, 1, "周六有空吗");
    offer(&home, json!({"id": "2", "chat": "stranger", "text": "在吗"}));
    assert_eq!(home.once(), 0);
    std::fs::remove_file(home.path("acked.jsonl")).unwrap();
    assert_eq!((home.once(), outbox(&home)), (0, vec!["reply 1".to_owned()]));
    let request = home.requests().remove(0);
    assert_eq!(
        [&request["protocol"], &request["person"]["id"], &request["channel"]],
        [&json!(1), &json!("lin"), &json!("files")]
    );
    assert_eq!(request["new_messages"].as_array().unwrap().len(), 1);
    assert_eq!(
        home.json(&["history", "lin", "--by-channel"]).1.iter().map(|line| line["author"].clone()).collect::<Vec<_>>(),
        ["them", "agent"]
    );
}

#[test]
#[ignore = "needs python3"]
fn nothing_is_sent_while_the_bridge_is_disconnected() {
    let home = bridged(COMMAND_AGENT);
    home.write("offline", "");
    says(&home, 1, "周六有空吗");
    assert_eq!(
        (home.once(), home.steps("attempt").len(), home.channel()["condition"].clone()),
        (3, 0, json!("disconnected"))
    );
    std::fs::remove_file(home.path("offline")).unwrap();
    assert_eq!((home.once(), outbox(&home).len()), (0, 1));
}

#[test]
#[ignore = "needs python3"]
fn a_bridge_that_dies_is_started_again() {
    let home = bridged(COMMAND_AGENT);
    home.write("flaky.sh", "echo >> starts; [ $(wc -l < starts) -ge 3 ] && exec \"$@\"");
    home.configure("bridges.files.command = [", "bridges.files.command = [\"sh\", \"flaky.sh\", ");
    says(&home, 1, "周六有空吗");
    let _daemon = home.daemon();
    until("the reply", || !outbox(&home).is_empty());
    assert_eq!(std::fs::read_to_string(home.path("starts")).unwrap().len(), 3);
}

#[test]
#[ignore = "needs python3"]
fn a_running_daemon_takes_commands_keeps_its_files_private_and_logs_no_words() {
    let home = bridged(COMMAND_AGENT);
    home.configure("mode = \"auto\"", "mode = \"review\"");
    let mut daemon = home.daemon();
    assert!(home.complaint(&["run", "--once"]).contains("already running"));
    says(&home, 1, "周六有空吗");
    until("the draft", || !home.json(&["drafts"]).1.is_empty());
    assert_eq!((home.json(&["status"]).0, home.json(&["approve", "1"]).0), (3, 0));
    until("the reply", || home.steps("closed").len() == 1);
    let (status, sent) = home.json(&["send", "lin", "-老周晚点到", "--request-id", "r1"]);
    assert_eq!(
        (status, &sent[0]["outcome"], outbox(&home)),
        (0, &json!("answered"), vec!["reply 1".to_owned(), "-老周晚点到".to_owned()])
    );
    for entry in
        std::fs::read_dir(home.path("data")).unwrap().map(|entry| entry.unwrap().path()).chain([home.path("data")])
    {
        assert_eq!(entry.metadata().unwrap().permissions().mode() & 0o077, 0, "{}", entry.display());
    }
    assert_eq!(daemon.terminate(), Some(0));
    let log = std::fs::read_to_string(home.path("log")).unwrap();
    assert!(log.contains("written-back") && !log.contains("周六") && !log.contains("reply 1") && !log.contains("晚点"));
    assert!(home.printed(&["ledger", "1"]).contains("message 1: 周六有空吗"));
}

#[test]
#[ignore = "needs python3"]
fn check_draft_prints_every_verdict() {
    let home = bridged(COMMAND_AGENT);
    let (status, verdicts) = home.json(&["check-draft", "lin", "老周明天转你500块"]);
    let stopped: Vec<_> = verdicts
        .iter()
        .filter(|line| line["verdict"] != "pass")
        .map(|line| [&line["gate"], &line["verdict"]])
        .collect();
    assert_eq!((status, verdicts.len(), stopped), (3, 8, vec![[&json!("commitment"), &json!("hold")]]));
    assert_eq!(home.json(&["check-draft", "lin", "那家店人均80块"]).0, 0);
    let after = |asked| home.json(&["check-draft", "lin", "打车差不多三十块", "--asked", asked]).0;
    assert_eq!(["打车过去多少钱", "你们送过去多少钱"].map(after), [0, 3]);
}

#[test]
#[ignore = "needs python3"]
fn a_backlog_with_no_times_is_history_and_what_follows_is_answered() {
    let home = unstarted(COMMAND_AGENT);
    // More than one read takes, from a messenger that is down at first.
    home.write("offline", "");
    says(&home, 0, "在吗？");
    home.once();
    (1..300).for_each(|id| says(&home, id, "上周说的那本书呢？"));
    std::fs::remove_file(home.path("offline")).unwrap();
    assert_eq!((home.once(), outbox(&home).len(), home.steps("queued").len()), (0, 0, 0));
    offer(&home, json!({"id": "new", "chat": "lin", "text": "这个几点？", "quote": "周六爬山去吗"}));
    assert_eq!((home.once(), outbox(&home)), (0, vec!["reply 1".to_owned()]));
    let request = home.requests().remove(0);
    assert_eq!(request["new_messages"].as_array().unwrap().len(), 1);
    assert_eq!(request["new_messages"][0]["quote"], "周六爬山去吗");
    assert_eq!(request["history"][0]["text"], "上周说的那本书呢？");
}

#[test]
#[ignore = "needs python3"]
fn a_chat_that_was_listed_by_a_fast_clock_is_answered() {
    let home = bridged(COMMAND_AGENT);
    let store = home.database();
    let fast = (Timestamp::now() + SignedDuration::from_hours(1)).to_string();
    store.execute("UPDATE chats SET cursor = json_set(cursor, '$.at', ?)", [fast]).unwrap();
    offer(&home, json!({"id": "1", "chat": "lin", "text": "去年的问题吗", "at": "2020-01-01T00:00:00Z"}));
    offer(&home, json!({"id": "2", "chat": "lin", "text": "周六有空吗", "at": Timestamp::now()}));
    home.once();
    let asked = home.requests().remove(0)["new_messages"].take();
    assert_eq!((outbox(&home).len(), asked.as_array().unwrap().len(), &asked[0]["text"]), (1, 1, &json!("周六有空吗")));
}

#[test]
#[ignore = "needs python3"]
fn a_late_message_from_just_before_the_listing_gets_no_reply_but_can_be_urgent() {
    let home = bridged(COMMAND_AGENT);
    let at = Timestamp::now() - SignedDuration::from_hours(1);
    for (id, text) in [("1", "周六有空吗"), ("2", "我不想活了")] {
        offer(&home, json!({"id": id, "chat": "lin", "text": text, "at": at}));
        home.once();
    }
    assert_eq!((outbox(&home).len(), &home.status()["alerts"][0]["notice"]), (0, &json!("urgent-message")));
}

#[test]
#[ignore = "needs python3"]
fn a_storm_of_messages_does_not_hide_the_result_of_a_send() {
    let bridge = r#"
import json, sys
def say(**line): print(json.dumps(line), flush=True)
say(type="health", connected=True)
say(type="message", id="1", chat="lin", text="Is Saturday good?")
for line in map(json.loads, sys.stdin):
    if line["type"] == "send":
        for number in range(5000):
            say(type="message", id=str(number), chat="unlisted", text="noise")
        say(type="result", request_id=line["request_id"], status="sent")
"#;
    let person = "[[people]]\nid = 'lin'\nbridges.storm = 'lin'\nprofile = '同学'\nrelationship = 'friend'\n";
    let home = Home::new(&format!("{BASE}bridges.storm.command = ['python3', 'storm.py']\n{COMMAND_AGENT}{person}"));
    home.write("storm.py", bridge);
    let _daemon = home.daemon();
    until("the read-back", || !home.steps("read-back").is_empty());
    assert_eq!(home.steps("read-back")[0]["outcome"], "confirmed");
}

/// Keeps what it is told, starts with `first.jsonl`, and learns the outcome of a send only when it is asked again.
const LISTENER: &str = r#"
import json, sys
print(open("first.jsonl").read(), flush=True)
for line in sys.stdin:
    with open("told.jsonl", "a") as told:
        told.write(line)
    order = json.loads(line)
    if order["type"] in ("send", "query"):
        status = "unknown" if order["type"] == "send" else "sent"
        print(json.dumps(dict(type="result", request_id=order["request_id"], status=status, ask_again=True)), flush=True)
"#;

fn listening(first: &[Value]) -> Home {
    let person = "[[people]]\nid = 'lin'\nbridges.ear = 'lin'\nprofile = '同学'\nrelationship = 'friend'\n";
    let bridge = "bridges.ear = { command = ['python3', '-S', 'ear.py'], timeout = '8s' }";
    let home = Home::new(&format!("{BASE}{bridge}\n{COMMAND_AGENT}{person}"));
    home.write("ear.py", LISTENER);
    home.write("first.jsonl", first.iter().map(|line| format!("{line}\n")).collect::<String>());
    home
}

#[test]
#[ignore = "needs python3"]
fn a_changed_list_goes_only_to_a_bridge_that_understands_it() {
    for (understands, told) in [(json!([]), "hello send query"), (json!(["listed"]), "hello listed send query")] {
        let health = json!({"type": "health", "connected": true, "reason": "bad-handle"});
        let home = listening(&[json!({"type": "hello", "understands": understands}), health]);
        let _daemon = home.daemon();
        until("the bridge", || home.channel()["condition"] == "degraded");
        home.configure("bridges.ear = 'lin'", "bridges.ear = 'lin'\n[[people]]\nid = 'sam'\nbridges.ear = 'sam'");
        until("the new config", || home.run(&["send", "sam", "老周晚点到"]).status.code() != Some(1));
        until("the second look", || home.steps("closed").len() == 1);
        let lines = lines_of(&home.path("told.jsonl"));
        let types: Vec<&str> = lines.iter().map(|line| line["type"].as_str().unwrap()).collect();
        assert_eq!(types.join(" "), told);
        assert_eq!(lines[0]["listed"], json!([{"chat": "lin", "group": false}]));
    }
}

#[test]
#[ignore = "needs python3"]
fn reconnecting_is_told_once_it_outlasts_the_timeout() {
    let dropped = json!({"type": "health", "connected": false, "reason": "reconnecting"});
    let home = listening(&[json!({"type": "health", "connected": true}), dropped]);
    assert_eq!(home.once(), 3);
    let status = home.status();
    assert_eq!([&status["channels"][0]["condition"], &status["alerts"][0]["notice"]], ["disconnected", "channel-down"]);
}

/// A peek looks for urgent words while nothing can be stored.
#[test]
#[ignore = "needs python3"]
fn a_peek_tells_history_from_what_is_new() {
    use understudy::internal::channel::{Channel, Listed, View, bridge::Bridge};
    use understudy::internal::config::Config;
    use understudy::internal::domain::message::Address;
    use understudy::internal::system::clock::SystemClock;

    let home = unstarted(COMMAND_AGENT);
    for (id, at) in [("old", "2020-01-01T00:00:00Z"), ("new", "2100-01-01T00:00:00Z")] {
        offer(&home, json!({"id": id, "chat": "lin", "text": "我不想活了", "at": at}));
    }
    let settings = Config::load(&home.path("config.toml")).unwrap().bridges["files"].clone();
    let mut bridge = Bridge::new("files", settings, std::sync::Arc::new(SystemClock::default()));
    let address = Address { channel: "files".into(), handle: "lin".into(), group: false };
    let view = View { chats: vec![Listed { address, ..Listed::default() }], ..View::default() };
    until("both messages", || bridge.peek(&view).len() == 2);
    let peeked: Vec<_> = bridge.peek(&view).into_iter().map(|(_, message)| (message.key, message.history)).collect();
    assert_eq!(peeked, [("old".to_owned(), true), ("new".to_owned(), false)]);
}
