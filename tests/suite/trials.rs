//! `try`, through the binary: what it shows, and that it leaves no trace.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::bridge::{bridged, offer, outbox, says};
use crate::home::{BASE, COMMAND_AGENT, Home, until};
use crate::server::{completion, http, serve};

const LIN: &str = r#"
bridges.files.command = ["sh", "-c", "touch started"]
questions.holding_line = "已留给{owner}"

[[people]]
id = "lin"
bridges.files = "lin"
profile = "大学同学"
relationship = "friend"
"#;

/// It prints the file `answer`, or for a redraft the file `again`.
const FIXED_AGENT: &str = r#"agents.default = { kind = "command", command = ["sh", "-c", "tee -a requests.jsonl | grep -q redraft && cat again || cat answer"] }"#;

fn answering(answer: Value) -> Home {
    let home = Home::new(&format!("{BASE}{FIXED_AGENT}{LIN}"));
    home.write("answer", answer.to_string());
    home
}

fn replying(text: &str) -> Home {
    answering(json!({"action": "reply", "text": text}))
}

fn tried(home: &Home, text: &str) -> (i32, Value) {
    let (status, mut lines) = home.json(&["try", "lin", text]);
    assert_eq!(lines.len(), 1);
    (status, lines.remove(0))
}

/// All but SQLite's shared memory, in which readers note that they are reading.
fn stored(home: &Home) -> BTreeMap<String, Vec<u8>> {
    let names =
        std::fs::read_dir(home.path("data")).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let read = |name: String| Some((name.clone(), std::fs::read(home.path("data").join(name)).ok()?));
    names.filter(|name| !name.ends_with("-shm")).filter_map(read).collect()
}

fn objections(draft: &Value) -> Vec<String> {
    let verdicts = draft["verdicts"].as_array().unwrap().iter().filter(|verdict| verdict["verdict"] != "pass");
    verdicts
        .map(|verdict| format!("{} {}", verdict["gate"].as_str().unwrap(), verdict["verdict"].as_str().unwrap()))
        .collect()
}

#[test]
fn before_the_first_run_it_shows_the_request_the_draft_and_the_verdicts() {
    let home = answering(json!({"action": "reply", "text": "记下了，[PHONE_1]", "reading": {"stakes": "她想被记住"}}));
    home.configure("profile", "instructions = '叫她小雨'\nprofile");
    let (status, trial) = tried(&home, "我换号了，13900005678，存一下好吗？");
    assert_eq!(json!([status, trial["outcome"], trial["draft"]]), json!([0, "answered", "记下了，13900005678"]));
    assert_eq!(home.requests(), [trial["request"].clone()]);
    assert_eq!(trial["request"]["new_messages"][0]["text"], "我换号了，[PHONE_1]，存一下好吗？");
    assert!(trial["verdicts"].as_array().unwrap().len() == 8 && objections(&trial).is_empty());
    let shown = home.printed(&["try", "lin", "我换号了，13900005678"]);
    for part in [
        "    叫她小雨\n",
        "them: 我换号了，[PHONE_1]",
        "Draft: 记下了，139",
        "privacy: pass",
        "stakes: 她想被记住",
        "would be sent",
    ] {
        assert!(shown.contains(part), "{part}: {shown}");
    }
    home.configure("mode = ", "language = 'zh'\nmode = ");
    assert!(home.printed(&["try", "lin", "我换号了，13900005678"]).contains("如果是真消息：这条回复会发出。"));
    assert!(!home.path("data").exists() && !home.path("started").exists());
}

#[test]
#[ignore = "needs python3"]
fn it_changes_no_byte_of_a_small_or_a_large_database_with_or_without_a_daemon() {
    let home = bridged(COMMAND_AGENT);
    says(&home, 1, "周六有空吗？");
    home.once();
    let is_unchanged = |when: &str| {
        let before = stored(&home);
        let (trial, urgent) = (tried(&home, "打 13900005678 行吗？").1, tried(&home, "我不想活了").1);
        assert_eq!(json!([trial["outcome"], urgent["outcome"]]), json!(["answered", "escalated"]), "{when}");
        assert_eq!(trial["request"]["history"][0]["text"], "周六有空吗？", "{when}");
        let mut after = stored(&home);
        // A running daemon may log meanwhile.
        after.insert("understudy.log".into(), before["understudy.log"].clone());
        after == before && before.contains_key("understudy.db")
    };
    assert!(is_unchanged("small"));
    let database = home.database();
    database.execute_batch("CREATE TABLE ballast AS SELECT zeroblob(34000000)").unwrap();
    drop(database);
    assert!(is_unchanged("large"));
    let _daemon = home.daemon();
    says(&home, 2, "那周日呢？");
    until("the reply", || home.steps("closed").len() == 2);
    // The daemon may still be writing after its turn.
    until("a trial that changes nothing", || is_unchanged("beside a daemon"));
    says(&home, 3, "周一呢？");
    until("the next reply", || outbox(&home).len() == 3);
    let history = home.requests().pop().unwrap()["history"].to_string();
    assert!(history.contains("那周日呢") && !history.contains("PHONE") && !history.contains("不想活"), "{history}");
}

#[test]
fn it_says_what_would_happen_without_an_agent() {
    let home = replying("好的");
    for (text, outcome, kind) in [
        ("能借我五千块钱吗", "escalated", json!("money")),
        ("我不想活了", "escalated", json!("distress")),
        ("嗯嗯", "skipped", Value::Null),
    ] {
        let (status, trial) = tried(&home, text);
        let found = json!([
            status,
            trial["outcome"],
            trial["item"]["kind"],
            trial["holding_line"],
            trial["request"],
            trial["draft"]
        ]);
        assert_eq!(found, json!([0, outcome, kind, null, null, null]), "{text}");
    }
    assert!(home.printed(&["try", "lin", "能借我五千块钱吗"]).contains("escalated to you before any agent is asked"));
    home.configure("profile = \"大学同学\"", "");
    let (status, trial) = tried(&home, "在吗？");
    assert_eq!(
        json!([status, trial["outcome"], trial["why"]]),
        json!([3, "blocked", "no draft is made without a profile"])
    );
    assert!(home.requests().is_empty());
    for (arguments, cause) in [
        (&["try", "mum", "在吗"][..], "has the id `mum`"),
        (&["try", "lin", " "], "the message is empty"),
        (&["try", "lin", "在吗", "--channel", "wechat"], "no handle on an enabled channel"),
        (&["try", "lin", "在吗", "--sender", "阿杰"], "only for groups"),
    ] {
        assert!(home.complaint(arguments).contains(cause), "{cause}");
    }
}

#[test]
fn it_follows_the_agents_answer_through_the_gates() {
    let home = replying("就按 2500 给你");
    let (status, held) = tried(&home, "最低多少？");
    assert_eq!(json!([status, held["outcome"], objections(&held)]), json!([3, "held", ["commitment hold"]]));

    home.write("answer", json!({"action": "reply", "text": "# 答复\n**不知道**"}).to_string());
    home.write("again", json!({"action": "ask", "text": "我问问老周。", "question": "最低多少？"}).to_string());
    let (status, asked) = tried(&home, "最低多少？");
    assert_eq!(
        json!([status, asked["draft"], objections(&asked["refused"][0])]),
        json!([0, "我问问老周。", ["structure redraft"]])
    );
    assert_eq!(asked["request"]["redraft"]["draft"], asked["refused"][0]["draft"]);
    assert_eq!(asked["item"], json!({"kind": "question", "question": "最低多少？"}));

    home.write("again", home.read("answer"));
    let (status, blocked) = tried(&home, "最低多少？");
    let refused = blocked["refused"].as_array().unwrap().len();
    assert_eq!(
        json!([status, blocked["outcome"], refused, objections(&blocked)]),
        json!([3, "blocked", 2, ["structure redraft"]])
    );

    home.write("answer", json!({"action": "escalate"}).to_string());
    let left = tried(&home, "最低多少？").1;
    assert_eq!(json!([left["outcome"], left["holding_line"], left["draft"]]), json!(["escalated", "已留给老周", null]));
    home.write("answer", json!({"action": "reply", "text": "我会转告老周。"}).to_string());
    assert_eq!(tried(&home, "让他给我回个信好吗？").1["item"]["kind"], "promise");
}

#[test]
#[ignore = "needs python3"]
fn it_drafts_whatever_would_keep_a_real_message_from_the_agent_and_says_what_that_is() {
    let home = bridged(COMMAND_AGENT);
    let fate = || {
        let trial = tried(&home, "几点出发？").1;
        assert!(
            trial["draft"].is_string() && trial["request"]["new_messages"].as_array().unwrap().len() == 1,
            "{trial}"
        );
        json!([trial["outcome"], trial["waiting"], trial["otherwise"]["outcome"]])
    };
    for (from, to, wanted) in [
        ("\"auto\"", "\"read-only\"", json!(["observed", null, "answered"])),
        ("\"read-only\"", "\"dry-run\"", json!(["dry-run", null, null])),
        ("\"dry-run\"", "\"review\"", json!(["held", null, null])),
    ] {
        home.configure(from, to);
        assert_eq!(fate(), wanted);
    }
    says(&home, 1, "周六有空吗？");
    home.once();
    home.json(&["pause"]);
    assert_eq!(fate(), json!(["waiting", "paused", "held"]));
    assert_eq!(home.json(&["drafts"]).1.len(), 1);
    offer(&home, json!({"id": "2", "chat": "lin", "text": "有空", "from_me": true}));
    home.once();
    assert_eq!(fate(), json!(["waiting", "takeover", "held"]));
}

#[test]
fn in_a_group_it_needs_a_mention_and_a_task_is_not_begun() {
    let home = Home::new(include_str!("../../fixtures/released/working.toml"));
    let task = json!({"fields": {"order_id": "T-1001"}, "confidence": 1});
    home.write("answer.json", json!({"action": "reply", "text": "好", "task": task}).to_string());
    let trial = home.json(&["try", "refunds", "T-1001 退款", "--sender", "阿杰"]).1.remove(0);
    let message = &trial["request"]["new_messages"][0];
    let found = json!([trial["outcome"], trial["otherwise"]["outcome"], message["sender"], message["text"]]);
    assert_eq!(found, json!(["ignored", "answered", "阿杰", "@退款助手 T-1001 退款"]));
    assert!(trial["draft"].as_str().unwrap().contains("确认退款") && home.json(&["tasks"]).1.is_empty());
    let (status, mut lines) = home.json(&["try", "sam", "Free on Friday?"]);
    let external = lines.remove(0);
    assert_eq!(
        json!([status, external["waiting"], external["request"]["person"]["id"]]),
        json!([0, "external-draft", "sam"])
    );
}

#[test]
fn a_fallback_is_asked_with_its_own_request() {
    let server = serve(vec![http("503 Busy", ""), completion("记下了。", "stop")]);
    let agent = |name: &str, keys: &str| {
        format!("agents.{name} = {{ kind = 'openai', url = '{}', model = 'm', {keys} }}\n", server.url)
    };
    let home =
        Home::new(&format!("{BASE}{}{}{LIN}", agent("default", "fallback = 'mine'"), agent("mine", "local = true")));
    let (status, trial) = tried(&home, "存一下 13900005678 好吗？");
    assert_eq!(json!([status, trial["agent"], trial["draft"]]), json!([0, "mine", "记下了。"]));
    assert_eq!(
        trial["failures"],
        json!([{"agent": "default", "why": "the server answered 503 Service Unavailable", "stderr": null}])
    );
    assert_eq!(
        Vec::from_iter(server.bodies().iter().map(|body| body.to_string().contains("13900005678"))),
        [false, true]
    );
}

#[test]
#[ignore = "needs python3"]
fn the_end_of_a_failing_agents_standard_error_is_shown_and_never_kept() {
    let home = bridged("agents.default = { kind = 'command', command = ['sh', 'agent.sh'], timeout = '60s' }");
    let complaint = r"seq 300000 >&2; printf '\033[31mKeyError: 密\377\033[0m\r\n\n' >&2";
    let is_the_end = |text: &str| text.contains("300000") && text.contains("KeyError: 密") && !text.contains("299900");
    for (ending, why) in [("exit 7", "exit status: 7"), ("echo oops", "no JSON")] {
        home.write("agent.sh", format!("{complaint}; {ending}"));
        let (status, trial) = tried(&home, "周六有空吗？");
        let failure = &trial["failures"][0];
        assert!(
            status == 3 && trial["waiting"] == "agent" && failure["why"].as_str().unwrap().contains(why),
            "{trial}"
        );
        assert!(failure["stderr"].as_str().unwrap().ends_with("299999\n300000\nKeyError: 密\u{FFFD}"), "{failure}");
    }
    assert!(is_the_end(&home.printed(&["try", "lin", "周六有空吗？"])) && is_the_end(&home.printed(&["doctor"])));
    let daemon = home.daemon();
    let checks = home.json(&["doctor"]).1;
    assert!(is_the_end(
        checks.iter().find(|check| check["check"] == "agent default").unwrap()["detail"].as_str().unwrap()
    ));
    says(&home, 1, "周六有空吗？");
    until("the turn to be blocked", || !home.steps("blocked").is_empty());
    drop(daemon);
    assert!(stored(&home).values().all(|bytes| !String::from_utf8_lossy(bytes).contains("KeyError")));
    assert!(!home.read("log").contains("KeyError"));

    home.write("agent.sh", "echo waiting for the key >&2; exec sleep 60");
    home.configure("'60s'", "'2s'");
    assert_eq!(tried(&home, "周六有空吗？").1["failures"][0]["stderr"], "waiting for the key");
}
