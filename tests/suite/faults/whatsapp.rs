//! `kill -9` and dropped connections at random moments, to the real binary with the WhatsApp bridge and the real
//! Baileys. The local server is the judge.

use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use understudy::internal::store::Store;

use super::cast::{BRIDGE_CHATS, Place};
use super::checker::Testimony;
use crate::home::{Home, Running, until};
use crate::whatsapp_server::WhatsApp;

/// Those of `ana`, `sam` and a stranger.
const NUMBERS: [&str; 3] = ["8613800000000", "15550000002", "15550000003"];
const CONFIG: &str = r#"
mode = "auto"
data_dir = "data"
identity = { owner = "老周", agent = "小凝" }
limits = { settle = "0s", min_gap = "0s", per_hour = 999, per_day = 999, breaker = 999 }
agents.default = { kind = "command", command = ["python3", "echo.py"] }
people = [
    { id = "ana", bridges.whatsapp = "+86 138 0000 0000", profile = "朋友", relationship = "friend" },
    { id = "sam", bridges.whatsapp = "+1 555 000 0002", profile = "朋友", relationship = "friend" },
]
"#;

struct Run {
    daemon: Option<Running>,
    server: WhatsApp,
    home: Home,
    store: Store,
    testimony: Testimony,
    random: fastrand::Rng,
    /// How long a reply has lately taken to reach the server.
    turn: Duration,
}

impl Run {
    fn start() -> Self {
        let server = WhatsApp::start();
        let home = server.join(Home::new(CONFIG));
        home.write("echo.py", super::kills::ECHO);
        assert_eq!(home.once(), 0);
        let (daemon, store) = (Some(home.daemon()), Store::open_to_read(&home.path("data")).unwrap());
        let (testimony, random) = (Testimony::default(), fastrand::Rng::new());
        Self { daemon, server, home, store, testimony, random, turn: Duration::ZERO }
    }

    /// By number or by LID. Gives what a reply to it cites.
    fn say(&mut self, who: usize) -> String {
        let (number, digits) = (100 + self.testimony.said.len() as u32, NUMBERS[who]);
        let from = if self.random.bool() { format!("{digits}@s.whatsapp.net") } else { format!("9{digits}@lid") };
        self.server.says(&from, &format!("第{number}件事有空聊吗"));
        self.testimony.said.push((Place::Bridge(BRIDGE_CHATS[who]), number));
        format!("{number}吗")
    }

    fn settle(&self) {
        self.server.until_connected();
        until("the turns under way", || {
            self.server.ask(json!(["unconfirmed"])) == 0
                && std::fs::read_dir(self.home.path("whatsapp/spool")).unwrap().count() == 0
                && self.store.open_turns().unwrap().is_empty()
                && self.home.channel()["condition"] == "ok"
        });
    }

    /// Times an undisturbed reply, so that the faults fall all over a turn.
    fn measure(&mut self) {
        self.settle();
        // The first may wait for the bridge to say that it is connected.
        for who in [0, 1] {
            let (start, cited) = (Instant::now(), self.say(who));
            until("an undisturbed reply", || self.server.received().iter().any(|(_, text)| text.contains(&cited)));
            self.turn = start.elapsed();
        }
    }

    /// Half of them fall near the send. Each is followed by a message that finds the bridge gone or going.
    fn disturb(&mut self, times: usize, fault: impl Fn(&mut Self, usize)) {
        for time in 0..times {
            if time % 5 == 0 {
                self.measure();
            }
            self.settle();
            self.say(time % 2);
            let share = if self.random.bool() { self.random.f64() } else { 0.7 + self.random.f64() * 0.4 };
            std::thread::sleep(self.turn.mul_f64(share));
            let logins = self.server.ask(json!(["logins"]));
            fault(self, time);
            let who = self.random.usize(..NUMBERS.len());
            self.say(who);
            until("the next login", || self.server.ask(json!(["logins"])) != logins);
        }
    }

    fn judge(mut self, what: &str) {
        self.settle();
        for (to, text) in self.server.received() {
            let who = NUMBERS.iter().position(|digits| to == format!("{digits}@s.whatsapp.net")).unwrap();
            self.testimony.received.push((Place::Bridge(BRIDGE_CHATS[who]), text));
        }
        let tally = self.testimony.check(&self.store).unwrap();
        let unknown = self.home.steps("read-back").iter().filter(|row| row["outcome"] != "confirmed").count();
        let (total, answered, alerted) = (tally.total(), tally.answered, tally.alerted);
        println!("{what}: {total} messages, {answered} answered, {alerted} reported; {unknown} sends were cut short");
        // A few faults may by chance all fall badly.
        assert!(answered > crate::size(0, total / 2));
    }
}

#[test]
#[ignore = "needs python3, Node and the bridge's packages"]
fn kills_of_the_daemon_or_the_bridge_double_nothing_and_lose_nothing() {
    let (mut run, kills) = (Run::start(), crate::size(4, 100));
    run.disturb(kills, |run, time| {
        if time % 2 == 0 {
            run.daemon = None;
            run.daemon = Some(run.home.daemon());
        } else {
            let bridge = Pid::from_raw(run.home.read("bridge.pid").trim().parse().unwrap()).unwrap();
            kill_process(bridge, Signal::KILL).unwrap();
        }
    });
    run.judge(&format!("{kills} kills"));
}

#[test]
#[ignore = "needs python3, Node and the bridge's packages"]
fn dropped_connections_double_nothing_and_lose_nothing() {
    let (mut run, drops) = (Run::start(), crate::size(5, 100));
    run.disturb(drops, |run, _| drop(run.server.ask(json!(["drop"]))));
    run.judge(&format!("{drops} dropped connections"));
}
