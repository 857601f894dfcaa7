//! `kill -9` at random moments, to the real binary with a real window and a real `chat.db`.
//! `UNDERSTUDY_KILLS=N` says how many.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use understudy::internal::sim::messages_app::MessagesApp;
use understudy::internal::store::Store;

use super::cast::{HANDLES, Place};
use super::checker::Testimony;
use super::tally::Tally;
use crate::display::{Display, delivered};
use crate::home::{Home, lines_of, until};
use crate::imessage::install_osascript;

const CHATS: [&str; 3] = ["林小雨", "Sam", "妈妈"];

/// Each has two messages, whose numbers have three digits. More kills take more homes.
const MOST_KILLS_IN_A_HOME: u64 = 250;

const CONFIG: &str = r#"
mode = "auto"
data_dir = "data"
identity = { owner = "老周", agent = "小凝" }
limits = { settle = "0s", min_gap = "0s", per_hour = 999, per_day = 999, wechat_per_hour = 999, breaker = 999 }
agents.default = { kind = "command", command = ["python3", "echo.py"] }
wechat = { idle = "0s", notifications = "notifications.db" }
imessage = { db = "chat.db", osascript = "osascript", read_back = "2s" }
people = [
    { id = "lin", wechat = "林小雨", profile = "朋友", relationship = "friend" },
    { id = "sam", wechat = "Sam", profile = "朋友", relationship = "friend" },
    { id = "kim", imessage = "kim@example.com", profile = "邻居", relationship = "friend" },
]
"#;

pub const ECHO: &str = r#"
import json, random, re, sys
said = " ".join(message["text"] for message in json.load(sys.stdin)["new_messages"])
words = "".join(random.sample("山水花草风云雨雪春夏秋冬东西南北江河湖海", 8))
print(json.dumps({"action": "reply", "text": f"{words}（{'和'.join(re.findall('[0-9]+', said))}吗？）"}))
"#;

#[test]
#[ignore = "needs Xvfb, openbox, xdotool, xlogo, python3, the recogniser, a Chinese font, and the window example built"]
fn a_killed_daemon_doubles_nothing_and_reports_what_it_left() {
    let kills = super::setting("UNDERSTUDY_KILLS").unwrap_or(crate::size(12, 200));
    let homes = kills.div_ceil(MOST_KILLS_IN_A_HOME);
    let sum = Mutex::new(Tally::default());
    // Much of a life is waiting, so the homes run side by side.
    std::thread::scope(|scope| {
        for home in 0..homes {
            let sum = &sum;
            scope.spawn(move || {
                let tally = kill_again_and_again((kills + home) / homes);
                let sum = &mut *sum.lock().unwrap();
                *sum = sum.add(tally);
            });
        }
    });
    let tally = sum.into_inner().unwrap();
    print!("{kills} kills: {tally}");
    // A few kills may by chance all fall badly.
    let too_few = if kills < 100 { 0 } else { tally.total() / 2 };
    assert!(tally.answered > too_few);
}

fn kill_again_and_again(kills: u64) -> Tally {
    let mut display = Display::start();
    let home = Home::new(CONFIG).with_variable("DISPLAY", &display.name);
    home.write("echo.py", ECHO);
    install_osascript(&home.path(""));
    let messages = MessagesApp::open(&home.path("chat.db")).unwrap();
    messages.add(HANDLES[1], true, "下周见", Timestamp::now() - Duration::from_secs(3600)).unwrap();
    display.open_client(&home, &CHATS);
    home.once();

    let (mut testimony, mut random) = (Testimony::default(), fastrand::Rng::new());
    let mut say = |place: Place| {
        let number = 100 + testimony.said.len() as u32;
        let text = format!("第{number}件事有空聊吗");
        match place {
            Place::WeChat(chat) => display.says(CHATS[chat], &text),
            Place::IMessage(handle) => drop(messages.add(handle, false, &text, Timestamp::now()).unwrap()),
            Place::Bridge(_) | Place::Telegram(_) => unreachable!("this run has no other channel"),
        }
        testimony.said.push((place, number));
    };
    // How long each channel takes on this machine, so that the kills fall all over a turn.
    let mut turns = 0;
    let [on_wechat, on_imessage] = [Place::WeChat(0), Place::IMessage(HANDLES[1])].map(|place| {
        let (_daemon, start) = (home.daemon(), Instant::now());
        say(place);
        turns += 1;
        until("an undisturbed reply", || home.steps("closed").len() == turns);
        start.elapsed()
    });
    for kill in 1..=kills {
        let daemon = home.daemon();
        let (life, notice) = (on_wechat.mul_f64(random.f64() * 1.5), on_imessage.mul_f64(random.f64()));
        say(Place::WeChat(random.usize(..2)));
        std::thread::sleep(life.saturating_sub(notice));
        say(Place::IMessage(HANDLES[1]));
        std::thread::sleep(notice.min(life));
        drop(daemon);
        // Looking for a reply that never went takes longer than a life, and would draw every later kill.
        if kill % 10 == 0 {
            home.once();
        }
    }

    let store = Store::open_to_read(&home.path("data")).unwrap();
    until("the last turns", || home.once() != 1 && store.open_turns().unwrap().is_empty());
    let place = |name: &str| Place::WeChat(CHATS.iter().position(|chat| *chat == name).unwrap());
    testimony.received = delivered(&home).into_iter().map(|(chat, text)| (place(&chat), text)).collect();
    for call in lines_of(&home.path("calls.jsonl")) {
        let handle = HANDLES.iter().find(|handle| call["to"].as_str().unwrap().ends_with(**handle)).unwrap();
        testimony.received.push((Place::IMessage(handle), call["text"].as_str().unwrap().to_owned()));
    }
    Tally { runs: 1, crashes: kills as usize, ..testimony.check(&store).unwrap() }
}
