//! After `forget`, no file in the data folder holds anything of that person.

use serde_json::json;
use understudy::internal::domain::message::Kind;
use understudy::internal::sim::client::Bubble;
use understudy::internal::sim::messages_app::MessagesApp;
use understudy::internal::sim::stage::Eyes;
use understudy::internal::system::clock::Clock;

use crate::bridge::{bridged, offer, outbox, says};
use crate::home::{COMMAND_AGENT, Home};
use crate::story::{LIN, REPLIES, SAM, Story};

const WORDS: &str = "我下个月搬到苏州工业园区";
const ID_NUMBER: &str = "11010519491231002X";

fn forget(story: &mut Story, id: &str) {
    story.tell(json!({"command": "forget", "person": id})).unwrap();
}

#[test]
fn a_group_keeps_no_reply_to_them_no_quote_and_no_copy_of_their_words() {
    let mut story = Story::new(Eyes::Perfect);
    story.configure("kind = \"rules\", rules = [{ action = \"skip\" }]", "kind = \"command\", command = \"x\"");
    let group = story.group("team", "售后群");
    let mut story = story.start();
    story.script(|_, count| {
        let summary = if count < 3 { "有人去了江苏" } else { "有人留了电话" };
        let text = ["祝你乔迁顺利", "证件记下了 [ID_1]", &format!("她刚才说{WORDS}"), REPLIES[0]][count].to_owned();
        Ok(serde_json::from_value(json!({"action": "reply", "text": text, "summary": summary})).unwrap())
    });
    let number = format!("@小凝 我的身份证是{ID_NUMBER}");
    let said = [
        ("林小雨", &format!("@小凝 {WORDS}")),
        ("林小雨", &number),
        ("阿杰", &"@小凝 她去哪？我的电话13700001111".into()),
    ];
    for (sender, text) in said {
        story.says_in_group(group, sender, text);
        story.skip(60);
    }
    for (text, quote) in [("真羡慕", "林小雨：我下个月搬到苏州…"), ("同问", "阿杰：她去哪")] {
        let quoting =
            Bubble { sender: Some("小美".into()), quote: Some(quote.into()), ..Bubble::new(false, Kind::Text, text) };
        story.world().receive(group, quoting).unwrap();
    }
    story.says_in_group(group, "小美", &format!("帮她登记了{ID_NUMBER}这个号"));
    story.skip(60);
    let theirs = ["苏州", "江苏", "乔迁", "证件记下了", ID_NUMBER, "林小雨：我"];
    assert!(story.recipients() == [group; 3] && theirs.iter().all(|text| story.disk_holds(text)));

    forget(&mut story, "lin");
    assert_eq!(theirs.iter().find(|text| story.disk_holds(text)), None);
    for others in ["真羡慕", "阿杰：她去哪", "帮她登记了[erased]这个号", "她刚才说[erased]"] {
        assert!(story.disk_holds(others), "{others}");
    }
    story.says_in_group(group, "阿杰", "@小凝 打13700001111就行");
    story.skip(60);
    assert!(story.recipients() == [group; 4] && story.asked()[3].new_messages[0].text.contains("[PHONE_1]"));
    assert_eq!(theirs.iter().find(|text| story.disk_holds(text)), None);
}

#[test]
fn a_handle_goes_once_it_is_unlisted_and_its_old_messages_stay_out_if_it_comes_back() {
    const HANDLE: &str = "+8613800000000";
    for unlisted_first in [true, false] {
        let mut story = Story::new(Eyes::Perfect);
        let messages = MessagesApp::open(&story.folder().join("chat.db")).unwrap();
        messages.add(HANDLE, false, WORDS, story.world.now()).unwrap();
        story.config += "[imessage]\ndb = \"chat.db\"\n";
        let (without, entry) = (story.config.clone(), format!("[[people]]\nid = \"kim\"\nimessage = \"{HANDLE}\"\n"));
        story.config += &entry;
        let mut story = story.start();
        assert!(story.disk_holds(WORDS) && story.disk_holds(HANDLE));
        if !unlisted_first {
            forget(&mut story, "kim");
        }
        story.configure(&entry, "");
        story.go();
        if unlisted_first {
            forget(&mut story, "kim");
        }
        assert!(!story.disk_holds(WORDS) && !story.disk_holds("13800000000"));

        story.config = without + &entry.replace("kim", "park");
        story.configure("", "");
        story.skip(60);
        messages.add(HANDLE, false, "好久不见", story.world.now()).unwrap();
        story.skip(60);
        assert!(!story.disk_holds(WORDS) && story.heard("park") == ["好久不见"]);
    }
}

#[test]
fn the_daemons_own_copies_go_too() {
    let mut story = Story::started(Eyes::Perfect);
    story.says(LIN, WORDS);
    story.go();
    let data = story.folder().join("data");
    for name in ["understudy.before-upgrade.db", ".understudy-copy-x1", ".understudy-copy-x1-journal"] {
        understudy::internal::store::back_up(&data, &data.join(name)).unwrap();
    }
    std::fs::write(data.join("notes.txt"), "mine").unwrap();
    forget(&mut story, "lin");
    assert!(!story.disk_holds(WORDS) && data.join("notes.txt").exists());
}

/// SQLite leaves copies of a row where it has moved it between pages.
#[test]
fn nothing_is_left_between_the_rows_of_a_well_used_file() {
    let mut story = Story::started(Eyes::Perfect);
    story.kill();
    let database = rusqlite::Connection::open(story.folder().join("data/understudy.db")).unwrap();
    let churn = "PRAGMA secure_delete = OFF;
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300)
        INSERT INTO messages (chat, party, key, author, kind, text, at, approximate, doubtful, history, forgeable)
        SELECT id, party, i, 'them', 'text', party || '的秘密' || i, 0, 0, 0, 1, 0 FROM n CROSS JOIN chats;
        UPDATE messages SET text = text || hex(zeroblob(id % 90)) WHERE id % 3 = 0;";
    database.execute_batch(churn).unwrap();
    drop(database);
    forget(&mut story, "lin");
    assert!(!story.disk_holds("lin的秘密") && story.disk_holds("sam的秘密"));
}

#[test]
fn nothing_is_erased_for_its_age_unless_the_owner_says_so() {
    let mut story = Story::started(Eyes::Perfect);
    story.says(LIN, WORDS);
    story.go();
    for _ in 0..2 {
        story.skip(400 * 86_400);
        story.configure("", "");
        story.says(SAM, "周六有空吗");
        story.wait(60);
    }
    assert_eq!(story.heard("lin"), [WORDS]);
    assert!(story.store().summary_and_stance("lin").unwrap().0.unwrap().contains(WORDS));

    let example = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/config.example.toml")).unwrap();
    assert!(understudy::internal::config::Config::parse(&example, story.folder()).unwrap().memory.keep.is_none());
}

#[test]
#[ignore = "needs python3"]
fn a_number_given_in_a_bridges_group_goes_and_a_namesake_on_another_bridge_stays() {
    let home = bridged(COMMAND_AGENT);
    let more = "[bridges.other]\ncommand = \"cat\"\n[[people]]\nid = \"sam\"\nbridges.other = \"jie\"\n\
                [[people]]\nid = \"jie\"\nbridges.files = \"jie\"\n";
    let group = "[[groups]]\nid = \"team\"\nbridges.files = \"team\"\nprofile = \"群\"\nmention = \"@小凝\"\n";
    home.write("config.toml", home.read("config.toml") + group);
    home.once();
    offer(&home, json!({"id": "1", "chat": "team", "sender": "lin", "text": format!("@小凝 我的身份证是{ID_NUMBER}")}));
    offer(&home, json!({"id": "2", "chat": "team", "sender": "jie", "text": "今天真热"}));
    assert_eq!((home.once(), outbox(&home), home.disk_holds(ID_NUMBER)), (0, vec!["reply 1".into()], true));
    home.write("config.toml", home.read("config.toml") + more);
    assert_eq!((home.json(&["forget", "lin"]).0, home.json(&["forget", "sam"]).0), (0, 0));
    assert!(!home.disk_holds(ID_NUMBER) && !home.disk_holds("reply 1") && home.disk_holds("今天真热"));
}

/// Runs the rest of its arguments with a terminal for input, on which the first has been typed.
const AT_A_TERMINAL: &str = "import os, pty, subprocess, sys
keyboard, terminal = pty.openpty()
os.write(keyboard, sys.argv[1].encode())
sys.exit(subprocess.run(sys.argv[2:], stdin=terminal).returncode)";

#[test]
#[ignore = "needs python3"]
fn at_a_terminal_it_says_what_goes_and_asks() {
    let home = bridged(COMMAND_AGENT);
    home.once();
    let cases: [(&str, &[&str], bool, bool); 6] = [
        ("\n", &[], true, false),
        ("no\n", &[], true, false),
        ("\u{4}", &[], true, false),
        ("Y\n", &[], true, true),
        ("n\n", &["--yes"], false, true),
        ("n\n", &["--json"], false, true),
    ];
    for (id, (typed, options, asks, erases)) in (1..).zip(cases) {
        if !home.disk_holds(WORDS) {
            says(&home, id, WORDS);
            home.once();
        }
        let forget = home.command(&[&["forget", "lin"], options].concat());
        let mut python = std::process::Command::new("python3");
        let output = python
            .args(["-c", AT_A_TERMINAL, typed])
            .arg(forget.get_program())
            .args(forget.get_args())
            .output()
            .unwrap();
        let asked = String::from_utf8_lossy(&output.stderr).contains("messages (2), facts (0) and summary of `lin`");
        assert_eq!((asked, output.status.success(), !home.disk_holds(WORDS)), (asks, erases, erases), "{output:?}");
    }
    says(&home, 9, WORDS);
    home.once();
    assert!(home.disk_holds(WORDS) && home.run(&["forget", "lin"]).status.success() && !home.disk_holds(WORDS));
}

#[test]
#[ignore = "needs python3"]
fn on_imessage_no_reply_comes_back_at_the_next_start_and_no_row_keeps_the_handle() {
    const HANDLE: &str = "+8613800000000";
    let lin =
        format!("[[people]]\nid = \"lin\"\nimessage = \"{HANDLE}\"\nprofile = \"同学\"\nrelationship = \"friend\"\n");
    let channel = "imessage = { db = \"chat.db\", osascript = \"osascript\" }\n";
    let team = "[[groups]]\nid = \"team\"\nimessage = \"iMessage;+;chat1\"\nprofile = \"群\"\nmention = \"@小凝\"\n";
    let home = Home::new(&format!("{}{COMMAND_AGENT}{channel}{team}{lin}", crate::home::BASE));
    crate::imessage::install_osascript(&home.path(""));
    let messages = MessagesApp::open(&home.path("chat.db")).unwrap();
    home.once();
    let row = messages.insert(HANDLE, false, &format!("@小凝 {WORDS}"), jiff::Timestamp::now()).unwrap();
    messages.join(row, "iMessage;+;chat1").unwrap();
    home.once();
    messages.add(HANDLE, false, "周六有空吗", jiff::Timestamp::now()).unwrap();
    assert_eq!((home.once(), crate::imessage::sent_through(&home.path("")).len()), (0, 2));
    assert_eq!((home.json(&["forget", "lin"]).0, home.once()), (0, 0));
    assert_eq!([WORDS, "周六", "reply 1", "reply 2"].iter().find(|text| home.disk_holds(text)), None);
    home.configure(&lin, "");
    assert!(home.once() == 0 && !home.disk_holds("13800000000"));
}
