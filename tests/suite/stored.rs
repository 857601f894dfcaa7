//! What a release stored opens whole in every later one, and `backup` copies it safely.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use understudy::internal::domain::media::{Media, Unopened};
use understudy::internal::domain::message::Kind;
use understudy::internal::domain::teaching::Lesson;
use understudy::internal::engine::{Call, Command, Correction, Event};
use understudy::internal::sim::client::{Bubble, Network};
use understudy::internal::sim::stage::Eyes;
use understudy::internal::store::{Chat, back_up};
use understudy::internal::system::frame::Frame;

use crate::bridge::{bridged, outbox, says};
use crate::home::{COMMAND_AGENT, Home, until};
use crate::story::{LIN, REFUND_CONFIG, SAM, Story, reply};

/// Between them, these show all that is stored for the owner.
const VIEWS: [&str; 11] = [
    "ledger --limit 9999",
    "history lin",
    "history sam",
    "history refunds",
    "people",
    "drafts",
    "tasks",
    "proposals",
    "status",
    "instructions",
    "search 杭州",
];
/// The first format has no more than these.
const FEWEST_VIEWS: usize = 9;

pub fn home_with(fixture: &Path) -> Home {
    let home = Home::new(&std::fs::read_to_string(fixture.join("config.toml")).unwrap()).with_variable("TZ", "CST-8");
    std::fs::create_dir(home.path("data")).unwrap();
    std::fs::copy(fixture.join("understudy.db"), home.path("data/understudy.db")).unwrap();
    home
}

fn show(home: &Home, view: &str) -> Value {
    home.json(&view.split(' ').collect::<Vec<_>>()).1.into()
}

/// A later release may add fields, and nothing else.
fn holds(shown: &Value, expected: &Value) -> bool {
    match (shown, expected) {
        (Value::Object(shown), Value::Object(expected)) => {
            expected.iter().all(|(name, value)| shown.get(name).is_some_and(|shown| holds(shown, value)))
        }
        (Value::Array(shown), Value::Array(expected)) => {
            shown.len() == expected.len() && shown.iter().zip(expected).all(|(shown, value)| holds(shown, value))
        }
        _ => shown == expected,
    }
}

/// Writes a database with some of everything, its config, and what the commands show of it.
fn write_fixture(folder: &Path) {
    let mut story = Story::new(Eyes::Perfect);
    let group = story.chat("售后群", Some(7));
    story.config = REFUND_CONFIG.to_owned();
    story.list("lin", "林小雨");
    story.list("sam", "Sam");
    story.agent = None;
    let mut story = story.start();
    for text in ["@退款助手 pa 订单 T-1001 退款，原因：客户取消", "确认退款", "@退款助手 pa 订单 T-1002 退款"]
    {
        story.says_in_group(group, "阿杰", text);
        story.skip(20);
    }
    // A picture is never done opening.
    story.callee = Some(std::sync::Arc::new(|call| {
        let Call::Open(opening) = call else { return None };
        Some((std::time::Duration::from_secs(3600), Event::Opened(opening.message, Err(Unopened::TimedOut))))
    }));
    story.script(|context, count| match count {
        0 => Ok(serde_json::from_value(json!({
            "action": "reply", "text": "记下了。", "summary": "搬到了杭州", "relationship": "close",
            "state": {"goal": "约周六见面", "promises": ["转告老周"]}, "reading": {"emotion": "高兴"},
            "facts": [{"topic": "city", "text": "住在杭州", "message": context.new_messages[0].id}],
        }))
        .unwrap()),
        1 => reply("我问一下老周再回你。"),
        _ => reply("好的，我转你500元。"),
    });
    story.order(Command::Teach { lesson: Lesson::Add { person: Some("lin".into()), text: "简短些".into() } }).unwrap();
    story.says(LIN, "我搬到杭州了，电话13912345678，记下了吗");
    story.skip(20);
    story.world().client.network = Network::NeverShows;
    story.says(SAM, "周六有空吗");
    story.skip(20);
    story.says(LIN, "周六怎么安排");
    story.skip(20);
    let correction = Correction { relations: vec![("sam".into(), Some("同事".into()))], ..Correction::default() };
    story.order(Command::Correct { person: "lin".into(), correction }).unwrap();
    story.order(Command::Pause { person: Some("sam".into()) }).unwrap();
    story.world().receive(SAM, Bubble::picture(Frame::filled(96, 72, 0x3070C0))).unwrap();
    story.run_for(std::time::Duration::from_secs(60)).unwrap();
    assert!(story.store().held_media().unwrap().iter().map(|held| held.media).eq([Media::Kept]));

    std::fs::create_dir_all(folder).unwrap();
    back_up(&story.folder().join("data"), &folder.join("understudy.db")).unwrap();
    std::fs::write(folder.join("config.toml"), story.config.trim_start()).unwrap();
    let home = home_with(folder);
    let shown = VIEWS.map(|view| format!("{}\n", json!({"command": view, "shows": show(&home, view)})));
    std::fs::write(folder.join("shown.jsonl"), shown.concat()).unwrap();
}

fn check_fixture(fixture: &Path) {
    let home = home_with(fixture);
    let views = crate::home::lines_of(&fixture.join("shown.jsonl"));
    assert!(views.len() >= FEWEST_VIEWS);
    for view in views {
        let shown = show(&home, view["command"].as_str().unwrap());
        assert!(view["shows"] != json!([]) && holds(&shown, &view["shows"]), "{} shows {shown}", view["command"]);
    }
    // What an older format did not keep apart is worked out from what it did.
    let tasks = show(&home, "tasks --state executed");
    assert!(tasks[0]["confirmer"] == "阿杰" && tasks[0]["finished_at"].is_string(), "{tasks}");
    assert!(show(&home, "search 搬到")[0]["text"].as_str().unwrap().contains("杭州"));
    let database = home.database();
    assert_eq!(database.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(), "ok");
    assert!(!database.prepare("PRAGMA foreign_key_check").unwrap().exists([]).unwrap());

    // What was waiting can still be settled, and the unknown send is still not repeated.
    let turn_that = |field: &str, word: &str| {
        home.status()["turns"].as_array().unwrap().iter().find(|turn| turn[field] == word).unwrap()["turn"].to_string()
    };
    let (unknown, held) = (turn_that("reason", "send-unknown"), turn_that("waiting", "approval"));
    assert!(home.complaint(&["resolve", &unknown, "--retry"]).contains("may have gone out"));
    assert_eq!((home.json(&["resolve", &unknown, "--sent"]).0, home.json(&["approve", &held]).0), (0, 0));
    check_that_reading_resumes(fixture);
}

/// With the chats as they were left, the stored anchors and cursors find just what has come since.
fn check_that_reading_resumes(fixture: &Path) {
    let mut story = Story::new(Eyes::Perfect);
    let group = story.chat("售后群", Some(7));
    story.config = std::fs::read_to_string(fixture.join("config.toml")).unwrap();
    std::fs::create_dir(story.folder().join("data")).unwrap();
    std::fs::copy(fixture.join("understudy.db"), story.folder().join("data/understudy.db")).unwrap();
    let stored = story.scope().unwrap().store.chats().unwrap();
    for (party, chat) in [("lin", LIN), ("sam", SAM), ("refunds", group)] {
        let anchor = json!(stored.iter().find(|chat| chat.party == party).unwrap().anchor);
        story.world().client.chats[chat].bubbles.clear();
        for entry in anchor["entries"].as_array().unwrap() {
            let bubble = match entry["kind"].as_str() {
                Some("image") => Bubble::picture(Frame::filled(96, 72, 0x3070C0)),
                _ => Bubble::new(entry["side"] == "out", Kind::Text, entry["text"].as_str().unwrap()),
            };
            story.world().client.append(chat, bubble);
        }
    }
    let mut heard = story.heard("lin");
    heard.push("几点出发".into());
    story.world().pass(std::time::Duration::from_secs(7200));
    story.says(LIN, "几点出发");
    story.go();
    assert_eq!((story.heard("lin"), story.concern()), (heard, String::new()));
    // A cursor that could not be read would have been begun anew.
    let since = |chat: &Chat| {
        serde_json::from_str::<Value>(chat.cursor.as_ref().unwrap()).unwrap()["since"].as_str().unwrap().to_owned()
    };
    assert!(story.store().chats().unwrap().iter().map(since).eq(stored.iter().map(since)));
}

#[test]
fn the_database_of_each_release_opens_whole() {
    let fixtures = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/databases")).unwrap();
    assert!(fixtures.map(|fixture| check_fixture(&fixture.unwrap().path())).count() > 0);
}

/// With `UNDERSTUDY_KEEP_FIXTURE=FOLDER`, it is kept there.
#[test]
fn what_this_release_writes_makes_a_whole_fixture() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = std::env::var_os("UNDERSTUDY_KEEP_FIXTURE").map_or_else(|| scratch.path().to_owned(), PathBuf::from);
    write_fixture(&folder);
    check_fixture(&folder);
}

#[test]
#[ignore = "needs python3"]
fn a_backup_taken_while_the_daemon_writes_is_whole_and_private() {
    let home = bridged(COMMAND_AGENT);
    let _daemon = home.daemon();
    for count in 1..=5 {
        says(&home, count, "周六有空吗？");
        let copy = Home::new(&home.read("config.toml"));
        std::fs::create_dir(copy.path("data")).unwrap();
        let file = copy.path("data/understudy.db");
        std::thread::sleep(std::time::Duration::from_millis(40) * count);
        assert_eq!(home.json(&["backup", file.to_str().unwrap()]).0, 0);
        assert!(home.complaint(&["backup", file.to_str().unwrap()]).contains("already exists"));
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o777, 0o600);
        // A message and its ledger row commit together, so one moment has both or neither.
        let stored = copy.json(&["history", "lin"]).1.iter().filter(|line| line["side"] == "in").count();
        assert!(stored == copy.steps("received").len() && stored + 1 >= count as usize);
        until("the reply", || outbox(&home).len() == count as usize);
    }
}

#[test]
fn a_restored_backup_does_not_answer_again() {
    let mut story = Story::started(Eyes::Perfect);
    let (copy, data) = (story.folder().join("copy.db"), story.folder().join("data"));
    back_up(&story.folder().join("data"), &copy).unwrap();
    story.says(LIN, "周六有空吗");
    story.go();
    story.kill();
    std::fs::remove_dir_all(&data).unwrap();
    std::fs::create_dir(&data).unwrap();
    std::fs::rename(copy, data.join("understudy.db")).unwrap();
    story.skip(60);
    assert_eq!((story.recipients(), story.fate(1)), (vec![LIN], "stale"));
}
