//! Many chats at once, and agents and channels that never answer. Work is counted in steps of SQLite's machine.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use understudy::internal::channel::{Finding, Leftover, Prepared, Reading, Update, View};
use understudy::internal::config::Config;
use understudy::internal::domain::answer::{Action, Answer};
use understudy::internal::domain::health::Health;
use understudy::internal::domain::job::{Done, Job, Report};
use understudy::internal::domain::message::{Kind, Message, Side};
use understudy::internal::domain::notice::Notice;
use understudy::internal::domain::send::{Evidence, SendStatus};
use understudy::internal::engine::{Call, Drafted, Effect, Engine, Event, Outside, Pushed};
use understudy::internal::sim::stage::{Eyes, Stage};
use understudy::internal::store::Store;
use understudy::internal::system::clock::Clock;

const CONFIG: &str = r#"
mode = "auto"
data_dir = "data"
identity = { owner = "老周", agent = "小凝" }
limits = { settle = "2s", min_gap = "0s", per_hour = 9999, per_day = 9999, breaker = 9999 }
agents.default = { kind = "rules", rules = [{ action = "skip" }] }
agents.hung = { kind = "rules", rules = [{ action = "skip" }] }
alerts.webhook = "http://127.0.0.1:9/never-called"
bridges = { a.command = "none", silent.command = "none" }
"#;

/// All that is outside the engine. The agent `hung` never answers, and the bridge `silent` gives no send a result.
struct Crowd {
    clock: Arc<dyn Clock>,
    events: VecDeque<Event>,
    /// By handle.
    unread: HashMap<String, Vec<Message>>,
    received: Vec<String>,
    pushed: Vec<Notice>,
    unanswered: usize,
}

impl Crowd {
    fn read(&mut self, view: &View) -> Reading {
        let updates = view.chats.iter().filter_map(|chat| {
            Some(Update { messages: self.unread.remove(&chat.address.handle)?, ..Update::new(&chat.address) })
        });
        Reading { updates: updates.collect(), health: Some(Health::ok()), ..Reading::default() }
    }

    fn work(&mut self, job: Job, view: &View) -> Report {
        let done = match job {
            Job::Prepare(sending) => {
                let ready = Prepared::Ready { before: String::new() };
                return Report { done: Done::Prepared(sending, ready, Leftover::None), reading: None };
            }
            Job::Submit(_, attempt) => {
                self.received.push(attempt.address.handle.clone());
                let (status, evidence) = (SendStatus::Confirmed, Evidence::new());
                Done::Looked(attempt, None, Finding { status, evidence, look_again: false, box_empty: false })
            }
            _ => Done::Read,
        };
        Report { done, reading: Some(self.read(view)) }
    }

    fn answer(&mut self, effect: Effect) -> Option<Event> {
        match effect {
            Effect::Job { channel, job: Job::Submit(..), .. } if channel == "silent" => None,
            Effect::Job { channel, job, view } => Some(Event::Report(channel, self.work(job, &view).into())),
            Effect::CloseChannel(_) => None,
            Effect::Call(call) => match *call {
                Call::Draft { turn, revision, candidates } if candidates[0].agent != "hung" => {
                    let text = crate::story::REPLIES[turn.0 as usize % crate::story::REPLIES.len()];
                    let answer = Some(("default".to_owned(), Answer::new(Action::Reply, text)));
                    Some(Event::Drafted(
                        Drafted { turn, revision, failures: Vec::new(), answer, external: false }.into(),
                    ))
                }
                Call::Push { route, alert, tries, push } => {
                    self.pushed.push(push.outline.notice);
                    Some(Event::Pushed(Pushed { route, alert, tries, outcome: Ok(()) }))
                }
                _ => None,
            },
        }
    }
}

impl Outside for Crowd {
    fn start(&mut self, effect: Effect, _: &Arc<Config>) {
        match self.answer(effect) {
            Some(event) => self.events.push_back(event),
            None => self.unanswered += 1,
        }
    }

    fn next_event(&mut self, longest: Duration) -> Option<Event> {
        if self.events.is_empty() {
            self.clock.sleep(longest);
        }
        self.events.pop_front()
    }
}

struct Scene {
    engine: Engine,
    crowd: Crowd,
    steps: Arc<AtomicU64>,
    stage: Stage,
    said: usize,
}

fn person(id: &str, bridge: &str, agent: &str) -> String {
    format!(
        "[[people]]\nid = '{id}'\nbridges.{bridge} = '{id}'\nagent = '{agent}'\nprofile = '朋友'\nrelationship = 'friend'\n"
    )
}

impl Scene {
    fn new(listed: &str) -> Self {
        let stage = Stage::new(Eyes::Perfect, &format!("{CONFIG}{listed}")).unwrap();
        let config = Config::parse(stage.config.as_bytes(), stage.folder()).unwrap();
        let (mut store, steps) = (Store::open(&config.data_dir).unwrap(), Arc::new(AtomicU64::new(0)));
        let counter = steps.clone();
        store.connection().execute_batch("PRAGMA synchronous = OFF").unwrap();
        store
            .connection()
            .progress_handler(1, Some(move || counter.fetch_add(1, Ordering::Relaxed) == u64::MAX))
            .unwrap();
        let clock = stage.wiring().clock();
        let engine = Engine::new(config.into(), store, clock.clone(), fastrand::Rng::with_seed(1)).unwrap();
        let (events, unread, received, pushed, unanswered) = Default::default();
        Self { engine, crowd: Crowd { clock, events, unread, received, pushed, unanswered }, steps, stage, said: 0 }
    }

    fn says(&mut self, handle: &str, sender: Option<String>, text: &str) {
        self.said += 1;
        let message = Message::new(self.said.to_string(), Side::In, Kind::Text, text.into(), self.crowd.clock.now());
        self.crowd.unread.entry(handle.into()).or_default().push(Message { sender, ..message });
    }

    /// Within five seconds of the virtual clock, which stands still while there is work.
    fn until(&mut self, done: impl Fn(&Crowd) -> bool) {
        let deadline = self.crowd.clock.elapsed() + Duration::from_secs(5);
        while !done(&self.crowd) {
            assert!(self.crowd.clock.elapsed() < deadline, "only {} replies went", self.crowd.received.len());
            self.engine.tick(&mut self.crowd).unwrap();
        }
    }

    fn steps_per_reply(&mut self, replies: usize) -> u64 {
        self.steps.store(0, Ordering::Relaxed);
        self.until(|crowd| crowd.received.len() == replies);
        self.steps.load(Ordering::Relaxed) / replies as u64
    }
}

#[test]
fn a_reply_costs_no_more_when_ten_times_as_many_people_write_at_once() {
    let [few, many] = [30, 300].map(|count| {
        let ids: Vec<String> = (0..count).map(|number| format!("p{number}")).collect();
        let mut scene = Scene::new(&ids.iter().map(|id| person(id, "a", "default")).collect::<String>());
        ids.iter().for_each(|id| scene.says(id, None, "周六有空吗"));
        let steps = scene.steps_per_reply(count);
        assert_eq!(scene.crowd.received, ids, "each has one reply, in the order in which they wrote");
        steps
    });
    assert!(many < few * 5 / 4, "{few} steps a reply for few, and {many} for many");
}

#[test]
fn a_reply_costs_no_more_when_six_times_as_many_members_of_a_group_ask_at_once() {
    let [few, many] = [25, 150].map(|count| {
        let mut scene = Scene::new("[[groups]]\nid = 'g'\nbridges.a = 'g'\nprofile = '工作群'\nmention = '@小凝'\n");
        // As much talk as the gates and a search look back on, so that they read as much for few as for many.
        (0..2000).for_each(|_| scene.says("g", Some("m0".into()), "空吗"));
        scene.until(|crowd| crowd.unread.is_empty() && crowd.events.is_empty());
        while scene.engine.scope().store.is_index_behind().unwrap() {
            scene.engine.tick(&mut scene.crowd).unwrap();
        }
        (0..count).for_each(|member| scene.says("g", Some(format!("m{member}")), "@小凝 空吗"));
        scene.steps_per_reply(count)
    });
    assert!(many < few * 21 / 20, "{few} steps a reply for few, and {many} for many");
}

#[test]
fn an_agent_that_hangs_holds_up_no_chat_of_another_agent() {
    let ids: Vec<String> = (0..12).map(|number| format!("p{number}")).collect();
    let listed: String = ids.iter().map(|id| person(id, "a", "hung")).chain([person("lin", "a", "default")]).collect();
    let mut scene = Scene::new(&listed);
    ids.iter().for_each(|id| scene.says(id, None, "周六有空吗"));
    scene.until(|crowd| crowd.unanswered == 8);
    scene.says("lin", None, "周六有空吗");
    scene.until(|crowd| crowd.received == ["lin"]);
    assert_eq!(scene.crowd.unanswered, 8, "the hung agent is given no more");
}

#[test]
fn saving_the_config_while_a_bridge_withholds_a_result_delays_no_urgent_alert() {
    let mut scene = Scene::new(&(person("sam", "silent", "default") + &person("lin", "a", "default")));
    scene.says("sam", None, "周六有空吗");
    scene.until(|crowd| crowd.unanswered == 1);
    let saved = scene.stage.config.replace("silent.command = \"none\"", "silent.command = \"other\"");
    let saved = Config::parse(saved.as_bytes(), scene.stage.folder()).unwrap();
    scene.crowd.events.push_back(Event::ConfigSaved(Ok(saved.into())));
    scene.says("lin", None, "我不想活了");
    scene.until(|crowd| crowd.pushed == [Notice::Urgent]);
}
