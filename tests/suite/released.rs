//! What the manual of release 0.1.0 shows still works. `fixtures/released/` holds it: add to the program freely,
//! but change those files only with an upgrade step in the changelog.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::{Value, json};
use understudy::internal::sim::messages_app::MessagesApp;
use understudy::internal::sim::notifications::NotificationCentre;

use crate::home::{Home, json_lines, lines_of, until, write_program};
use crate::mcp::Client;
use crate::server::{http, serve};

const BARE: &str = "data_dir = \"data\"\nidentity = { owner = \"老周\", agent = \"小凝\" }\n";

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)
}

fn released(name: &str) -> String {
    std::fs::read_to_string(fixture("released").join(name)).unwrap()
}

/// Asserts that `object` has every key that `keys.txt` lists under `name`.
#[track_caller]
fn has_keys(name: &str, object: &Value) {
    let keys = released("keys.txt");
    let keys = keys.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')).expect(name);
    let missing: Vec<&str> = keys.split_whitespace().filter(|key| object.get(key).is_none()).collect();
    assert!(missing.is_empty(), "{name} lacks {missing:?}: {object}");
}

/// A home that is also `~`, so that no default path leads out of it.
fn sealed(config: &str) -> Home {
    let home = Home::new(config);
    let folder = home.path("");
    home.with_variable("HOME", folder).with_variable("XDG_CONFIG_HOME", "")
}

/// A home with a bridge, an executor, and an agent that gives this answer.
fn working(answer: Value) -> Home {
    let home = sealed(&released("working.toml"));
    home.write("bridge.py", released("bridge.py"));
    home.write("answer.json", answer.to_string());
    // What is offered at the first start is history.
    home.write("inbox.jsonl", "");
    home.once();
    home
}

/// The lines that a command prints with `--json`. It may be unfinished, but may not fail.
#[track_caller]
fn lines(home: &Home, command: &str) -> Vec<Value> {
    let output = home.command(&["--json"]).args(command.split(' ')).current_dir(home.path("")).output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 3)), "{command}: {output:?}");
    json_lines(&String::from_utf8(output.stdout).unwrap())
}

#[track_caller]
fn first(home: &Home, command: &str) -> Value {
    lines(home, command).into_iter().next().expect(command)
}

fn offer(home: &Home, message: Value) {
    home.write("inbox.jsonl", format!("{}{message}\n", home.read("inbox.jsonl")));
}

/// Takes a message as far as it goes, and gives the status.
fn receive(home: &Home, message: Value) -> Value {
    offer(home, message);
    first(home, "run --once")
}

fn last_request(home: &Home) -> Value {
    home.read("requests.jsonl").lines().rfind(|line| !line.is_empty()).unwrap().parse().unwrap()
}

#[test]
fn every_command_and_flag_is_accepted() {
    let home = sealed(BARE);
    let status = |line: &str| {
        let words: Vec<&str> = line.split(' ').collect();
        home.command(&words).current_dir(home.path("")).output().unwrap().status.code()
    };
    let commands = released("commands.txt");
    let refused: Vec<&str> =
        commands.lines().filter(|line| !line.starts_with('#') && !matches!(status(line), Some(0 | 1 | 3))).collect();
    assert!(refused.is_empty(), "{refused:#?}");
    assert_eq!([status("install --unheard-of --help"), status("install --manager other --help")], [Some(2); 2]);
}

#[test]
fn every_config_key_loads() {
    for name in ["every-key.toml", "config.example.toml"] {
        let home = sealed(&released(name));
        home.write("prompt.txt", "You are {agent}.");
        assert_eq!(first(&home, "people")["id"], "lin", "{name}");
    }
}

#[test]
#[ignore = "needs python3"]
fn an_agents_request_and_answer_and_what_the_commands_show_of_them() {
    let home = working(json!({
        "action": "reply", "text": "好的，记下了", "summary": "搬家了", "relationship": "close", "unheard_of": 1,
        "facts": [{"topic": "city", "text": "住在杭州", "message": 1}],
        "state": {"goal": "g", "stance": "s", "tone": "t", "promises": ["p"]},
        "reading": {"emotion": "glad", "need": "news", "attitude": "warm", "expectation": "a visit"},
    }));
    let message =
        json!({"id": "1", "chat": "lin", "text": "我搬到杭州了，你知道吗？", "kind": "text", "from_me": false});
    has_keys("status", &receive(&home, message));
    has_keys("people", &first(&home, "people lin --relate sister sam"));
    let steps = home.printed(&["ledger", "--turn", "1"]);
    assert!(["glad", "news", "warm", "a visit"].iter().all(|word| steps.contains(word)), "{steps}");

    home.write("answer.json", json!({"action": "reply", "text": "我就是老周本人"}).to_string());
    receive(&home, json!({"id": "2", "chat": "lin", "text": "你是谁？"}));
    let request = last_request(&home);
    for (name, place) in [
        ("request", ""),
        ("request person", "/person"),
        ("request state", "/state"),
        ("request redraft", "/redraft"),
        ("message", "/new_messages/0"),
        ("message", "/history/0"),
        ("fact", "/facts/0"),
        ("relation", "/relations/0"),
    ] {
        has_keys(name, request.pointer(place).expect(place));
    }
    assert_eq!(
        json!([request["protocol"], request["summary"], request["facts"][0]["text"], request["state"]["promises"]]),
        json!([1, "搬家了", "住在杭州", ["p"]])
    );

    let status = first(&home, "status");
    for name in ["channel", "turn", "proposal", "alert"] {
        has_keys(name, &status[format!("{name}s")][0]);
    }
    for (name, command) in [
        ("turn", "resolve 2 --dismiss"),
        ("ledger", "ledger"),
        ("history", "history lin"),
        ("message", "history lin"),
        ("check-draft", "check-draft lin 好"),
        ("proposal", "proposals"),
        ("proposals show", "proposals show 1"),
        ("proposals decline", "proposals decline 1"),
        ("pause", "pause lin"),
        ("pause", "resume"),
        ("forget", "forget lin"),
        ("backup", "backup copy.db"),
        ("doctor", "doctor"),
        ("completions", "completions zsh"),
        ("install --print", "install --print"),
    ] {
        has_keys(name, &first(&home, command));
    }
}

#[test]
#[ignore = "needs python3"]
fn an_external_answer_and_its_held_draft() {
    let home = working(json!({"action": "reply", "text": "I will ask him."}));
    receive(&home, json!({"id": "1", "chat": "sam", "text": "lunch?"}));
    has_keys("turn", &first(&home, "external list"));
    has_keys("request", &first(&home, "external load 1"));
    let answer = std::fs::File::open(home.path("answer.json")).unwrap();
    let handed_in = home.command(&["--json", "external", "answer", "1"]).stdin(answer).output().unwrap();
    has_keys("turn", &serde_json::from_slice(&handed_in.stdout).unwrap());
    home.once();
    has_keys("drafts", &first(&home, "drafts"));
    has_keys("turn", &first(&home, "edit 1 Soon."));
    home.once();
    assert_eq!(first(&home, "history sam")["outcome"], "answered");
    has_keys("turn", &first(&home, "send lin 晚点到 --request-id r1"));
}

#[test]
#[ignore = "needs python3"]
fn the_lines_of_a_bridge() {
    let home = working(json!({"action": "reply", "text": "好"}));
    // A send with no result is asked about.
    home.write("crash", "");
    offer(&home, json!({"id": "1", "chat": "lin", "text": "在吗？"}));
    let _daemon = home.daemon();
    until("the result", || lines(&home, "history lin").first().is_some_and(|line| line["outcome"] == "answered"));
    let told = lines_of(&home.path("told.jsonl"));
    for kind in ["hello", "ack", "send", "query"] {
        has_keys(&format!("bridge {kind}"), told.iter().find(|line| line["type"] == kind).expect(kind));
    }
    assert_eq!(json!([told[0]["type"], told[0]["protocol"]]), json!(["hello", 1]));
}

#[test]
#[ignore = "needs python3"]
fn a_task_and_its_executors_order() {
    let task = json!({"id": null, "fields": {"order_id": "T-1001"}, "confidence": 0.95});
    let home = working(json!({"action": "reply", "task": task}));
    let says =
        |id: &str, text: &str| receive(&home, json!({"id": id, "chat": "refunds", "sender": "阿杰", "text": text}));
    says("1", "@退款助手 订单 T-1001 退款");
    has_keys("task", &says("2", "确认退款")["tasks"][0]);
    has_keys("task", &first(&home, "tasks approve 1"));
    home.once();
    let order: Value = home.read("order.json").parse().unwrap();
    has_keys("order", &order);
    assert_eq!(json!([order["protocol"], order["requester"], order["fields"]]), json!([1, "阿杰", task["fields"]]));
    for shown in [first(&home, "tasks"), first(&home, "tasks show 1")] {
        has_keys("task", &shown);
        has_keys("tasks list", &shown);
        assert_eq!([&shown["state"], &shown["message"]], ["executed", "已退款"]);
    }

    home.write("answer.json", r#"{"action": "skip"}"#);
    says("3", "@退款助手 还有别的吗？");
    let request = last_request(&home);
    has_keys("request workflow", &request["workflow"]);
    has_keys("request field", &request["workflow"]["fields"][0]);
    has_keys("request task", &request["tasks"][0]);
    assert_eq!(lines(&home, "history refunds").last().unwrap()["outcome"], "skipped");

    receive(
        &home,
        json!({"id": "4", "chat": "refunds", "sender": "小王", "text": "吃饭去", "at": "2020-01-01T00:00:00Z"}),
    );
    let old = lines(&home, "history refunds").into_iter().find(|line| line["text"] == "吃饭去").unwrap();
    has_keys("ledger MESSAGE", &first(&home, &format!("ledger {}", old["id"])));
}

#[test]
#[ignore = "needs python3"]
fn the_webhook_and_the_job_of_a_running_daemon() {
    let server = serve(vec![http("200 OK", "")]);
    let home = working(json!({"action": "escalate"}));
    home.write("config.toml", format!("alerts.webhook = \"{}\"\n{}", server.url, home.read("config.toml")));
    std::fs::create_dir(home.path("bin")).unwrap();
    write_program(&home.path("bin/systemctl"), "#!/bin/sh\n");
    let path = format!("{}:{}", home.path("bin").display(), std::env::var("PATH").unwrap());
    let home = home.with_variable("PATH", path);
    offer(&home, json!({"id": "1", "chat": "lin", "text": "在吗？"}));
    let _daemon = home.daemon();
    until("the push", || !server.requests.lock().unwrap().is_empty());
    let (head, body) = server.requests.lock().unwrap().remove(0);
    has_keys("webhook", &body);
    assert!(head.contains(&format!("idempotency-key: {}", body["id"].as_str().unwrap())), "{head}");
    has_keys("route", &first(&home, "status")["routes"][0]);
    has_keys("install", &first(&home, "install --manager systemd"));
    has_keys("uninstall", &first(&home, "uninstall --manager systemd"));
}

#[test]
fn the_mcp_tools_and_their_parameters() {
    let home = sealed(BARE);
    let mut client = Client::new(&home, &["mcp"]);
    let listed = client.ask("tools/list", json!({}));
    for name in released("keys.txt").lines().filter_map(|line| line.strip_prefix("mcp ")?.split(':').next()) {
        let tool = listed["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == name).expect(name);
        has_keys(&format!("mcp {name}"), &tool["inputSchema"]["properties"]);
        let mut required = tool["inputSchema"]["required"].as_array().into_iter().flatten();
        assert!(required.all(|parameter| parameter == "turn" || parameter == "person"), "{tool}");
    }
    let status = client.call("status", json!({}));
    has_keys("status", &status);
    assert_eq!(status["running"], false);
}

#[test]
fn a_chat_with_a_concern() {
    let home = sealed(&std::fs::read_to_string(fixture("databases/format-1/config.toml")).unwrap());
    std::fs::create_dir(home.path("data")).unwrap();
    std::fs::copy(fixture("databases/format-1/understudy.db"), home.path("data/understudy.db")).unwrap();
    home.database()
        .execute_batch("UPDATE chats SET concern = 'gap', concern_detail = 'lost' WHERE party = 'lin'")
        .unwrap();
    // A command that writes comes first, since only a writer migrates.
    first(&home, "resume");
    has_keys("concern", &first(&home, "status")["concerns"][0]);
    has_keys("resolve --reanchor", &first(&home, "resolve --reanchor lin"));
}

#[test]
fn what_is_read_from_apples_databases() {
    let home = sealed(&format!("{BARE}imessage.db = \"chat.db\""));
    MessagesApp::open(&home.path("chat.db")).unwrap().add("+8613800000000", false, "周六见", Timestamp::now()).unwrap();
    NotificationCentre::create(&home.path("store.db")).unwrap().post(Some("林小雨"), Timestamp::now()).unwrap();
    has_keys("people suggest", &first(&home, "people suggest"));
    has_keys("inspect imessage", &first(&home, "inspect imessage chat.db"));
    has_keys("inspect notifications", &first(&home, "inspect notifications store.db"));
}

#[test]
#[ignore = "needs the recogniser and a Chinese font"]
fn the_commands_that_use_the_recogniser() {
    let home = Home::new("");
    std::fs::remove_file(home.path("config.toml")).unwrap();
    has_keys("init", &first(&home, "init --yes"));
    has_keys("model", &first(&home, "model"));
    has_keys("demo", &first(&home, "demo --scenario refund --frames frames"));
    has_keys("read-screen", &first(&home, "read-screen frames/frame-000.png"));
}
