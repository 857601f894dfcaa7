//! The real shell, with its threads and tasks, around channels and agents that crash or hang.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use understudy::internal::agent::Agent;
use understudy::internal::channel::{
    self, Channel, Finding, Leftover, NotSent, Outgoing, Prepared, Reading, Update, View,
};
use understudy::internal::config::Config;
use understudy::internal::daemon::Daemon;
use understudy::internal::domain::answer::Answer;
use understudy::internal::domain::answer::Failure;
use understudy::internal::domain::context::Context;
use understudy::internal::domain::health::{Check, Health};
use understudy::internal::domain::message::{Kind, Message, Side};
use understudy::internal::domain::send::{Attempt, Evidence, SendStatus};
use understudy::internal::domain::signature::Identity;
use understudy::internal::engine::Event;
use understudy::internal::outside::Wiring;
use understudy::internal::store::Lock;
use understudy::internal::system::clock::{Clock, SystemClock};

use crate::home::{BASE, Home, until};
use crate::story::{REPLIES, reply};

const CONFIG: &str = r#"
agents.default = { kind = "rules", rules = [{ action = "skip" }] }
bridges = { a.command = "first", b.command = "first" }
people = [
    { id = "lin", bridges.a = "lin", profile = "同学", relationship = "friend" },
    { id = "sam", bridges.b = "sam", profile = "同事", relationship = "friend" },
]
"#;

/// Runs at each call of a channel or the agent, as `a read` or `agent draft`. It may panic or block.
type Interference = Box<dyn Fn(&str) + Send + Sync>;

/// The other side of two channels, `a` and `b`.
struct Scene {
    interfere: Interference,
    calls: Mutex<Vec<String>>,
    said: Mutex<Vec<(&'static str, &'static str)>>,
    received: Mutex<Vec<String>>,
    clock: Arc<SystemClock>,
}

#[derive(Clone)]
struct Part(String, Arc<Scene>);

impl Part {
    fn call(&self, what: &str) {
        let call = format!("{} {what}", self.0);
        self.1.calls.lock().unwrap().push(call.clone());
        (self.1.interfere)(&call);
    }
}

impl Wiring for Part {
    fn clock(&self) -> Arc<dyn Clock> {
        self.1.clock.clone()
    }

    fn channel(&self, _: &Config, name: &str) -> anyhow::Result<Box<dyn Channel>> {
        let channel = Self(name.to_owned(), self.1.clone());
        channel.call("open");
        Ok(Box::new(channel))
    }

    fn agent(&self, _: &Arc<Config>, _: &str) -> Option<Arc<dyn Agent>> {
        Some(Arc::new(self.clone()))
    }
}

#[async_trait::async_trait]
impl Agent for Part {
    async fn draft(&self, context: &Context) -> Result<Answer, Failure> {
        self.call("draft");
        reply(REPLIES[context.turn.0 as usize])
    }
}

impl Channel for Part {
    fn name(&self) -> &str {
        &self.0
    }

    fn read(&mut self, view: &View) -> Reading {
        self.call("read");
        let said = self.1.said.lock().unwrap().clone();
        let messages = said.iter().filter(|(channel, _)| *channel == self.0).map(|(_, text)| {
            Message::new(text.to_string(), Side::In, Kind::Text, text.to_string(), jiff::Timestamp::now())
        });
        let update = Update { messages: messages.collect(), ..Update::new(&view.chats[0].address) };
        Reading { updates: vec![update], health: Some(Health::ok()), ..Reading::default() }
    }

    fn prepare(&mut self, _: &View, _: &Outgoing) -> (Prepared, Leftover) {
        self.call("prepare");
        (Prepared::Ready { before: String::new() }, Leftover::None)
    }

    fn submit(&mut self, outgoing: &Outgoing, _: &Attempt) -> Result<Evidence, NotSent> {
        self.call("submit");
        if outgoing.halted.load(Ordering::SeqCst) {
            return Err(NotSent::for_now("it was halted"));
        }
        self.1.received.lock().unwrap().push(self.0.clone());
        self.call("submitted");
        Ok(Evidence::new())
    }

    fn verify(&mut self, _: &Attempt) -> Finding {
        let went = self.1.received.lock().unwrap().contains(&self.0);
        let status = if went { SendStatus::Confirmed } else { SendStatus::Unknown };
        Finding { status, evidence: channel::evidence([("row", went.into())]), look_again: false, box_empty: false }
    }

    fn examine(&mut self, _: Option<&Identity>) -> Vec<Check> {
        Vec::new()
    }
}

impl Scene {
    fn says(&self, channel: &'static str, text: &'static str) {
        self.said.lock().unwrap().push((channel, text));
    }

    fn count(&self, call: &str) -> usize {
        self.calls.lock().unwrap().iter().filter(|made| *made == call).count()
    }

    fn received(&self) -> Vec<String> {
        self.received.lock().unwrap().clone()
    }
}

/// Runs a daemon in this process for as long as `watch` does. The binary's commands reach it as usual.
fn with_daemon(interfere: Interference, watch: impl FnOnce(&Scene, &Home)) {
    let home = Home::new(&format!("{BASE}{CONFIG}"));
    let (calls, said, received, clock) = Default::default();
    let scene = Arc::new(Scene { interfere, calls, said, received, clock });
    let config = Arc::new(Config::load(&home.path("config.toml")).unwrap());
    let lock = Lock::take(&config.data_dir).unwrap();
    let mut daemon = Daemon::start(config, lock, Arc::new(Part("agent".into(), scene.clone()))).unwrap();
    daemon.follow_config(&home.path("config.toml"), Some(home.read("config.toml").into())).unwrap();
    let events = daemon.shell.events();
    let running = std::thread::spawn(move || daemon.engine.run(&mut daemon.shell).and_then(|()| daemon.stop()));
    watch(&scene, &home);
    assert!(events.blocking_send(Event::Stop).is_ok());
    running.join().unwrap().unwrap();
}

fn crashes_at(call: &'static str, times: usize) -> Interference {
    let count = AtomicUsize::new(0);
    Box::new(move |made| assert!(made != call || count.fetch_add(1, Ordering::SeqCst) >= times, "周六有空吗"))
}

/// While `gate` is locked, `call` does not return.
fn hangs_at(call: &'static str, gate: &'static Mutex<()>) -> Interference {
    Box::new(move |made| drop((made == call).then(|| gate.lock())))
}

#[test]
fn a_channel_that_crashes_at_any_step_is_told_of_and_restarted_and_sends_once() {
    std::thread::scope(|scope| {
        for call in ["a open", "a read", "a prepare", "a submitted"] {
            scope.spawn(move || {
                with_daemon(crashes_at(call, 1), |scene, home| {
                    scene.says("a", "周六有空吗");
                    until(call, || home.steps("closed").iter().any(|row| row["outcome"] == "answered"));
                    assert_eq!((scene.received(), home.notices()), (vec!["a".into()], vec!["channel-down".into()]));
                    assert_eq!((scene.count("a open"), scene.count("b open")), (2, 1));
                    let status = home.status();
                    assert!(status["channels"][0]["condition"] == "ok" && !status.to_string().contains("周六"));
                })
            });
        }
    });
}

#[test]
fn a_crash_between_the_attempt_and_the_send_is_never_retried() {
    with_daemon(crashes_at("a submit", 1), |scene, home| {
        scene.says("a", "周六有空吗");
        until("the alert", || home.notices().contains(&"send-unknown".into()));
        assert_eq!((scene.received().len(), scene.count("a submit")), (0, 1));
    });
}

#[test]
fn a_draft_that_crashes_is_a_failure_and_is_asked_for_again() {
    with_daemon(crashes_at("agent draft", 1), |scene, home| {
        scene.says("a", "周六有空吗");
        until("the reply", || scene.received() == ["a"]);
        assert_eq!(home.steps("agent-failed")[0]["why"], "understudy crashed while calling it");
    });
}

#[test]
fn a_channel_that_hangs_holds_up_no_command_no_saved_config_and_no_other_channel() {
    static GATE: Mutex<()> = Mutex::new(());
    let shut = GATE.lock().unwrap();
    with_daemon(hangs_at("a open", &GATE), |scene, home| {
        assert_eq!((home.json(&["pause", "lin"]).0, home.json(&["forget", "sam"]).0), (0, 0));
        home.configure("a.command = \"first\"", "a.command = \"second\"");
        until("the config", || home.steps("config").len() == 1);
        scene.says("b", "Are the slides ready?");
        until("the reply", || scene.received() == ["b"]);
        drop(shut);
        until("the changed channel's restart", || scene.count("a open") == 2);
        assert_eq!(scene.count("b open"), 1);
    });
}

#[test]
fn a_pause_after_the_attempt_is_committed_still_halts_the_send() {
    static GATE: Mutex<()> = Mutex::new(());
    let shut = GATE.lock().unwrap();
    with_daemon(hangs_at("a submit", &GATE), |scene, home| {
        scene.says("a", "周六有空吗");
        until("the attempt", || scene.count("a submit") == 1);
        assert_eq!(home.json(&["pause"]).0, 0);
        drop(shut);
        until("the refusal", || home.steps("read-back").len() == 1);
        assert_eq!((scene.received().len(), &home.steps("read-back")[0]["outcome"]), (0, &"not-sent".into()));
    });
}
