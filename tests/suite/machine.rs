//! What the machine does to the daemon: a data folder that goes, a restore, a wrong clock, a broken config.

use std::fs;
use std::time::Duration;

use jiff::SignedDuration;
use serde_json::json;
use understudy::internal::domain::ids::TaskId;
use understudy::internal::domain::task::TaskState;
use understudy::internal::sim::stage::Eyes;

use crate::bridge::{bridged, outbox, says};
use crate::home::{BASE, COMMAND_AGENT, Home, until};
use crate::server::{http, serve};
use crate::story::{LIN, REFUND_CONFIG, Story};

const DATABASE: &str = "data/understudy.db";

pub fn back_up(home: &Home) {
    assert_eq!(home.json(&["backup", home.path("copy.db").to_str().unwrap()]).0, 0);
}

pub fn restore(home: &Home) {
    for suffix in ["", "-wal", "-shm"] {
        let _ = fs::remove_file(home.path(&format!("{DATABASE}{suffix}")));
    }
    fs::copy(home.path("copy.db"), home.path(DATABASE)).unwrap();
}

#[test]
#[ignore = "needs python3"]
fn a_daemon_whose_files_go_says_so_and_stops_and_only_the_next_one_answers() {
    let removals: [fn(&Home) -> std::io::Result<()>; 3] = [
        |home| fs::rename(home.path("data"), home.path("away")),
        |home| fs::remove_dir_all(home.path("data")),
        |home| fs::remove_file(home.path("data/lock")),
    ];
    for remove in removals {
        let server = serve(vec![http("200 OK", ""); 2]);
        let home = bridged(&format!("{COMMAND_AGENT}alerts.webhook = '{}'", server.url));
        let mut first = home.daemon();
        until("a reading", || home.channel()["condition"] == "ok");
        remove(&home).unwrap();
        let _second = home.daemon();
        assert_eq!(first.0.wait().unwrap().code(), Some(1));
        until("a reading", || home.channel()["condition"] == "ok");
        home.json(&["resume"]);
        says(&home, 1, "周六有空吗");
        until("the reply", || home.steps("closed").len() == 1);
        assert!(std::os::unix::net::UnixStream::connect(home.path("data/control.sock")).is_ok());
        let requests = server.requests.lock().unwrap();
        let failing = requests.iter().filter(|(_, body)| body["notice"] == "storage-failing");
        let told: Vec<_> = failing.map(|(_, body)| body["topic"].clone()).collect();
        assert_eq!((outbox(&home).len(), told), (1, vec![json!("data-folder-gone")]));
    }
}

#[test]
fn a_reply_that_is_pasted_when_the_folder_goes_is_not_sent() {
    use understudy::internal::desktop::Key;
    use understudy::internal::sim::world::Call;

    let mut story = Story::started(Eyes::Perfect);
    let folder = story.folder().to_owned();
    story.once(
        |_, call| call == Call::Press(Key::Paste),
        move |_| fs::rename(folder.join("data"), folder.join("away")).is_err(),
    );
    story.says(LIN, "周六有空吗");
    assert!(story.settle().unwrap_err().to_string().contains("deleted, moved or replaced"));
    assert!(story.recipients().is_empty());
}

#[test]
#[ignore = "needs python3"]
fn while_the_store_cannot_be_written_status_says_why_and_a_pause_holds() {
    let home = bridged(COMMAND_AGENT);
    let _daemon = home.daemon();
    until("a reading", || home.channel()["condition"] == "ok");
    let other = home.database();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    says(&home, 1, "周六有空吗");
    until("the fault", || home.status()["storage"] == "locked");
    assert_eq!((home.json(&["status"]).0, home.json(&["pause"]).0), (3, 0));
    drop(other);
    until("the turn", || home.status()["turns"][0]["waiting"] == "paused");
    assert!(outbox(&home).is_empty() && home.status()["storage"].is_null());
}

#[test]
#[ignore = "needs python3"]
fn a_restored_copy_answers_nothing_again_however_it_was_made() {
    fn copy(home: &Home, from: &str, to: &str) {
        fs::copy(home.path(from), home.path(to)).unwrap();
    }
    let by_hand = |home: &Home| copy(home, DATABASE, "copy.db");
    type Step = fn(&Home);
    let ways: [(Step, Step); 3] = [
        (back_up, restore),
        (by_hand, |home| copy(home, "copy.db", DATABASE)),
        (by_hand, |home| {
            fs::remove_dir_all(home.path("data")).unwrap();
            fs::create_dir(home.path("data")).unwrap();
            restore(home);
        }),
    ];
    for (make, put_back) in ways {
        let home = bridged(COMMAND_AGENT);
        home.once();
        home.json(&["pause"]);
        says(&home, 1, "周六有空吗");
        home.once();
        home.json(&["resume"]);
        make(&home);
        home.once();
        says(&home, 2, "几点出发？");
        assert_eq!((home.once(), outbox(&home).len()), (0, 2));
        put_back(&home);
        // The bridge offers it all again, with no times.
        fs::remove_file(home.path("acked.jsonl")).unwrap();
        assert_eq!((home.once(), outbox(&home).len()), (3, 2));
        let status = home.status();
        assert_eq!([&status["turns"][0]["reason"], &status["turns"][1]["reason"]], ["stale", "stale"]);
        assert_eq!(status["alerts"][0]["notice"], "restored");

        says(&home, 3, "在哪里见？");
        home.once();
        assert_eq!(outbox(&home).len(), 3);
        home.json(&["resolve", "1", "--retry"]);
        home.once();
        assert_eq!(outbox(&home).len(), 4);
    }
}

#[test]
fn the_tasks_of_a_restored_copy_wait_for_the_owner() {
    let mut story = Story::new(Eyes::Perfect);
    let group = story.chat("售后群", Some(7));
    (story.config, story.agent) = (REFUND_CONFIG.to_owned(), None);
    let mut story = story.start();
    let say = |story: &mut Story, text: &str| {
        story.says_in_group(group, "阿杰", text);
        story.skip(120);
    };
    say(&mut story, "@退款助手 pa 订单 T-1001 退款，原因：客户取消");
    say(&mut story, "确认退款");
    say(&mut story, "@退款助手 pa 订单 T-1002 退款，原因：客户取消");
    story.kill();
    // As it was just before the first one ran.
    let (database, copy) = (story.folder().join(DATABASE), story.folder().join("copy.db"));
    fs::copy(&database, &copy).unwrap();
    let before = "UPDATE tasks SET state = 'confirmed', progress = json_set(progress, '$.runs', 0) WHERE id = 1";
    rusqlite::Connection::open(&copy).unwrap().execute(before, []).unwrap();
    fs::rename(copy, database).unwrap();
    let sent = story.recipients().len();
    story.skip(120);
    assert_eq!(story.recipients().len(), sent);
    story.world().pass(Duration::from_secs(120));
    say(&mut story, "确认退款 #2");
    let [first, second] = [1, 2].map(|id| story.store().task(TaskId(id)).unwrap());
    assert_eq!((first.state, first.progress.runs), (TaskState::NeedManual, 0));
    assert!(second.awaits_approval(), "{second:?}");
}

const FAR: SignedDuration = SignedDuration::from_hours(400 * 24);

#[test]
fn a_clock_that_is_far_ahead_erases_nothing_and_each_jump_is_told() {
    for restarts in [true, false] {
        let mut story = Story::new(Eyes::Perfect);
        story.config += "[memory]\nkeep = \"30d\"\n";
        let mut story = story.start();
        story.says(LIN, "我搬到苏州啦");
        story.go();
        for jump in [FAR, -FAR] {
            if restarts {
                story.kill();
            }
            story.world().jump(jump);
            story.skip(7200);
        }
        let jumps = story.alerts().into_iter().filter(|notice| *notice == "clock-jumped").count();
        assert_eq!((story.heard("lin"), story.recipients(), jumps), (vec!["我搬到苏州啦".to_owned()], vec![LIN], 2));
    }
}

#[test]
fn a_clock_that_stays_ahead_is_believed_after_a_week() {
    let mut story = Story::new(Eyes::Perfect);
    story.config += "[memory]\nkeep = \"30d\"\n";
    let mut story = story.start();
    story.says(LIN, "我搬到苏州啦");
    story.go();
    story.world().jump(FAR);
    story.go();
    story.skip(6 * 86_400);
    assert!(story.disk_holds("苏州"));
    story.skip(2 * 86_400);
    assert!(!story.disk_holds("苏州"));
}

#[test]
fn a_takeover_under_a_clock_that_was_ahead_ends_in_its_usual_time() {
    let mut story = Story::started(Eyes::Perfect);
    story.world().jump(FAR);
    story.go();
    let scope = story.scope().unwrap();
    let mut chat = scope.store.chats().unwrap().remove(0);
    chat.takeover_until = Some(scope.now() + SignedDuration::from_mins(15));
    scope.store.save_chat(&chat).unwrap();
    story.world().jump(-FAR);
    story.go();
    story.skip(20 * 60);
    story.says(LIN, "周六有空吗");
    story.wait(10);
    assert_eq!(story.recipients(), [LIN]);
}

#[test]
#[ignore = "needs python3"]
fn a_daemon_that_waits_for_its_config_takes_a_pause() {
    let home = bridged(COMMAND_AGENT);
    home.once();
    home.configure("\"auto\"", "“auto”");
    let _daemon = home.daemon();
    assert_eq!(home.json(&["pause", "lin"]), (0, vec![json!({"person": "lin", "paused": true})]));
    says(&home, 1, "周六有空吗");
    home.configure("“auto”", "\"auto\"");
    until("the turn", || home.json(&["status"]).1.first().is_some_and(|s| s["turns"][0]["waiting"] == "paused"));
    assert!(outbox(&home).is_empty());
    home.json(&["resume", "lin"]);
    until("the reply", || outbox(&home).len() == 1);
}

#[test]
fn a_misspelt_data_dir_does_not_make_a_waiting_daemon_use_the_default_folder() {
    let home = Home::new(&BASE.replace("data_dir", "data-dir"));
    let home_folder = home.path("home");
    let home = home.with_variable("HOME", &home_folder);
    let log = fs::File::create(home.path("log")).unwrap();
    let _daemon = crate::home::Running(home.command(&["run"]).stderr(log).spawn().unwrap());
    until("the wait", || home.read("log").contains("The daemon waits"));
    assert!(home.complaint(&["pause"]).contains("unknown key `data-dir`") && !home_folder.exists());
}

#[test]
#[ignore = "needs python3"]
fn a_data_folder_that_vanished_while_the_daemon_was_stopped_pauses_it_and_is_said_aloud_once() {
    let home = bridged(COMMAND_AGENT);
    home.once();
    assert!(home.notices().is_empty());
    fs::rename(home.path("data"), home.path("moved")).unwrap();
    assert!(String::from_utf8(home.run(&["back"]).stderr).unwrap().contains("is gone"));
    assert_eq!((home.once(), home.once(), home.notices()), (0, 0, vec!["database-replaced".into()]));
    assert_eq!(home.status()["paused"], true);
    home.json(&["resume"]);
    assert_eq!((home.once(), home.status()["paused"].clone()), (0, false.into()));
}
