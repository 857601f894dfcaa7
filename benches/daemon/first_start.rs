//! The first start with hundreds of listed chats, each of which is to be opened for its baseline.

use std::time::{Duration, Instant};

use rusqlite::Connection;
use serde_json::json;

use crate::display::{Display, delivered};
use crate::home::Home;
use crate::measure::question;
use crate::rig::{CONFIG, name};

const CHATS: usize = 300;
/// Between the last messages of two chats, so that the list reaches back over a week.
const MINUTES_APART: usize = 37;
const PATIENCE: Duration = Duration::from_secs(90);

pub fn first_start() {
    let mut config = CONFIG.replace("imessage = {", "# imessage = {");
    config += "wechat = { idle = '0s', notifications = 'notifications.db' }\n";
    for person in 0..CHATS {
        let more = "profile = '朋友'\nrelationship = 'friend'";
        config += &format!("[[people]]\nid = 'p{person}'\nwechat = '{}'\n{more}\n", name(person));
    }
    let mut display = Display::start();
    let home = Home::new(&config).with_variable("DISPLAY", &display.name);
    display.open_client(&home, &[]);
    for (chat, place) in (0..CHATS).map(name).zip((1..=CHATS).rev()) {
        let text = format!("{chat}，下周见");
        display.tell_client(json!({"chat": chat, "text": text, "own": true, "minutes_ago": place * MINUTES_APART}));
    }
    display.owner_wrote("妈妈");
    std::thread::sleep(Duration::from_secs(1));

    let start = Instant::now();
    let _daemon = home.daemon();
    let answer = |person: usize, number: usize, from: Instant| {
        display.says(&name(person), &question(number));
        seconds_until(from, || delivered(&home).iter().any(|(chat, _)| *chat == name(person)))
    };
    // The worst moment: the daemon has just begun to read the list, and the window in front posts no notification.
    seconds_until(start, || display.is_active("wechat")).expect("the daemon never took the window");
    let first = answer(0, 1, start);
    println!("WeChat, first start with {CHATS} chats: the first message is answered {} after the start", said(first));
    if first.is_none() {
        return;
    }
    let store = Connection::open(home.path("data/understudy.db")).unwrap();
    let baselines =
        || store.query_row("SELECT count(anchor) FROM chats", [], |row| row.get::<_, i64>(0)).unwrap() as usize;
    let until_baselines = |count: usize| seconds_until(start, || baselines() >= count);
    // The walk down the list and back is longest towards its end.
    if until_baselines(CHATS * 2 / 3).is_some() {
        println!(
            "  one that comes when two thirds of the baselines are taken: after {}",
            said(answer(1, 2, Instant::now()))
        );
    }
    let all = until_baselines(CHATS);
    println!("  all baselines are taken {} after the start; there are {}", said(all), baselines());
}

/// `None` if it has not come about in time.
fn seconds_until(from: Instant, is_done: impl Fn() -> bool) -> Option<f64> {
    while !is_done() {
        if from.elapsed() > PATIENCE {
            return None;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    Some(from.elapsed().as_secs_f64())
}

fn said(seconds: Option<f64>) -> String {
    seconds.map_or(format!("more than {} s", PATIENCE.as_secs()), |seconds| format!("{seconds:.1} s"))
}
