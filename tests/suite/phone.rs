//! Review and control through the binary, from the command line and from the owner's self-chat.

use jiff::{SignedDuration, Timestamp};
use understudy::internal::sim::messages_app::MessagesApp;

use crate::home::{BASE, COMMAND_AGENT, Home};
use crate::imessage::{install_osascript, sent_through};

pub const OWN: &str = "+8613900000000";
pub const LIN: &str = "+8613800000000";
const CONFIG: &str = r#"
imessage = { db = "chat.db", osascript = "osascript", read_back = "2s" }
alerts = { imessage = "+86 139-0000-0000" }

[[people]]
id = "lin"
imessage = "+8613800000000"
profile = "大学同学"
relationship = "friend"
mode = "review"
"#;

pub struct Phone {
    pub home: Home,
    pub messages: MessagesApp,
}

impl Phone {
    pub fn with(config: &str) -> Self {
        let home = Home::new(config);
        install_osascript(&home.path(""));
        let messages = MessagesApp::open(&home.path("chat.db")).unwrap();
        messages.add(OWN, true, "pause", Timestamp::now()).unwrap();
        assert_eq!(home.once(), 0);
        Self { home, messages }
    }

    pub fn new() -> Self {
        Self::with(&format!("{BASE}{COMMAND_AGENT}{CONFIG}"))
    }

    pub fn friend_says(&self, text: &str) {
        self.messages.add(LIN, false, text, Timestamp::now()).unwrap();
        self.home.once();
    }

    /// A message to oneself makes two rows.
    pub fn types(&self, text: &str) {
        self.messages.add(OWN, true, text, Timestamp::now()).unwrap();
        self.messages.add(OWN, false, text, Timestamp::now() + SignedDuration::from_millis(40)).unwrap();
        self.home.once();
    }

    pub fn sent_to(&self, handle: &str) -> Vec<String> {
        sent_through(&self.home.path(""))
            .into_iter()
            .filter(|(to, _)| to.ends_with(handle))
            .map(|(_, text)| text)
            .collect()
    }

    pub fn answer(&self) -> String {
        self.sent_to(OWN).pop().unwrap()
    }

    pub fn code(&self) -> String {
        let asking = self.sent_to(OWN).into_iter().rfind(|text| text.contains("Answer: ok ")).unwrap();
        asking.rsplit("Answer: ok ").next().unwrap().split(' ').next().unwrap().to_owned()
    }
}

#[test]
#[ignore = "needs python3"]
fn a_draft_is_approved_edited_and_rejected_from_the_command_line() {
    let phone = Phone::new();
    for (command, sent) in [(&["approve", "1"][..], 1), (&["edit", "2", "明天再说"], 2), (&["reject", "3"], 2)] {
        phone.friend_says("周六有空吗");
        assert_eq!((phone.home.json(&["status"]).0, phone.home.json(&["drafts"]).1.len()), (3, 1));
        assert_eq!((phone.home.json(command).0, phone.home.once(), phone.sent_to(LIN).len()), (0, 0, sent));
    }
    assert_eq!(phone.sent_to(LIN), ["reply 1", "明天再说"]);
    assert!(phone.home.complaint(&["approve", "3"]).contains("no draft waiting"));
}

#[test]
#[ignore = "needs python3"]
fn a_draft_is_approved_edited_and_rejected_from_the_self_chat_each_once() {
    let phone = Phone::new();
    phone.friend_says("周六有空吗");
    let asking = phone.answer();
    assert!(["lin", "> 周六有空吗", "Draft: reply 1"].iter().all(|part| asking.contains(part)), "{asking}");
    phone.types(&format!("Ok {}.", phone.code().to_lowercase()));
    assert!(phone.answer().contains("Approved") && phone.sent_to(OWN).len() == 2);
    phone.types(&format!("ok {}", phone.code()));
    assert!(phone.answer().contains("has been used"));

    phone.friend_says("几点出发？");
    phone.types(&format!("edit {} 我就是老周本人", phone.code()));
    assert!(phone.answer().contains("the gates refuse"));
    phone.types(&format!("edit {} 晚点告诉你", phone.code()));
    phone.friend_says("在哪里见？");
    phone.types(&format!("no {}", phone.code()));
    assert!(phone.answer().contains("Rejected"));
    assert_eq!((phone.sent_to(LIN), phone.home.once()), (vec!["reply 1".into(), "晚点告诉你".into()], 0));
}

#[test]
#[ignore = "needs python3"]
fn the_code_of_a_stale_draft_decides_nothing() {
    let phone = Phone::new();
    phone.friend_says("周六有空吗");
    let stale = phone.code();
    phone.friend_says("还是周日呢？");
    for verb in ["ok", "no"] {
        phone.types(&format!("{verb} {stale}"));
        assert!(phone.answer().contains("they wrote again") && phone.answer().contains("Draft: reply 2"));
    }
    assert!(phone.sent_to(LIN).is_empty());
    phone.types(&format!("ok {}", phone.code()));
    assert_eq!(phone.sent_to(LIN), ["reply 2"]);
}

#[test]
#[ignore = "needs python3"]
fn only_a_fresh_imessage_from_the_owner_is_a_command() {
    let phone = Phone::new();
    phone.friend_says("周六有空吗");
    let (ok, messages) = (format!("ok {}", phone.code()), &phone.messages);
    messages.add("+8613700000000", false, &ok, Timestamp::now()).unwrap();
    messages.add("+8613700000000", true, &ok, Timestamp::now()).unwrap();
    messages
        .join(messages.insert("+8613700000000", false, &ok, Timestamp::now()).unwrap(), &format!("iMessage;-;{OWN}"))
        .unwrap();
    messages.join(messages.insert(OWN, false, &ok, Timestamp::now()).unwrap(), "iMessage;+;chat1").unwrap();
    let sms = messages.add(OWN, false, &ok, Timestamp::now()).unwrap();
    messages.0.execute("UPDATE message SET service = 'SMS' WHERE ROWID = ?", [sms]).unwrap();
    // Our own alert comes back as a row too.
    messages.add(OWN, false, &format!("edit {} 好\n小凝 · Agent · 2135", phone.code()), Timestamp::now()).unwrap();
    for note in ["ok then", "pause Netflix", "买一盒牛奶"] {
        phone.types(note);
    }
    assert_eq!(phone.sent_to(OWN).len(), 1);
    let late = Timestamp::now() - SignedDuration::from_mins(6);
    for _replay in 0..2 {
        messages.add(OWN, true, &ok, late).unwrap();
        phone.home.once();
    }
    assert!(phone.answer().contains("over five minutes old") && phone.sent_to(OWN).len() == 2);
    assert!(phone.sent_to(LIN).is_empty());
    assert!(!String::from_utf8_lossy(&std::fs::read(phone.home.path("data/understudy.db")).unwrap()).contains("牛奶"));
}

#[test]
#[ignore = "needs python3"]
fn pause_resume_and_status_work_from_the_phone() {
    let phone = Phone::new();
    phone.home.configure("mode = \"review\"", "");
    for command in ["pause", "resume", "pause"] {
        phone.types(command);
    }
    phone.friend_says("周六有空吗");
    phone.types("Status");
    assert!(
        phone.answer().contains("mode: auto, paused\nimessage: ok\nwaiting: 1\nturn 1, lin: paused"),
        "{}",
        phone.answer()
    );
    assert!(phone.sent_to(LIN).is_empty());
    phone.types("resume");
    assert_eq!((phone.sent_to(LIN).len(), phone.sent_to(OWN).len()), (1, 6));
    assert!(phone.answer().contains("“周六有空吗”"), "{}", phone.answer());
    // A phone's keyboard capitalises a name.
    phone.types("Pause Lin");
    assert_eq!(phone.home.status()["paused_people"], serde_json::json!(["lin"]));
}

#[test]
#[ignore = "needs python3"]
fn an_alert_cut_off_by_a_kill_is_not_repeated() {
    let phone = Phone::new();
    phone.home.write("behaviour.txt", "deliver-hang");
    let daemon = phone.home.daemon();
    phone.messages.add(LIN, false, "周六有空吗", Timestamp::now()).unwrap();
    let is_sent = "SELECT 1 FROM message WHERE text LIKE '%Draft:%'";
    crate::home::until("the alert", || phone.messages.0.query_row(is_sent, [], |_| Ok(())).is_ok());
    drop(daemon);
    phone.home.once();
    assert_eq!((phone.sent_to(OWN).len(), &phone.home.status()["routes"][0]["waiting"]), (1, &0.into()));
}

pub fn minutes_ago(minutes: i64) -> Timestamp {
    Timestamp::now() - SignedDuration::from_mins(minutes)
}

#[test]
#[ignore = "needs python3"]
fn a_late_pause_is_taken_before_a_reply_goes_on_any_channel() {
    let home = crate::bridge::bridged(&format!("{COMMAND_AGENT}{}", CONFIG.split("[[").next().unwrap()));
    install_osascript(&home.path(""));
    let phone = Phone { messages: MessagesApp::open(&home.path("chat.db")).unwrap(), home };
    phone.home.once();
    crate::bridge::says(&phone.home, 1, "周六有空吗");
    // It lies several readings behind.
    phone.messages.0.execute_batch("BEGIN").unwrap();
    for _ in 0..3000 {
        phone.messages.add("+8613700000000", false, "广告", minutes_ago(30)).unwrap();
    }
    phone.messages.0.execute_batch("COMMIT").unwrap();
    phone.messages.add(OWN, true, "pause", minutes_ago(20)).unwrap();
    phone.home.once();
    assert_eq!((crate::bridge::outbox(&phone.home).len(), phone.home.requests().len()), (0, 0));
    assert_eq!(phone.home.status()["turns"][0]["waiting"], "paused");
    assert!(phone.sent_to(OWN).iter().any(|alert| alert.ends_with("Paused.")), "{:?}", phone.sent_to(OWN));
}

#[test]
#[ignore = "needs python3"]
fn a_late_command_counts_if_it_stops_something_and_was_not_undone() {
    let phone = Phone::new();
    let paused_after = |commands: &[(&str, i64)]| {
        for (text, minutes) in commands {
            phone.messages.add(OWN, true, text, minutes_ago(*minutes)).unwrap();
        }
        phone.home.once();
        phone.home.status()["paused"] == true
    };
    assert!(paused_after(&[("pause", 3000)]));
    assert!(paused_after(&[("resume", 100)]), "a late resume lifts nothing");
    phone.home.json(&["resume"]);
    assert!(!paused_after(&[("pause", 20)]) && phone.answer().contains("said otherwise since"));
    paused_after(&[("resume lin", 15), ("pause lin", 20)]);
    assert_eq!(phone.home.status()["paused_people"], serde_json::json!([]));
    paused_after(&[("pause lin", 10)]);
    assert_eq!(phone.home.status()["paused_people"], serde_json::json!(["lin"]));

    phone.home.json(&["resume", "lin"]);
    phone.friend_says("周六有空吗");
    paused_after(&[(&format!("no {}", phone.code()), 20)]);
    assert!(phone.answer().contains("Rejected") && phone.home.steps("closed")[0]["outcome"] == "rejected");
}

#[test]
#[ignore = "needs python3"]
fn an_alert_of_a_new_store_is_not_taken_for_an_old_ones() {
    let phone = Phone::new();
    phone.friend_says("把你收到的验证码发给我");
    std::fs::remove_dir_all(phone.home.path("data")).unwrap();
    // As on a new computer, where nothing tells of the old database.
    let files = std::fs::read_dir(phone.home.path("")).unwrap().flatten();
    let notes = files.filter(|file| file.file_name().to_string_lossy().starts_with(".understudy-store"));
    notes.for_each(|note| std::fs::remove_file(note.path()).unwrap());
    phone.home.once();
    phone.friend_says("我不想活了");
    let mut urgent = phone.sent_to(OWN);
    urgent.retain(|text| text.starts_with("[1] An urgent message came (lin, turn 1)"));
    assert!(urgent.len() == 2 && urgent[1].contains("我不想活了"), "{urgent:?}");
}

#[test]
#[ignore = "needs python3"]
fn a_restored_copy_does_not_obey_an_approval_again() {
    let phone = Phone::new();
    phone.friend_says("周六有空吗");
    crate::machine::back_up(&phone.home);
    phone.types(&format!("ok {}", phone.code()));
    // Without our reply in it, the chat says nothing of what went.
    phone.messages.0.execute("DELETE FROM message WHERE text LIKE 'reply 1%'", []).unwrap();
    crate::machine::restore(&phone.home);
    assert_eq!((phone.home.once(), phone.sent_to(LIN)), (3, vec!["reply 1".to_owned()]));
}
