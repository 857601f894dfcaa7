//! WeChat's File Transfer as the owner's own chat, in the simulated client and with no iMessage.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use understudy::internal::desktop::Key;
use understudy::internal::domain::answer::{Action, Answer};
use understudy::internal::domain::diagnosis::Inquiry;
use understudy::internal::domain::health::Condition;
use understudy::internal::domain::message::Kind;
use understudy::internal::sim::client::{Bubble, Network};
use understudy::internal::sim::stage::Eyes;
use understudy::internal::sim::world::{Call, Clipboard, EDITOR};

use crate::story::{LIN, MUM, REPLIES, SAM, Story, stories};

const OWN: usize = 3;
const NAME: &str = "文件传输助手";
const DISTRESS: &str = "我不想活了";

/// The daemon has not run yet.
fn with_notes(eyes: Eyes, name: &str, notes: &[&str]) -> Story {
    let mut story = Story::new(eyes);
    story.configure("[limits]", "[alerts]\nwechat = true\n\n[limits]");
    assert_eq!(story.world().client.add_chat(name, None), OWN);
    notes.iter().for_each(|note| writes(&story, note));
    story
}

fn started(eyes: Eyes) -> Story {
    with_notes(eyes, NAME, &["周五交房租", "买牛奶和鸡蛋"]).start()
}

/// On the phone: it brings neither a notification nor an unread mark.
fn writes(story: &Story, text: &str) {
    story.world().client.append(OWN, Bubble::new(true, Kind::Text, text));
}

fn count(story: &Story, words: &str) -> usize {
    story.sent_to(OWN).iter().filter(|text| text.contains(words)).count()
}

fn is_paused(story: &Story) -> bool {
    story.store().is_paused("lin").unwrap()
}

/// What became of each command: whether it was done.
fn commands(story: &Story) -> Vec<bool> {
    let mut rows = story.store().latest_ledger(1000).unwrap();
    rows.retain(|row| row.step == "phone");
    rows.iter().map(|row| row.detail.to_string().contains("true")).collect()
}

fn escalates(story: &mut Story) {
    story.script(|_, _| Ok(Answer::new(Action::Escalate, "")));
    story.says(LIN, "那本小说放在哪个书架");
}

fn restart(story: &mut Story, seconds: u64) {
    story.kill();
    story.world().pass(Duration::from_secs(seconds));
}

stories! {
    fn a_held_draft_is_shown_there_and_approved_there(eyes) {
        let mut story = started(eyes);
        story.configure("mode = \"auto\"", "mode = \"review\"");
        story.says(LIN, "那本小说放在哪个书架");
        story.wait(10);
        let alerts = story.sent_to(OWN);
        assert!(alerts.len() == 1 && alerts[0].contains("那本小说") && alerts[0].contains(REPLIES[0]), "{alerts:?}");
        let code = regex::Regex::new("[A-Z]{2}[2-9]{3}").unwrap().find(&alerts[0]).unwrap().as_str().to_owned();
        writes(&story, &format!("ok {code}"));
        story.wait(8);
        assert_eq!((story.sent_to(LIN), commands(&story)), (vec![REPLIES[0].to_owned()], vec![true]));
        restart(&mut story, 60);
        story.wait(15);
        assert_eq!((story.sent_to(LIN).len(), story.sent_to(OWN).len(), commands(&story).len()), (1, 2, 1));
        let world = story.world();
        assert_eq!((world.client.open, world.focus, &world.clipboard), (Some(MUM), EDITOR, &Clipboard::Picture));
    }

    fn an_alert_taller_than_the_pane_is_read_back_and_passed_over(eyes) {
        let mut story = started(eyes);
        story.configure("mode = \"auto\"", "mode = \"review\"");
        for fruit in ["苹果", "香蕉", "橙子", "葡萄", "西瓜"] {
            story.says(LIN, &(1..=36).map(|number| format!("第{number}箱是{fruit}，")).collect::<String>());
        }
        story.wait(15);
        assert!(story.sent_to(OWN)[0].chars().count() > 700);
        writes(&story, "pause");
        story.wait(8);
        assert_eq!((is_paused(&story), commands(&story), story.sent_to(OWN).len()), (true, vec![true], 2));
        assert_eq!(story.store().route_status("wechat").unwrap().fault, None);
    }
}

#[test]
fn it_is_known_by_each_of_its_names_and_even_when_empty() {
    for name in [NAME, "File Transfer", "檔案傳輸"] {
        let mut story = with_notes(Eyes::Perfect, name, &[]).start();
        writes(&story, "pause");
        story.wait(12);
        assert_eq!((is_paused(&story), story.recipients()), (true, vec![OWN]), "{name}");
    }
}

#[test]
fn what_was_there_before_is_no_command_and_notes_are_not_stored() {
    let mut story = with_notes(Eyes::Perfect, NAME, &["保险柜在书房", "pause"]).start();
    writes(&story, "给妈妈买降压药");
    story.world().client.append(OWN, Bubble::new(true, Kind::Image, ""));
    story.wait(90);
    assert_eq!((is_paused(&story), commands(&story), story.recipients()), (false, vec![], vec![]));
    assert!(!story.disk_holds("保险柜") && !story.disk_holds("降压药"));
    story.world().calls.clear();
    story.wait(200);
    assert_eq!(story.inputs(), 0);
}

#[test]
fn identical_commands_each_count() {
    let mut story = started(Eyes::Perfect);
    writes(&story, "status");
    writes(&story, "status");
    story.wait(12);
    writes(&story, "status");
    story.wait(4);
    assert_eq!((commands(&story), story.sent_to(OWN).len()), (vec![true; 3], 3));
}

#[test]
fn only_a_pause_counts_late_and_not_once_it_was_taken_back() {
    for (written, paused, done) in [
        (&["pause"][..], true, &[true][..]),
        (&["status"], false, &[false]),
        (&["pause", "resume"], false, &[false; 2]),
    ] {
        let mut story = started(Eyes::Perfect);
        restart(&mut story, 1);
        written.iter().for_each(|text| writes(&story, text));
        story.says(LIN, "那本小说放在哪个书架");
        restart(&mut story, 420);
        story.wait(10);
        assert_eq!((is_paused(&story), &commands(&story)[..]), (paused, done), "{written:?}");
        assert_eq!(story.sent_to(LIN).len(), usize::from(!paused), "{written:?}");
    }
    let mut story = started(Eyes::Perfect);
    writes(&story, "status");
    restart(&mut story, 280);
    story.wait(5);
    assert_eq!(commands(&story), [true]);
}

#[test]
fn a_pause_written_while_the_agent_thinks_stops_the_reply() {
    let mut story = started(Eyes::Perfect);
    let world = story.world.clone();
    story.script(move |_, _| {
        world.lock().client.append(OWN, Bubble::new(true, Kind::Text, "pause"));
        crate::story::reply(REPLIES[0])
    });
    story.says(LIN, "那本小说放在哪个书架");
    story.wait(15);
    assert_eq!((is_paused(&story), story.recipients()), (true, vec![OWN]));
}

#[test]
fn a_doubtful_reading_does_nothing_and_is_told_once() {
    let mut story = started(Eyes::Perfect);
    story.world().misread = Some(Box::new(|screen| {
        let commands = screen.messages.iter_mut().filter(|item| item.text.as_deref() == Some("pause"));
        commands.for_each(|item| item.confidence = 0.4);
    }));
    writes(&story, "pause");
    story.wait(100);
    writes(&story, "今天真开心😊");
    story.wait(12);
    assert_eq!((is_paused(&story), story.sent_to(OWN).len(), count(&story, "send it again")), (false, 1, 1));
    writes(&story, "edit KM482 好的😊");
    story.wait(12);
    assert_eq!((commands(&story), count(&story, "send it again")), (vec![], 2));
}

#[test]
fn alerts_wait_for_the_owner_to_leave_and_the_urgent_one_goes_first() {
    let mut story = started(Eyes::Perfect);
    story.world().client.chats[OWN].input = "写到一半".into();
    escalates(&mut story);
    story.wait(10);
    story.says(SAM, DISTRESS);
    story.wait(10);
    assert_eq!((story.sent_to(OWN), story.world().client.chats[OWN].input.as_str()), (vec![], "写到一半"));
    story.world().client.chats[OWN].input.clear();
    story.world().calls.clear();
    for _ in 0..8 {
        story.world().owner_touches_the_keyboard();
        story.wait(10);
    }
    assert_eq!(story.inputs(), 0);
    story.wait(40);
    let alerts = story.sent_to(OWN);
    assert!(alerts.len() == 2 && alerts[0].contains(DISTRESS) && alerts[1].contains("那本小说"), "{alerts:?}");
}

#[test]
fn read_only_mode_alerts_there_and_nowhere_else() {
    let mut story = started(Eyes::Perfect);
    story.configure("mode = \"auto\"", "mode = \"read-only\"");
    story.says(LIN, "在吗");
    writes(&story, "status");
    story.wait(12);
    assert_eq!((story.recipients(), story.world().client.chats[LIN].unread), (vec![OWN], 1));
}

#[test]
fn a_namesake_gets_no_alert_and_gives_no_command() {
    // Beside the real one, or in its place; with their words unread, in view, far back, or deleted.
    for (hides_the_real, is_read, later_notes, has_spoken) in [
        (false, true, 0, true),
        (true, false, 0, true),
        (true, true, 1, true),
        (true, true, 30, true),
        (true, true, 3, false),
    ] {
        let case = format!("{hides_the_real} {is_read} {later_notes} {has_spoken}");
        let mut story = started(Eyes::Perfect);
        let mut world = story.world();
        let namesake = world.client.add_chat(NAME, None);
        world.client.chats[OWN].hidden = hides_the_real;
        if has_spoken {
            world.receive_text(namesake, "pause").unwrap();
        }
        for number in 1..=later_notes {
            let text = if number == later_notes { "pause".to_owned() } else { format!("第{number}句") };
            world.client.append(namesake, Bubble::new(true, Kind::Text, &text));
        }
        world.client.chats[namesake].unread = u32::from(!is_read);
        drop(world);
        story.says(LIN, DISTRESS);
        story.wait(30);
        assert_eq!((story.sent_to(namesake), commands(&story)), (vec![], vec![]), "{case}");
        assert_eq!(story.alerts().iter().filter(|notice| **notice == "chat-needs-you").count(), 1, "{case}");
        assert_eq!(story.world().client.chats[namesake].unread, u32::from(!is_read), "{case}");

        story.world().client.chats[namesake].name = "冒名的人".into();
        writes(&story, "help");
        story.wait(90);
        assert_eq!((count(&story, DISTRESS), commands(&story)), (1, vec![true]), "{case}");
    }
}

#[test]
fn a_namesake_is_not_taken_for_it_at_the_first_read() {
    let story = with_notes(Eyes::Perfect, NAME, &[]);
    story.world().receive_text(OWN, "你好").unwrap();
    (0..30).for_each(|number| writes(&story, &format!("第{number}句")));
    let mut story = story.start();
    writes(&story, "pause");
    story.says(LIN, DISTRESS);
    story.wait(20);
    assert_eq!((story.sent_to(OWN), is_paused(&story)), (vec![], false));
}

#[test]
fn after_a_deletion_it_is_known_by_an_alert_or_by_the_owners_word() {
    let mut story = started(Eyes::Perfect);
    writes(&story, "status");
    story.wait(12);
    writes(&story, "要删的笔记");
    story.wait(12);
    story.world().client.chats[OWN].bubbles.pop();
    writes(&story, "pause");
    story.wait(12);
    assert_eq!((is_paused(&story), count(&story, "Send again")), (false, 1));

    story.world().client.chats[OWN].bubbles.clear();
    writes(&story, "pause");
    story.wait(12);
    assert_eq!((is_paused(&story), story.alerts(), story.sent_to(OWN).len()), (false, vec!["chat-needs-you"], 2));
    writes(&story, "Understudy");
    story.wait(12);
    writes(&story, "pause");
    story.wait(12);
    assert!(is_paused(&story));
}

#[test]
fn a_crash_at_any_key_leaves_one_alert_and_an_empty_box() {
    for (key, is_after) in [(Key::Paste, false), (Key::Paste, true), (Key::Return, false), (Key::Return, true)] {
        let mut story = started(Eyes::Perfect);
        escalates(&mut story);
        let mut has_passed = false;
        story.once(
            move |world, call| {
                let is_it = world.client.open == Some(OWN) && call == Call::Press(key);
                if is_after { std::mem::replace(&mut has_passed, is_it) } else { is_it }
            },
            |_| panic!("a crash"),
        );
        assert!(catch_unwind(AssertUnwindSafe(|| story.wait(10))).is_err());
        // So many that the alert is out of sight.
        (0..20).for_each(|number| writes(&story, &format!("第{number}条笔记")));
        restart(&mut story, 40);
        story.wait(20);
        assert_eq!(
            (count(&story, "那本小说"), story.world().client.chats[OWN].input.as_str()),
            (1, ""),
            "{key:?} {is_after}"
        );
        assert_eq!(story.store().route_status("wechat").unwrap().waiting, 0);
    }
}

#[test]
fn only_an_alert_that_certainly_did_not_go_is_tried_again() {
    for network in [Network::NeverShows, Network::Offline] {
        let mut story = started(Eyes::Perfect);
        story.world().client.network = network;
        escalates(&mut story);
        story.wait(15);
        story.world().client.network = Network::Working;
        story.wait(60);
        let fault = story.store().route_status("wechat").unwrap().fault;
        assert_eq!((count(&story, "那本小说"), fault.is_some()), (1, network == Network::NeverShows), "{network:?}");
    }
}

#[test]
fn an_alert_that_the_key_did_not_send_is_cleared_and_goes_later() {
    let mut story = started(Eyes::Perfect);
    story.world().client.send_key = Key::ModifiedReturn;
    escalates(&mut story);
    story.wait(15);
    let fault = story.store().route_status("wechat").unwrap().fault.unwrap();
    assert!(fault.contains("--send-test") && story.world().client.chats[OWN].input.is_empty(), "{fault}");
    story.world().client.send_key = Key::Return;
    story.wait(60);
    assert_eq!((count(&story, "那本小说"), story.recipients()), (1, vec![OWN]));
}

#[test]
fn an_alert_that_is_misread_in_the_middle_counts_as_sent_and_keeps_the_place() {
    let mut story = started(Eyes::Perfect);
    story.world().misread = Some(Box::new(|screen| {
        let texts =
            screen.messages.iter_mut().filter(|item| item.text.as_ref().is_some_and(|text| text.starts_with('[')));
        texts.for_each(|item| item.text = item.text.as_ref().map(|text| text.replace("那本", "那4本")));
    }));
    escalates(&mut story);
    story.wait(20);
    assert_eq!((count(&story, "那本小说"), story.store().route_status("wechat").unwrap().fault), (1, None));
    story.world().misread = None;
    writes(&story, "pause");
    story.wait(4);
    assert!(is_paused(&story));
}

#[test]
fn doctor_tests_the_route() {
    let mut story = started(Eyes::Perfect);
    let mut condition = |hidden: bool| {
        story.world().client.chats[OWN].hidden = hidden;
        let checks = story.inquire(Inquiry::Doctor { send_test: false }).checks;
        let found = checks.iter().filter(|check| check.check == "alerts by wechat");
        found.map(|check| check.health.condition).collect::<Vec<_>>()
    };
    assert_eq!([condition(false), condition(true)], [[Condition::Ok], [Condition::Failing]]);
    assert_eq!(story.recipients(), [OWN]);
}

#[test]
fn a_config_that_cannot_work_is_refused() {
    for (from, to, why) in [
        ("[wechat]", "[wechat]\nenabled = false", "alerts.wechat needs [wechat]"),
        ("wechat = \"Sam\"", "wechat = \"File Transfer\"", "cannot also be listed for `sam`"),
    ] {
        let mut story = with_notes(Eyes::Perfect, NAME, &[]);
        story.configure(from, to);
        let error = format!("{:#}", story.settle().unwrap_err());
        assert!(error.contains(why), "{error}");
    }
}
