//! The binary with real executors, in an iMessage group.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use understudy::internal::system::http::{Redirects, client};
use understudy::internal::system::runtime;

use crate::bridge::until_ended;
use crate::home::{Home, Running, lines_of, until};
use crate::phone::{OWN, Phone};
use crate::server::{http, serve};

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/refund-desk");
const GROUP: &str = "iMessage;+;chat7";

/// The example's config, on iMessage, with `changes` made.
fn config(changes: &[(&str, &str)]) -> String {
    let config = std::fs::read_to_string(format!("{EXAMPLE}/config.toml")).unwrap();
    let config = config
        .replace("wechat = \"售后群\"", &format!("imessage = \"{GROUP}\""))
        .replace("wechat = \"财务小王\"", "imessage = \"w@example.com\"");
    let more = format!(
        "\n[limits]\nsettle = \"0s\"\nmin_gap = \"0s\"\nbreaker = 99\n[imessage]\ndb = \"chat.db\"\nosascript = \"osascript\"\n[digest]\nat = \"none\"\n[alerts]\nimessage = \"{OWN}\""
    );
    changes.iter().fold(config + &more, |config, (from, to)| {
        assert!(config.contains(from), "the example has no {from}");
        config.replace(from, to)
    })
}

const NO_LOOKUP: (&str, &str) = ("[workflows.lookup]\nkind = \"http\"\nurl = \"http://127.0.0.1:8730/api/lookup\"", "");
const BY_REQUESTER: (&str, &str) = ("approval = \"owner\"", "approval = \"requester\"");

fn by_script(script: &str) -> Phone {
    let command = format!("command = {} #", json!(["sh", "-c", format!("cat >> runs.jsonl; {script}")]));
    Phone::with(&config(&[BY_REQUESTER, NO_LOOKUP, ("command = [\"node\"", &command), ("\"90s\"", "\"3s\"")]))
}

/// Starts the example's shop on a free port, and gives its address.
pub fn open_shop(script: impl AsRef<std::ffi::OsStr>) -> (Running, String) {
    let mut shop = Command::new("python3");
    shop.arg(script).args(["--port", "0"]).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut shop = Running(shop.spawn().unwrap());
    let url = BufReader::new(shop.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    (shop, url)
}

impl Phone {
    fn member_writes(&self, text: &str, service: &str) {
        let row = self.messages.insert("+8613700000000", false, text, jiff::Timestamp::now()).unwrap();
        self.messages.0.execute("UPDATE message SET service = ? WHERE ROWID = ?", (service, row)).unwrap();
        self.messages.join(row, GROUP).unwrap();
    }

    fn requests(&self, platform: &str, order: &str) {
        self.member_writes(&format!("@退款助手 {platform} 订单 {order} 退 20.5 元，原因：客户取消"), "iMessage");
        self.home.once();
    }

    /// Gives the task as it then stands.
    fn confirms(&self) -> Value {
        self.member_writes("确认退款", "iMessage");
        self.home.once();
        self.task()
    }

    fn task(&self) -> Value {
        self.home.json(&["tasks"]).1.pop().unwrap()
    }

    fn runs(&self) -> Vec<Value> {
        lines_of(&self.home.path("runs.jsonl"))
    }
}

#[test]
#[ignore = "needs python3"]
fn a_kill_during_execution_needs_a_person_and_never_runs_again_by_itself() {
    let phone = by_script("[ -e quick ] || { sleep 300 & echo $! > child; wait; }; echo '{\"status\": \"executed\"}'");
    phone.home.configure("\"3s\"", "\"60s\"");
    phone.requests("pb", "T-1001");
    let daemon = phone.home.daemon();
    phone.member_writes("确认退款", "iMessage");
    until("the run", || !phone.home.read("child").is_empty());
    drop(daemon);
    until_ended(&phone.home, "child");
    assert!(phone.home.once() == 3 && phone.confirms()["state"] == "need-manual" && phone.runs().len() == 1);
    assert!(phone.sent_to(OWN).len() == 1 && phone.sent_to(OWN)[0].contains("may or may not"));

    phone.home.write("quick", "");
    assert_eq!((phone.home.json(&["tasks", "resolve", "1", "--retry"]).0, phone.home.once()), (0, 0));
    assert!(phone.runs().len() == 2 && phone.runs()[0] == phone.runs()[1] && phone.task()["state"] == "executed");
    assert!(phone.home.complaint(&["tasks", "resolve", "1", "--retry"]).contains("is executed"));
    assert_eq!(phone.home.json(&["tasks", "show", "1"]).1.len(), 8);
}

#[test]
#[ignore = "needs python3"]
fn whatever_leaves_a_run_in_doubt_needs_a_person() {
    for (script, state) in [
        ("sleep 20", "need-manual"),
        ("echo done", "need-manual"),
        ("echo '{\"status\": \"executed\"}'; exit 1", "need-manual"),
        ("echo looking; echo '{\"status\": \"failed\", \"message\": \"没有这个订单\"}'", "execute-failed"),
    ] {
        let phone = by_script(script);
        phone.requests("pb", "T-1001");
        assert_eq!(
            (&phone.confirms()["state"], phone.runs().len(), phone.sent_to(OWN).len()),
            (&state.into(), 1, 1),
            "{script}"
        );
    }
}

#[test]
#[ignore = "needs python3"]
fn each_run_keeps_its_cause_and_a_failure_is_listed_until_it_is_resolved() {
    let phone = by_script(". ./mood");
    let moods = [
        r#"echo '{"status": "failed", "message": "后台登录已过期"}'"#,
        r"yes noise | head -c 2500000 >&2; printf '\033[31mKeyError: 客户取消\033[0m\n' >&2; exit 1",
        "echo still waiting >&2; sleep 20",
        r#"echo '{"status": "failed", "refund_id": 50000000382019052709732678859, "fee": 0.10, "card": null}'"#,
    ];
    phone.requests("pb", "T-1001");
    for (number, mood) in moods.iter().enumerate() {
        phone.home.write("mood", mood);
        if number == 0 {
            phone.confirms();
        } else {
            assert_eq!((phone.home.json(&["tasks", "resolve", "1", "--retry"]).0, phone.home.once()), (0, 3));
        }
    }
    let shown = &phone.home.json(&["tasks", "show", "1"]).1[0];
    let runs: Vec<&Value> =
        shown["events"].as_array().unwrap().iter().filter(|event| event["event"] == "ran").collect();
    let crash = runs[1]["stderr"].as_str().unwrap();
    assert!(crash.ends_with("KeyError: 客户取消") && crash.chars().count() == 1001, "{crash}");
    assert_eq!([&runs[0]["message"], &runs[2]["stderr"]], ["后台登录已过期", "still waiting"]);
    assert_eq!(shown["extra"], json!({"refund_id": "50000000382019052709732678859", "fee": "0.10"}));
    let text = phone.home.printed(&["tasks", "show", "1"]);
    assert!(text.contains("run 1 failed: 后台登录已过期\n") && text.contains("    | still waiting\n"), "{text}");
    let elsewhere = [phone.home.json(&["ledger"]).1, vec![phone.home.status(), json!(phone.sent_to(GROUP))]];
    assert!(!json!(elsewhere).to_string().contains("KeyError"));

    let is_listed = || {
        let in_digest = json!(phone.home.json(&["digest"]).1).to_string().contains("task 1 failed");
        (phone.home.status()["tasks"][0]["unresolved"] == true, in_digest)
    };
    assert_eq!(is_listed(), (true, true));
    assert_eq!(phone.home.json(&["tasks", "resolve", "1", "--failed", "--note", "客户不退了"]).0, 0);
    assert_eq!((is_listed(), &phone.task()["note"]), ((false, false), &json!("客户不退了")));
}

#[test]
#[ignore = "needs python3"]
fn a_lookup_is_told_from_a_run_and_only_its_word_means_not_found() {
    let answers = [
        ("200 OK", json!({"status": "shipped", "paid": 59.9}).to_string(), "found"),
        ("404 Not Found", json!({"status": "not-found"}).to_string(), "not-found"),
        ("404 Not Found", json!({"message": "no such route"}).to_string(), "failed"),
        ("200 OK", "<html>".into(), "failed"),
    ];
    let server = serve(answers.iter().map(|(status, body, _)| http(status, body)).collect());
    let phone = Phone::with(&config(&[("http://127.0.0.1:8730", &server.url)]));
    for (number, (.., status)) in answers.iter().enumerate() {
        phone.requests("pa", &format!("T-100{number}"));
        assert_eq!(phone.task()["lookup"]["status"], *status);
    }
    assert_eq!(phone.home.json(&["tasks"]).1[0]["lookup"]["extra"], json!({"status": "shipped", "paid": "59.9"}));
    let (head, query) = &server.requests.lock().unwrap()[0];
    assert!(head.starts_with("post /api/lookup") && !head.contains("idempotency"), "{head}");
    assert!(
        query["action"] == "lookup" && query["fields"]["order_id"] == "T-1000" && query["idempotency_key"].is_null()
    );
}

#[test]
#[ignore = "needs python3"]
fn a_confirmation_by_sms_does_not_count() {
    let phone = by_script("");
    phone.requests("pb", "T-1001");
    phone.member_writes("确认退款", "SMS");
    phone.home.once();
    assert!(phone.runs().is_empty() && phone.sent_to(GROUP)[1].contains("短信里的确认不算数"));
}

#[test]
#[ignore = "needs python3"]
fn a_server_is_posted_once_after_the_owner_approves() {
    let server =
        serve(vec![http("200 OK", json!({"status": "executed"})), http("502 Bad Gateway", ""), http("200 OK", "")]);
    let phone = Phone::with(&config(&[NO_LOOKUP, ("http://127.0.0.1:8730", &server.url)]));
    phone.requests("pa", "T-1001");
    assert!(phone.confirms()["awaits_approval"] == true && server.requests.lock().unwrap().is_empty());
    assert!(phone.sent_to(OWN)[0].contains("\n平台: pa\n订单: T-1001\n"));
    phone.types(&format!("ok {}", phone.code()));
    assert_eq!(phone.task()["state"], "executed");

    phone.requests("pa", "T-1002");
    phone.confirms();
    let unused = phone.code();
    assert_eq!(
        (phone.home.json(&["tasks", "approve", "2"]).0, phone.home.once(), &phone.task()["state"]),
        (0, 3, &"need-manual".into())
    );
    phone.types(&format!("no {unused}"));
    assert_eq!(phone.task()["state"], "need-manual", "an old code must not free the key of a task that may have run");
    let requests = server.requests.lock().unwrap();
    let keys: Vec<&str> = requests.iter().map(|(_, order)| order["idempotency_key"].as_str().unwrap()).collect();
    assert!(keys.len() == 2 && keys[0] != keys[1] && requests[0].0.contains(&format!("idempotency-key: {}", keys[0])));
}

#[test]
#[ignore = "needs python3, Node.js, Chromium and the example's packages"]
fn the_example_changes_orders_through_the_api_and_through_a_real_browser() {
    let (_shop, url) = open_shop(format!("{EXAMPLE}/shop.py"));
    let get = |path: &str| {
        runtime::wait(async {
            let request = client(&url, Redirects::Refuse).await.unwrap().get(format!("{url}/api/{path}"));
            request.send().await.unwrap().json::<Value>().await.unwrap()
        })
    };
    let refunds = |order: &str| get(&format!("orders/{order}"))["refunds"].clone();
    let script = format!("{EXAMPLE}/refund-in-browser.mjs");
    let phone = Phone::with(&config(&[
        BY_REQUESTER,
        ("http://127.0.0.1:8730", &url),
        ("\"refund-in-browser.mjs\"", &json!(script).to_string()),
    ]));
    phone.requests("pa", "T-1001");
    assert!(phone.sent_to(GROUP)[0].contains("马克杯，实付 59.90 元"));
    assert!(phone.confirms()["state"] == "executed" && refunds("T-1001") == 1);

    phone.requests("pb", "T-1002");
    assert!(phone.confirms()["state"] == "need-manual" && refunds("T-1002") == 0, "the login page needs a person");
    let mut login = Command::new("node");
    let mut login = login
        .args([&script, &url])
        .arg(phone.home.path("session.json"))
        .arg("--login")
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    writeln!(login.stdin.take().unwrap(), "refund-demo").unwrap();
    assert!(login.wait().unwrap().success());
    assert_eq!((phone.home.json(&["tasks", "resolve", "2", "--retry"]).0, phone.home.once()), (0, 0));
    assert!(refunds("T-1002") == 1 && phone.sent_to(GROUP).pop().unwrap().contains("订单 T-1002 已退款"));
    assert_eq!(phone.task()["extra"], json!({"refund_id": "R0002", "amount": "20.50"}));
    let stated = &phone.home.json(&["tasks", "--totals"]).1[0];
    assert_eq!([&stated["amount"], &get("books")["total"]], ["41.00", "41.00"]);
}

#[test]
fn a_workflow_that_cannot_work_is_refused_with_its_cause() {
    for (from, to, cause) in [
        ("groups = [\"refunds\"]", "groups = \"refund\"", "no group has the id `refund`"),
        ("route_by = \"platform\"", "route_by = \"shop\"", "`shop` is not one of its `fields`"),
        ("route_by = \"platform\"", "", "needs `route_by`"),
        ("[\"取消退款\"]", "\"确认退款！\"", "both confirms and cancels"),
        ("order_id = 'T-", "order_id = '(T-", "patterns.order_id"),
        ("person = \"finance\"", "person = \"nobody\"", "not the id of a listed person"),
    ] {
        let complaint = Home::new(&config(&[(from, to)])).complaint(&["status"]);
        assert!(complaint.contains(cause), "{complaint}");
    }
}

#[test]
fn doctor_names_a_key_file_that_cannot_be_read() {
    let changes = [("kind = \"http\"", "kind = \"http\"\napi_key_file = \"shop.key\"")];
    let home = Home::new(&config(&changes));
    let finding = || crate::doctor::conditions(&home, &["doctor"]).remove("executor pa of refund");
    assert_eq!(finding().as_deref(), Some("failing"));
    home.write_private("shop.key", "a-key\n");
    assert_eq!(finding(), None);
}
