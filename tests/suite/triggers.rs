//! Triggers, scans, and what counts as new.

use std::sync::Arc;
use std::time::Duration;

use jiff::SignedDuration;
use understudy::internal::channel::wechat::{NAME, Settings, WeChat};
use understudy::internal::channel::{Channel, Listed, View};
use understudy::internal::desktop::Key;
use understudy::internal::domain::health::Condition;
use understudy::internal::domain::ids::TurnId;
use understudy::internal::domain::message::{Address, Kind};
use understudy::internal::engine::{Command, Event};
use understudy::internal::sim::client::Bubble;
use understudy::internal::sim::desktop::PerfectReader;
use understudy::internal::sim::stage::Eyes;
use understudy::internal::sim::world::{Call, Capture, EDITOR, MAIN, Shared};
use understudy::internal::system::geometry::Point;

use crate::story::{LIN, MUM, REPLIES, SAM, Story, stories};

stories! {
    fn a_trigger_ends_in_one_signed_reply_and_every_step_is_recorded(eyes) {
        let mut story = Story::started(eyes);
        story.says(LIN, "周六有空吗");
        story.go();
        assert_eq!(story.world().client.delivered, [(LIN, format!("{}\n小凝 · Agent · 2232", REPLIES[0]))]);
        let ledger = story.store().ledger_of(TurnId(1)).unwrap();
        let steps: Vec<String> = ledger.iter().map(|row| format!("{} {}", row.step, row.actor)).collect();
        let expected = "queued machine, received machine, classified machine, loaded machine, reading unavailable, drafted manual, gated machine, \
            attempt machine, read-back machine, sent machine, written-back machine, closed machine";
        assert_eq!(steps.join(", "), expected);
        let signals = &ledger.iter().find(|row| row.step == "read-back").unwrap().detail["signals"];
        assert_eq!([&signals["bubble"], &signals["box_empty"], &signals["row_updated"], &signals["time_label"]], [true, true, true, false]);
        story.kill();
        story.skip(120);
        assert_eq!(story.recipients(), [LIN]);
        assert!(!story.status().unfinished);
    }

    fn a_notification_dated_hours_ago_is_a_trigger(eyes) {
        let mut story = Story::started(eyes);
        let mut world = story.world();
        world.client.append(LIN, Bubble::new(false, Kind::Text, "周六有空吗"));
        let long_ago = world.client.now.timestamp() - SignedDuration::from_hours(9);
        world.centre.as_mut().unwrap().post(None, long_ago).unwrap();
        drop(world);
        story.go();
        assert_eq!(story.recipients(), [LIN]);
    }

    fn a_reused_row_id_is_a_trigger(eyes) {
        let mut story = Story::started(eyes);
        for (chat, text) in [(LIN, "周六有空吗"), (SAM, "Are the slides ready?")] {
            story.says(chat, text);
            let row: i64 = story.world().centre.as_ref().unwrap().connection.query_row("SELECT max(rec_id) FROM record", [], |row| row.get(0)).unwrap();
            assert_eq!(row, 1);
            story.go();
        }
        assert_eq!(story.recipients(), [LIN, SAM]);
    }

    fn a_message_that_came_while_the_window_was_in_front_is_found(eyes) {
        let mut story = Story::started(eyes);
        story.world().focus = MAIN;
        story.world().owner_touches_the_keyboard();
        story.wait(1);
        story.says(LIN, "周六有空吗");
        story.world().focus = EDITOR;
        story.wait(20);
        assert_eq!(story.inputs(), 0, "the owner has not been idle for long enough");
        story.wait(15);
        assert_eq!(story.recipients(), [LIN]);
    }

    fn an_unreadable_store_is_reported_and_the_screen_is_scanned(eyes) {
        let mut story = Story::started(eyes);
        story.world().centre.take().unwrap().connection.execute_batch("DROP TABLE record").unwrap();
        story.says(LIN, "周六有空吗");
        story.wait(5);
        assert_eq!(story.recipients(), [LIN]);
        let status = story.status();
        assert!(status.unfinished && status.channels[0].health.detail.contains("notifications.db"));
    }

    /// Pitfalls: blank, black, wallpaper-only and flickering frames.
    fn a_frame_that_does_not_show_wechat_is_never_no_messages(eyes) {
        let mut story = Story::started(eyes);
        story.says(LIN, "周六有空吗");
        for capture in [Capture::Blank(0), Capture::Blank(0xFAFAFA), Capture::Behind] {
            story.world().capture = capture;
            story.skip(70);
            assert_eq!(story.status().channels[0].health.condition, Condition::CannotSee, "{capture:?}");
        }
        assert!(story.world().calls.iter().all(|call| !matches!(call, Call::Click | Call::Press(_))));
        assert_eq!(story.alerts(), ["channel-down", "knock-unread"]);
        let mut captures = 0;
        story.world().capture = Capture::Works;
        story.world().hook = Some(Box::new(move |_, call| {
            captures += u32::from(call == Call::Capture);
            call == Call::Capture && captures % 7 == 0
        }));
        story.skip(70);
        story.wait(30);
        story.world().hook = None;
        story.skip(70);
        assert_eq!(story.recipients(), [LIN]);
    }

    fn a_stranger_who_took_a_friends_name_gets_nothing_and_is_not_stored(eyes) {
        let mut story = Story::started(eyes);
        story.world().client.chats[LIN].hidden = true;
        let stranger = story.world().client.add_chat("林小雨", None);
        story.says(stranger, "到家了");
        story.says(stranger, "把地址发我");
        story.wait(10);
        assert_eq!(story.recipients(), [0; 0]);
        assert!(story.concern().starts_with("unconfirmed") && story.status().unfinished && !story.disk_holds("把地址发我"));

        story.order(Command::Reanchor { person: "lin".into() }).unwrap();
        story.go();
        story.says(stranger, "周六有空吗");
        story.go();
        assert_eq!((story.recipients(), story.heard("lin")), (vec![stranger], vec!["周六有空吗".to_owned()]));
    }

    /// Pitfall: old messages that come back as new after a re-render, a scroll or a recall.
    fn only_what_follows_the_anchor_is_new(eyes) {
        let mut story = Story::started(eyes);
        story.configure("mode = \"auto\"", "mode = \"read-only\"");
        story.world().client.open_chat(LIN);
        for text in ["在吗", "在吗", "11", "今天能到吗", "已发送给你了", "10:30", "在吗"] {
            story.says(LIN, text);
            story.go();
        }
        story.world().client.recall(LIN, 4);
        story.world().client.look.dark = true;
        story.world().client.pane_scroll = 150;
        story.kill();
        story.skip(86_400);
        story.says(LIN, "在吗");
        story.go();
        assert_eq!(story.heard("lin"), ["在吗", "在吗", "今天能到吗", "已发送给你了", "10:30", "在吗", "在吗"]);
    }

    fn a_message_that_lands_just_above_our_reply_is_answered_too(eyes) {
        let mut story = Story::started(eyes);
        story.once(|_, call| call == Call::Press(Key::Return), |world| world.receive_text(LIN, "几点出发").is_err());
        story.says(LIN, "周六有空吗");
        story.go();
        assert_eq!(story.heard("lin"), ["周六有空吗", "几点出发"]);
        assert_eq!((story.recipients(), story.fate(1), story.fate(2)), (vec![LIN, LIN], "answered", "answered"));
    }

    fn a_chat_seen_for_the_first_time_gives_only_what_is_clearly_new(eyes) {
        let story = Story::new(eyes);
        story.says(LIN, "上周的事");
        story.says(LIN, "不用回了");
        let mut story = story.start();
        assert_eq!(story.world().client.chats[LIN].unread, 2);
        story.says(LIN, "周六有空吗");
        story.go();
        assert_eq!((story.heard("lin"), story.recipients()), (vec!["周六有空吗".to_owned()], vec![LIN]));
        assert!(story.asked()[0].history.iter().any(|entry| entry.text == "上周的事"));
    }
}

#[test]
fn with_no_trigger_and_no_scan_due_the_desktop_is_not_touched() {
    let mut story = Story::started(Eyes::Perfect);
    story.wait(50);
    assert_eq!(story.world().calls, []);
}

/// No trigger, no badge and the same preview: at most the row's time shows it.
#[test]
fn a_message_that_leaves_its_row_as_it_was_is_found() {
    const LONG: &str = "上次在车站附近说起的那件事后来怎么样了，你还记得吗";
    // In English, a row from before today has no minute.
    for (case, english, mode, set_back, sleep) in [
        ("after midnight, quoting our reply", false, "auto", 0, 10_000),
        ("after midnight, with only the day", true, "read-only", 0, 10_000),
        ("in a minute that comes twice", false, "read-only", 200, 0),
    ] {
        let mut story = Story::new(Eyes::Perfect);
        story.world().client.look.english = english;
        story.configure("mode = \"auto\"", &format!("mode = \"{mode}\""));
        let mut story = story.start();
        story.world().client.open_chat(LIN);
        story.says(LIN, LONG);
        story.wait(130);
        story.world().jump(SignedDuration::from_secs(-set_back));
        story.wait(70);

        let mut world = story.world();
        let last = world.client.delivered.last().map_or(LONG, |(_, reply)| reply).to_owned();
        world.client.append(LIN, Bubble::new(false, Kind::Text, &format!("{last}，对吧")));
        world.client.open_chat(SAM);
        drop(world);
        story.skip(sleep);
        story.wait(200);
        assert_eq!(story.heard("lin").len(), 2, "{case}");
    }
}

#[test]
fn the_first_start_with_fifty_unread_chats_only_sets_a_baseline() {
    let mut story = Story::new(Eyes::Perfect);
    for number in 0..50 {
        let chat = story.person(&format!("p{number}"), &format!("同学{number}号"));
        story.says(chat, "周六有空吗");
    }
    let mut story = story.start();
    story.wait(200);
    assert_eq!((story.recipients(), story.asked().len()), (vec![], 0));
    assert_eq!(story.world().client.chats.iter().map(|chat| chat.unread).sum::<u32>(), 50);
}

#[test]
fn an_unlisted_chat_is_never_opened_or_stored() {
    let mut story = Story::started(Eyes::Perfect);
    let stranger = story.chat("房产中介", None);
    story.says(stranger, "看房吗");
    story.says(MUM, "吃饭了吗");
    story.says(LIN, "周六有空吗");
    story.wait(70);
    assert_eq!((story.recipients(), story.world().client.chats[stranger].unread), (vec![LIN], 1));
    assert!(["房产中介", "看房吗", "妈妈", "吃饭了吗"].iter().all(|text| !story.disk_holds(text)));
}

#[test]
fn a_change_in_the_data_folder_is_a_trigger() {
    let mut story = Story::new(Eyes::Perfect);
    let folder = story.folder().join("files/account/db_storage/message");
    std::fs::create_dir_all(&folder).unwrap();
    story.configure("[wechat]", "[wechat]\ndata_folder = \"files\"");
    story.world().client.chats[LIN].muted = true;
    let mut story = story.start();
    story.says(LIN, "周六有空吗");
    story.wait(10);
    assert_eq!(story.recipients(), [0; 0]);
    std::fs::write(folder.join("message_0.db-wal"), "").unwrap();
    story.wait(1);
    assert_eq!(story.recipients(), [LIN]);
}

#[test]
fn with_no_notification_store_the_list_is_the_trigger() {
    let mut story = Story::new(Eyes::Perfect);
    story.configure("notifications = \"notifications.db\"", "");
    let mut story = story.start();
    story.says(LIN, "周六有空吗");
    story.wait(3);
    assert!(story.recipients() == [LIN] && !story.status().unfinished);
}

#[test]
fn each_reason_for_not_seeing_is_told_apart_and_loses_nothing() {
    type Change = fn(&mut understudy::internal::sim::world::World, bool);
    let cases: [(Condition, Change); 5] = [
        (Condition::Locked, |world, on| world.locked = on),
        (Condition::Minimised, |world, on| world.minimised = on),
        (Condition::LoggedOut, |world, on| world.client.logged_in = !on),
        (Condition::Protected, |world, on| world.capture = if on { Capture::Protected } else { Capture::Works }),
        (Condition::NoPermission, |world, on| world.capture = if on { Capture::Denied } else { Capture::Works }),
    ];
    for (condition, change) in cases {
        let mut story = Story::started(Eyes::Perfect);
        change(&mut story.world(), true);
        story.says(LIN, "周六有空吗");
        story.wait(300);
        assert_eq!((story.status().channels[0].health.condition, story.inputs()), (condition, 0));
        let notice = if condition == Condition::LoggedOut { "logged-out" } else { "channel-down" };
        assert_eq!(story.alerts(), [notice, "knock-unread"]);
        change(&mut story.world(), false);
        story.wait(70);
        assert_eq!(story.recipients(), [LIN], "{condition}");
    }
}

#[test]
fn a_window_that_shows_only_in_front_is_raised_to_be_read() {
    let mut story = Story::started(Eyes::Perfect);
    story.world().capture = Capture::OnlyInFront;
    story.says(LIN, "周六有空吗");
    story.wait(10);
    assert_eq!((story.recipients(), story.world().focus), (vec![LIN], EDITOR));
}

#[test]
fn a_half_drawn_pane_is_waited_for() {
    let story = Story::new(Eyes::Perfect);
    story.world().draw_lag = Duration::from_millis(250);
    let mut story = story.start();
    story.says(LIN, "周六有空吗");
    story.go();
    assert_eq!(
        (story.heard("lin"), story.recipients(), story.alerts()),
        (vec!["周六有空吗".to_owned()], vec![LIN], vec![])
    );
}

#[test]
fn a_message_that_is_drawn_after_its_notification_does_not_wait_for_the_scan() {
    let mut story = Story::started(Eyes::Perfect);
    story.world().client.open_chat(LIN);
    story.skip(70);
    let mut world = story.world();
    world.stalled_until = world.elapsed() + Duration::from_millis(400);
    drop(world);
    story.says(LIN, "周六有空吗");
    story.wait(10);
    assert_eq!(story.recipients(), [LIN]);
}

#[test]
fn a_long_wait_for_the_owner_is_reported() {
    let mut story = Story::started(Eyes::Perfect);
    story.says(LIN, "周六有空吗");
    for _ in 0..40 {
        story.world().owner_touches_the_keyboard();
        story.wait(20);
    }
    assert_eq!((story.inputs(), story.alerts()), (0, vec!["channel-down"]));
    story.wait(20);
    assert!(story.recipients() == [LIN] && !story.status().unfinished);
}

/// The channel with no engine, and what an engine would store for it.
struct Alone {
    channel: WeChat,
    view: View,
    world: Shared,
}

impl Alone {
    fn new(story: &Story) -> Self {
        let world = story.world.clone();
        let settings = Settings { notifications: Some(story.folder().join("notifications.db")), ..Settings::default() };
        let reader = Box::new(PerfectReader(world.clone()));
        let channel = WeChat::new(settings, Box::new(world.clone()), reader, Arc::new(world.clone()));
        let listed = |name: &str| Listed {
            address: Address { channel: NAME.into(), handle: name.into(), group: false },
            may_mark_read: true,
            may_transcribe: true,
            has_tasks: false,
            left_for_owner: None,
            cursor: None,
            anchor: None,
        };
        Self { channel, view: View { chats: vec![listed("林小雨"), listed("Sam")], ..View::default() }, world }
    }

    /// Reads once a second. Gives the chats that each reading named as behind.
    fn read_for(&mut self, seconds: usize) -> Vec<Vec<String>> {
        let mut named = Vec::new();
        for _ in 0..seconds {
            self.world.lock().pass(Duration::from_secs(1));
            let reading = self.channel.read(&self.view);
            for update in reading.updates {
                let chat = self.view.chats.iter_mut().find(|chat| chat.address == update.address).unwrap();
                chat.cursor = update.cursor.or(chat.cursor.take());
                chat.anchor = update.anchor.or(chat.anchor.take());
            }
            named.push(reading.behind.into_iter().map(|address| address.handle).collect());
        }
        named
    }

    fn catches_up(&mut self) -> bool {
        self.read_for(200).last().unwrap().is_empty()
    }
}

#[test]
fn every_reading_names_the_chats_that_may_hold_unread_messages() {
    let story = Story::new(Eyes::Perfect);
    story.world().pass(Duration::from_secs(3600));
    let mut alone = Alone::new(&story);
    assert_eq!(alone.read_for(1), [["林小雨", "Sam"]], "never read");
    assert!(alone.catches_up());

    story.world().owner_touches_the_keyboard();
    story.says(LIN, "取消");
    assert_eq!(alone.read_for(20), [["林小雨"]; 20], "waiting for the owner");
    assert!(alone.catches_up());

    story.world().client.menu = Some(Point { x: 400, y: 262 });
    story.says(LIN, "周六有空吗，一起去西湖边上走走");
    assert!(alone.read_for(30).iter().all(|named| named.iter().any(|name| name == "林小雨")), "being retried");
    story.world().client.menu = None;
    assert!(alone.catches_up());

    story.world().client.search = Some("the owner's query".into());
    story.says(SAM, "Never mind");
    assert_eq!(alone.read_for(20), [["林小雨", "Sam"]; 20], "scans fail");
    story.world().client.search = None;
    assert!(alone.catches_up());
}

/// Other tests in this process do open sockets, so a whole reply is traced in a process of its own.
#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs strace"]
fn the_core_opens_no_network_socket() {
    const STORY: &str = "triggers::a_trigger_ends_in_one_signed_reply_and_every_step_is_recorded::logic";
    let output = std::process::Command::new("strace")
        .args(["-f", "-e", "trace=socket,openat"])
        .arg(std::env::current_exe().unwrap())
        .args(["--exact", STORY])
        .output()
        .expect("strace is not installed");
    let (result, trace) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(
        result.contains("1 passed") && trace.contains("understudy.db"),
        "the story was not traced: {result}{trace}"
    );
    let opened: Vec<&str> =
        trace.lines().filter(|call| call.contains("socket(") && !call.contains("AF_UNIX")).collect();
    assert!(opened.is_empty(), "{opened:?}");
}

#[test]
fn a_message_that_comes_as_its_chat_is_first_opened_is_not_taken_for_history_in_silence() {
    let mut story = Story::new(Eyes::Perfect);
    story.world().pass(Duration::from_secs(3610));
    story.once(|world, _| world.client.open == Some(LIN), |world| world.receive_text(LIN, "周六有空吗").is_err());
    story.go();
    assert!(story.concern().starts_with("unconfirmed") && story.recipients().is_empty());
}

/// As in the daemon, the channel has said that its database is watched. No write is reported after that.
fn at_rest() -> Story {
    let mut story = Story::started(Eyes::Perfect);
    story.events().unwrap().send(Event::Activity(NAME.to_owned()));
    story.run_for(Duration::from_secs(20)).unwrap();
    story
}

#[test]
fn at_rest_a_notification_that_nothing_reports_is_answered_before_the_sweep() {
    let mut story = at_rest();
    story.says(LIN, "周六有空吗");
    story.run_for(Duration::from_secs(8)).unwrap();
    assert_eq!(story.recipients(), [LIN]);
}

#[test]
fn at_rest_a_timed_pause_ends() {
    let mut story = at_rest();
    let until = story.world().client.now.timestamp() + SignedDuration::from_secs(20);
    story.order(Command::PauseUntil { person: None, until }).unwrap();
    for (seconds, is_paused) in [(15, true), (12, false)] {
        story.run_for(Duration::from_secs(seconds)).unwrap();
        assert_eq!(story.store().has_pause(None).unwrap(), is_paused);
    }
}

#[test]
fn at_rest_the_desktop_is_asked_less_often_unless_the_owner_is_at_it() {
    let questions = |owner_is_there: bool| {
        let mut story = at_rest();
        let (note, calls) = std::sync::mpsc::channel();
        story.once(move |_, call| note.send(call).is_err(), |_| false);
        for _ in 0..6 {
            if owner_is_there {
                story.world().owner_touches_the_keyboard();
            }
            story.run_for(Duration::from_secs(4)).unwrap();
        }
        calls.try_iter().filter(|call| *call == Call::Ask).count()
    };
    let (away, there) = (questions(false), questions(true));
    assert!(away > 0 && there * 2 > away * 3, "{away} against {there}");
}
