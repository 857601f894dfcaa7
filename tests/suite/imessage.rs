//! The binary against a copy of a real `chat.db`, with a stand-in for `osascript`.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use rusqlite::params;
use serde_json::{Value, json};
use understudy::internal::channel::imessage::self_chat::SelfChat;
use understudy::internal::config::Config;
use understudy::internal::domain::push::Unpushed;
use understudy::internal::sim::messages_app::{MessagesApp, archived};
use understudy::internal::system::clock::SystemClock;
use understudy::internal::system::runtime;

use crate::home::{BASE, COMMAND_AGENT, Home, lines_of, shared, until, write_program};

const LIN: &str = "+8613800000000";
const CHAT: &str = "iMessage;-;+8613800000000";
const GROUP: &str = "any;+;chat123456";

const CONFIG: &str = r#"
imessage = { db = "chat.db", osascript = "osascript", region = "CN", read_back = "1s" }

[[people]]
id = "lin"
imessage = ["\u202A138 0000-0000\u202C", "Lin@Example.com"]
profile = "大学同学"
relationship = "friend"

[[groups]]
id = "team"
imessage = "iMessage;+;chat123456"
profile = "工作群"
mention = "@小凝"
"#;

pub fn install_osascript(folder: &Path) {
    write_program(&folder.join("osascript"), include_str!("osascript.py"));
}

/// Each call's recipient, and its text without the signature.
pub fn sent_through(folder: &Path) -> Vec<(String, String)> {
    let call = |call: &Value| {
        (
            call["to"].as_str().unwrap().to_owned(),
            call["text"].as_str().unwrap().rsplit_once("\n小凝 · Agent · ").unwrap().0.to_owned(),
        )
    };
    lines_of(&folder.join("calls.jsonl")).iter().map(call).collect()
}

fn copy_of_real(name: &str, home: &Home) {
    home.write(name, std::fs::read(shared(&format!("apple/{name}"))).unwrap());
}

struct Mac {
    home: Home,
    messages: MessagesApp,
}

impl Mac {
    fn unstarted(real: bool) -> Self {
        let home = Home::new(&format!("{BASE}{COMMAND_AGENT}{CONFIG}"));
        if real {
            copy_of_real("chat.db", &home);
        }
        install_osascript(&home.path(""));
        Self { messages: MessagesApp::open(&home.path("chat.db")).unwrap(), home }
    }

    fn new() -> Self {
        let mac = Self::unstarted(true);
        assert_eq!(mac.home.once(), 0);
        mac
    }

    fn says(&self, text: &str) -> i64 {
        self.messages.add(LIN, false, text, Timestamp::now()).unwrap()
    }

    fn set(&self, row: i64, column: &str, value: impl rusqlite::ToSql) {
        self.messages
            .0
            .execute(&format!("UPDATE message SET {column} = ? WHERE ROWID = ?"), params![value, row])
            .unwrap();
    }

    fn sent(&self) -> Vec<(String, String)> {
        sent_through(&self.home.path(""))
    }

    /// The texts of each turn that the agent was asked about.
    fn asked(&self) -> Value {
        self.home
            .requests()
            .iter()
            .map(|request| {
                request["new_messages"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|message| message["text"].clone())
                    .collect::<Value>()
            })
            .collect()
    }

    /// Only for an `osascript` that hangs: on a busy machine, a healthy one may take longer.
    fn gives_up_soon(&self) {
        self.home.configure("read_back", "send_timeout = \"3s\", read_back");
    }

    /// Answers one message with `osascript` behaving so, and gives the exit status.
    fn answer_with(&self, behaviour: &str) -> i32 {
        if behaviour == "hang" {
            self.gives_up_soon();
        }
        self.home.write("behaviour.txt", behaviour);
        self.says("周六有空吗");
        self.home.once()
    }
}

macro_rules! real_database_tests {
    ($(fn $name:ident() $body:block)+) => {$(
        #[test]
        #[ignore = "needs ../shared and python3"]
        fn $name() $body
    )+};
}

real_database_tests! {
    fn shared_inspect_decodes_every_real_body_and_both_real_rows() {
        let mac = Mac::unstarted(true);
        let rows = mac.home.json(&["inspect", "imessage", mac.home.path("chat.db").to_str().unwrap()]).1;
        assert_eq!(rows.iter().map(|row| (row["rowid"].as_i64().unwrap(), row["chat"].is_null())).collect::<Vec<_>>(), [(123_445, true), (452_567, true)]);
        assert!(rows.iter().all(|row| row["text"].as_str().is_some_and(|text| !text.is_empty()) && row["from_me"] == false));

        let manifest: Vec<Value> = serde_json::from_slice(&std::fs::read(shared("apple/manifest.json")).unwrap()).unwrap();
        let bodies: Vec<&Value> = manifest.iter().filter(|entry| entry["file"].as_str().unwrap().starts_with("typedstream/")).collect();
        for entry in &bodies {
            mac.set(mac.says(""), "attributedBody", std::fs::read(shared(&format!("apple/{}", entry["file"].as_str().unwrap()))).unwrap());
        }
        let rows = mac.home.json(&["inspect", "imessage", mac.home.path("chat.db").to_str().unwrap()]).1;
        assert_eq!((rows.len(), bodies.len()), (21, 19));
        for (row, entry) in rows[2..].iter().zip(bodies) {
            assert_eq!((&row["text"], row["kind"] == "unreadable"), (&entry["expected"]["text"], entry["expected"]["damaged"].is_string()), "{}", entry["file"]);
        }
    }

    fn shared_inspect_gives_the_six_real_notifications() {
        let home = Home::new("");
        copy_of_real("notifications.db", &home);
        let manifest: Value = serde_json::from_slice(&std::fs::read(shared("apple/manifest.json")).unwrap()).unwrap();
        let path = home.path("notifications.db");
        let records = home.json(&["inspect", "notifications", path.to_str().unwrap()]).1;
        let expected = manifest[0]["expected"]["records"].as_array().unwrap();
        assert_eq!((records.len(), &records[0]["delivered"]), (6, &json!("2018-05-02T10:59:18.930156Z")));
        for (record, expected) in records.iter().zip(expected) {
            assert_eq!([&record["app"], &record["uuid"], &record["title"]], [&expected["app_identifier"], &expected["uuid"], &expected["titl"]]);
        }
        assert_eq!(home.json(&["inspect", "notifications", path.to_str().unwrap(), "--app", "com.google.SantaGUI"]).1.len(), 4);
    }

    fn shared_awkward_text_arrives_unchanged_and_the_script_never_holds_it() {
        const TEXT: &str = "-e \"quoted\" 'single' back\\slash\n$(id) end tell; 好";
        let mac = Mac::new();
        mac.home.write("reply.txt", TEXT);
        let long = "这是一条很长的中文消息，".repeat(30);
        mac.says(&long);
        assert_eq!((mac.home.once(), mac.home.once()), (0, 0));
        assert_eq!((mac.sent(), mac.asked()), (vec![(CHAT.into(), TEXT.into())], json!([[long]])));
        assert!(!lines_of(&mac.home.path("calls.jsonl"))[0]["script"].as_str().unwrap().contains("quoted"));
        assert_eq!(mac.home.steps("read-back")[0]["signals"], json!({"route": "chat", "row": true, "sent": true, "delivered": true, "failed": false, "ghost_row": false}));
    }

    fn shared_the_first_start_takes_history_as_context_and_answers_nobody() {
        let mac = Mac::unstarted(true);
        mac.says("上周说的那本书");
        for number in 0..50 {
            mac.messages.add(&format!("+86139000000{number:02}"), false, "在吗", Timestamp::now()).unwrap();
        }
        assert_eq!((mac.home.once(), mac.sent()), (0, vec![]));
        mac.messages.add("+8613900000001", false, "陌生人的话", Timestamp::now()).unwrap();
        mac.messages.add("lin@example.com", false, "周六有空吗", Timestamp::now()).unwrap();
        mac.home.once();
        assert_eq!((mac.sent(), &mac.home.requests()[0]["history"][0]["text"]), (vec![("iMessage;-;lin@example.com".into(), "reply 1".into())], &json!("上周说的那本书")));
        let history = mac.home.json(&["history", "lin"]).1;
        assert_eq!(history.iter().map(|line| [&line["text"], &line["outcome"]]).collect::<Vec<_>>(), [[&json!("上周说的那本书"), &Value::Null], [&json!("周六有空吗"), &json!("answered")], [&json!("reply 1"), &json!("answered")]]);
        assert!(!String::from_utf8_lossy(&std::fs::read(mac.home.path("data/understudy.db")).unwrap()).contains("陌生人"));
    }

    fn shared_a_damaged_body_is_recorded_and_stalls_nothing() {
        let mac = Mac::new();
        mac.set(mac.says(""), "attributedBody", std::fs::read(shared("apple/typedstream/ExtraData.bin")).unwrap());
        mac.home.once();
        mac.says("周六有空吗");
        mac.home.once();
        let first = mac.home.json(&["history", "lin"]).1.remove(0);
        assert_eq!(([&first["kind"], &first["outcome"]], mac.sent().len()), ([&json!("unreadable"), &json!("escalated")], 1));
    }

    fn shared_tapbacks_events_and_link_twins_start_no_turn_and_attachments_keep_their_kind() {
        let mac = Mac::new();
        mac.set(mac.says("Loved “周六见”"), "associated_message_type", 2000);
        mac.set(mac.says("改了群名"), "item_type", 2);
        mac.home.once();
        assert_eq!(mac.home.steps("queued").len(), 0);
        mac.says("看看这个 https://example.com/a");
        mac.set(mac.says("https://example.com/a"), "balloon_bundle_id", "com.apple.messages.URLBalloonProvider");
        let picture = mac.says("\u{FFFC}");
        mac.home.write("a.heic", "no picture");
        let attach = format!("INSERT INTO attachment (guid, original_guid, mime_type, filename) VALUES ('a', 'a', 'image/heic', 'a.heic'); INSERT INTO message_attachment_join VALUES ({picture}, last_insert_rowid())");
        mac.messages.0.execute_batch(&attach).unwrap();
        let voice = mac.says("\u{FFFC}");
        mac.set(voice, "is_audio_message", 1);
        mac.set(voice, "attributedBody", understudy::internal::sim::messages_app::transcribed("听一下"));
        mac.home.once();
        let kinds: Vec<Value> = mac.home.requests()[0]["new_messages"].as_array().unwrap().iter().map(|message| message["kind"].clone()).collect();
        assert_eq!((kinds, mac.sent().len()), (vec![json!("text"), json!("image"), json!("voice")], 1));
    }

    fn shared_a_group_is_answered_at_a_mention_under_its_stored_guid() {
        let mac = Mac::new();
        mac.says("私下说一句");
        mac.home.once();
        for (sender, text) in [("+8613911111111", "今天真热"), (LIN, "@小凝 老周在吗")] {
            mac.messages.join(mac.messages.insert(sender, false, text, Timestamp::now()).unwrap(), GROUP).unwrap();
        }
        mac.home.once();
        let request = mac.home.requests().remove(1).to_string();
        assert!(mac.sent()[1].0 == GROUP && request.contains("今天真热") && !request.contains("私下") && !request.contains(LIN));
    }

    fn shared_a_row_is_read_again_before_the_reply() {
        let mac = Mac::new();
        mac.home.configure("mode = \"auto\"", "mode = \"review\"");
        let row = mac.says("First message");
        mac.home.once();
        mac.set(row, "attributedBody", archived("Edited message"));
        mac.set(row, "message_summary_info", std::fs::read(shared("apple/summary_info/Edited.plist")).unwrap());
        mac.home.json(&["approve", "1"]);
        mac.home.once();
        assert_eq!((mac.asked(), mac.home.json(&["drafts"]).1[0]["id"].clone()), (json!([["First message"], ["Edited message"]]), json!("1.1")));

        mac.set(row, "attributedBody", rusqlite::types::Null);
        mac.set(row, "message_summary_info", std::fs::read(shared("apple/summary_info/Deleted.plist")).unwrap());
        mac.home.json(&["approve", "1.1"]);
        assert_eq!((mac.home.once(), mac.sent(), mac.home.steps("closed")[0]["outcome"].clone()), (0, vec![], json!("recalled")));
    }

    fn shared_a_message_that_is_edited_into_distress_is_urgent() {
        let mac = Mac::new();
        mac.home.configure("mode = \"auto\"", "mode = \"review\"");
        let row = mac.says("周六有空吗");
        mac.home.once();
        mac.set(row, "text", "我不想活了");
        mac.set(row, "attributedBody", archived("我不想活了"));
        mac.home.json(&["approve", "1"]);
        mac.home.once();
        assert_eq!((mac.sent(), &mac.home.status()["alerts"][1]["notice"]), (vec![], &json!("urgent-message")));
    }

    fn shared_a_late_join_is_answered_across_a_restart() {
        let mac = Mac::new();
        let late = mac.messages.insert(LIN, false, "周六有空吗", Timestamp::now()).unwrap();
        mac.messages.add("+8613911111111", false, "别人的事", Timestamp::now()).unwrap();
        mac.home.once();
        mac.messages.join(late, CHAT).unwrap();
        mac.home.once();
        mac.home.once();
        assert_eq!((mac.asked(), mac.sent().len()), (json!([["周六有空吗"]]), 1));
    }

    fn shared_replays_are_dropped_and_other_rows_out_of_order_are_answered() {
        let mac = Mac::new();
        let earlier = Timestamp::now();
        let at = earlier + SignedDuration::from_millis(1);
        mac.messages.add(LIN, false, "周六有空吗", at).unwrap();
        mac.home.once();
        mac.messages.add(LIN, false, "周六有空吗", at).unwrap();
        mac.messages.add(LIN, false, "去年的问题吗", at - SignedDuration::from_hours(9000)).unwrap();
        mac.home.once();
        mac.messages.add(LIN, false, "晚到的问题吗", earlier).unwrap();
        mac.home.once();
        mac.says("周六有空吗");
        mac.home.once();
        assert_eq!((mac.asked(), mac.sent().len()), (json!([["周六有空吗"], ["晚到的问题吗"], ["周六有空吗"]]), 3));
    }

    fn shared_a_replaced_database_re_anchors_under_a_running_daemon() {
        let mac = Mac::new();
        let (_daemon, at) = (mac.home.daemon(), Timestamp::now());
        mac.messages.add(LIN, false, "周六有空吗", at).unwrap();
        until("the first reply", || mac.home.steps("closed").len() == 1);
        let rebuilt = MessagesApp::open(&mac.home.path("rebuilt.db")).unwrap();
        for (text, at) in [("去年的问题吗", at - SignedDuration::from_hours(9000)), ("周六有空吗", at), ("几点出发", Timestamp::now())] {
            rebuilt.add(LIN, false, text, at).unwrap();
        }
        drop((rebuilt, mac.messages));
        for name in ["chat.db", "chat.db-wal", "chat.db-shm"] {
            let _ = std::fs::remove_file(mac.home.path(name));
        }
        std::fs::rename(mac.home.path("rebuilt.db"), mac.home.path("chat.db")).unwrap();
        until("the second reply", || mac.home.steps("closed").len() == 2);
        let asked: Vec<Value> = mac.home.requests().iter().map(|request| request["new_messages"].as_array().unwrap().len().into()).collect();
        assert_eq!((asked, &mac.home.requests()[1]["new_messages"][0]["text"]), (vec![json!(1), json!(1)], &json!("几点出发")));
    }

    fn shared_self_chat_twins_and_our_own_rows_start_no_loop() {
        let mac = Mac::new();
        mac.says("周六有空吗");
        mac.home.once();
        let ours = lines_of(&mac.home.path("calls.jsonl"))[0]["text"].as_str().unwrap().to_owned();
        mac.says(&ours);
        mac.set(mac.says("记得买牛奶吗"), "destination_caller_id", LIN);
        mac.messages.add(LIN, true, &format!("{}\n小凝 · Agent · 0900", "另一台机器发的很长的回复。".repeat(9)), Timestamp::now()).unwrap();
        mac.home.once();
        assert_eq!((mac.sent().len(), mac.home.steps("queued").len(), mac.home.steps("takeover").len()), (1, 1, 0));
    }

    fn shared_the_owner_replying_from_the_phone_during_drafting_cancels_the_draft() {
        let mac = Mac::new();
        let slow = "import pathlib, time\npathlib.Path('thinking').touch()\nwhile not pathlib.Path('go').exists(): time.sleep(0.01)\nprint('{\"action\": \"reply\", \"text\": \"late\"}')";
        mac.home.write("agent.py", slow);
        mac.says("周六有空吗");
        let mut run = crate::home::Running(mac.home.command(&["run", "--once"]).spawn().unwrap());
        until("the agent", || mac.home.path("thinking").exists());
        mac.messages.add(LIN, true, "有空", Timestamp::now()).unwrap();
        mac.home.write("go", "");
        assert!(run.0.wait().unwrap().success());
        assert_eq!((mac.sent(), mac.home.steps("closed")[0]["outcome"].clone()), (vec![], json!("answered-by-owner")));
    }

    fn shared_the_second_route_is_taken_only_when_the_first_certainly_sent_nothing() {
        // What osascript does; then the exit status, the calls made, the outcome and the route.
        let cases = [
            ("error-1728", 0, 2, "confirmed", "participant"),
            ("deliver-1728", 0, 1, "confirmed", "chat"),
            ("deliver-1712", 0, 1, "confirmed", "chat"),
            ("error-1712", 3, 1, "unknown", "chat"),
            ("error-1743", 3, 1, "not-sent", "chat"),
            ("error-1728 error-1728", 3, 2, "not-sent", "participant"),
            ("nothing", 3, 1, "unknown", "chat"),
            ("ghost", 3, 1, "unknown", "chat"),
            ("hang", 3, 1, "unknown", "chat"),
            ("fail", 3, 1, "not-sent", "chat"),
        ];
        for (behaviour, status, calls, outcome, route) in cases {
            let mac = Mac::new();
            assert_eq!((mac.answer_with(behaviour), mac.home.once(), mac.sent().len()), (status, status, calls), "{behaviour}");
            let read_back = mac.home.steps("read-back").remove(0);
            assert_eq!([&read_back["outcome"], &read_back["signals"]["route"]], [outcome, route], "{behaviour}");
            assert_eq!(read_back["signals"]["ghost_row"] == true, behaviour == "ghost");
            assert_eq!(mac.home.status().to_string().contains("Automation"), behaviour == "error-1743");
        }
    }

    fn shared_a_pending_row_is_unknown_until_it_is_sent() {
        let mac = Mac::new();
        assert_eq!(mac.answer_with("pend"), 3);
        mac.messages.0.execute_batch("UPDATE message SET is_sent = 1 WHERE is_from_me").unwrap();
        let _daemon = mac.home.daemon();
        until("the confirmation", || !mac.home.steps("closed").is_empty());
        assert_eq!((mac.sent().len(), mac.home.json(&["status"]).0), (1, 0));
    }

    fn shared_a_kill_during_the_send_repeats_nothing() {
        let mac = Mac::new();
        mac.home.write("behaviour.txt", "deliver-hang");
        let daemon = mac.home.daemon();
        mac.says("周六有空吗");
        until("our row", || mac.messages.0.query_row("SELECT 1 FROM message WHERE is_from_me", [], |_| Ok(())).is_ok());
        drop(daemon);
        assert_eq!((mac.home.json(&["status"]).0, mac.home.once(), mac.sent().len()), (3, 0, 1));
    }
}

#[test]
#[ignore = "needs python3"]
fn the_schema_of_2015_with_dates_in_seconds_works() {
    let mac = Mac::unstarted(false);
    mac.home.once();
    let row = mac.says("");
    mac.set(row, "text", "周六有空吗");
    mac.set(row, "date", Timestamp::now().as_second() - 978_307_200);
    assert_eq!((mac.home.once(), mac.sent()), (0, vec![(CHAT.into(), "reply 1".into())]));
}

#[test]
#[ignore = "needs python3"]
fn a_reply_waits_for_the_automation_dialog_and_then_goes_once() {
    let mac = Mac::unstarted(false);
    mac.home.once();
    mac.gives_up_soon();
    mac.home.write("dialog", "");
    let _daemon = mac.home.daemon();
    mac.says("周六有空吗");
    until("the cause", || mac.home.channel()["detail"].to_string().contains("Automation"));
    assert!(mac.home.steps("attempt").is_empty());

    std::fs::remove_file(mac.home.path("dialog")).unwrap();
    until("the reply", || mac.home.steps("closed").len() == 1);
    mac.says("几点出发");
    until("the second reply", || mac.home.steps("closed").len() == 2);
    assert_eq!((mac.sent().len(), mac.home.read("probes").lines().count()), (2, 1));
    assert_eq!(mac.home.channel()["condition"], "ok");
}

#[test]
#[ignore = "needs python3"]
fn an_alert_behind_the_automation_dialog_is_certainly_unsent() {
    let mac = Mac::unstarted(false);
    mac.gives_up_soon();
    let settings = Config::load(&mac.home.path("config.toml")).unwrap().imessage.unwrap();
    let chat = SelfChat { settings, handle: LIN.to_owned(), clock: Arc::new(SystemClock::default()) };
    mac.home.write("dialog", "");
    let sent = runtime::wait(chat.send("an alert", false));
    assert!(matches!(sent, Err(Unpushed::TryAgain(why)) if why.contains("Automation")));
}

#[test]
#[ignore = "needs python3"]
fn a_missing_permission_names_its_setting_and_other_channels_keep_running() {
    let mac = Mac::unstarted(false);
    let home = &mac.home;
    home.configure("imessage = {", "bridges.files.command = [\"sh\", \"bridge.sh\"]\nimessage = {");
    home.configure("id = \"lin\"", "id = \"lin\"\nmode = \"read-only\"\nbridges.files = \"lin\"");
    home.write("bridge.sh", r#"echo '{"type": "message", "id": "1", "chat": "lin", "text": "hello", "at": "2100-01-01T00:00:00Z"}'; echo '{"type": "health", "connected": true}'; cat > /dev/null"#);
    drop(mac.messages);
    std::fs::set_permissions(home.path("chat.db"), std::fs::Permissions::from_mode(0o000)).unwrap();
    let mut run = home.command(&["run", "--once", "--json"]);
    if rustix::process::geteuid().is_root() {
        // Nothing is denied to root, so this runs as nobody, from a copy that nobody can reach.
        assert!(
            std::process::Command::new("cp")
                .arg(run.get_program())
                .arg(home.path("understudy"))
                .status()
                .unwrap()
                .success()
        );
        std::fs::set_permissions(home.path(""), std::fs::Permissions::from_mode(0o777)).unwrap();
        run = std::process::Command::new(home.path("understudy"));
        run.args(["run", "--once", "--json", "--config"]).arg(home.path("config.toml")).uid(65_534).gid(65_534);
    }
    let output = run.output().unwrap();
    let status: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &status["channels"][0]["condition"]), (Some(3), &json!("no-permission")));
    assert!(status["channels"][0]["detail"].as_str().unwrap().contains("Full Disk Access"));
    assert_eq!(home.steps("closed")[0]["outcome"], "observed");
}
