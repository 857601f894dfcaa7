//! Tests on the simulated client. Each story runs twice: with a perfect reader, which needs nothing
//! installed, and through real pixels and the real recogniser.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use understudy::internal::agent::Agent;
use understudy::internal::domain::answer::{Action, Answer, Failure};
use understudy::internal::domain::context::Context;
use understudy::internal::domain::diagnosis::{Findings, Inquiry};
use understudy::internal::domain::history::Author;
use understudy::internal::domain::ids::TurnId;
use understudy::internal::domain::message::Kind;
use understudy::internal::domain::turn::Turn;
use understudy::internal::engine::{Command, Event, Reply};
use understudy::internal::sim::client::Bubble;
use understudy::internal::sim::stage::{Eyes, Stage};
use understudy::internal::sim::world::{Call, World};
use understudy::internal::store::Store;
use understudy::internal::views::status::Status;

macro_rules! stories {
    ($($(#[$doc:meta])* fn $name:ident($eyes:ident) $body:block)+) => {$(
        $(#[$doc])*
        mod $name {
            use super::*;
            use understudy::internal::sim::stage::Eyes;

            fn story($eyes: Eyes) $body

            #[test]
            fn logic() {
                story(Eyes::Perfect);
            }

            #[test]
            #[ignore = "needs the recogniser and a Chinese font"]
            fn pixels() {
                story(Eyes::Pixels);
            }
        }
    )+};
}

pub(crate) use stories;

pub const LIN: usize = 0;
pub const SAM: usize = 1;
/// Not listed. It is the chat that the owner left open.
pub const MUM: usize = 2;

const CONFIG: &str = r#"
mode = "auto"
data_dir = "data"
identity = { owner = "老周", agent = "小凝" }
agents.default = { kind = "rules", rules = [{ action = "skip" }] }

[limits]
settle = "2s"
min_gap = "0s"

[wechat]
notifications = "notifications.db"
"#;

/// The plainest workflow, with no amount and no lookup.
pub const REFUND_CONFIG: &str = include_str!("refund.toml");

/// Unlike one another, so that the variation gate lets each through.
pub const REPLIES: [&str; 6] = [
    "老周这会儿不在线。",
    "收到，辛苦你了。",
    "他今天一直在开会。",
    "听起来挺有意思的。",
    "这件事我不太清楚。",
    "明白，你慢慢说。",
];

type Script = Box<dyn FnMut(&Context, usize) -> Result<Answer, Failure> + Send>;

struct Scripted(Mutex<Script>, Arc<Mutex<Vec<Context>>>);

#[async_trait::async_trait]
impl Agent for Scripted {
    async fn draft(&self, context: &Context) -> Result<Answer, Failure> {
        let mut asked = self.1.lock().unwrap();
        asked.push(context.clone());
        self.0.lock().unwrap()(context, asked.len() - 1)
    }
}

pub fn reply(text: &str) -> Result<Answer, Failure> {
    Ok(Answer::new(Action::Reply, text))
}

/// Where the engine answers, and where that answer comes out as the socket would give it.
pub fn reply_line() -> (Reply, std::sync::mpsc::Receiver<Result<serde_json::Value, String>>) {
    let (sender, answer) = std::sync::mpsc::channel();
    let reply: Reply = Box::new(move |response| {
        let _ = sender.send(response.map(|response| serde_json::json!(response)).map_err(|error| format!("{error:#}")));
    });
    (reply, answer)
}

pub struct Story {
    stage: Stage,
    asked: Arc<Mutex<Vec<Context>>>,
}

impl Deref for Story {
    type Target = Stage;

    fn deref(&self) -> &Stage {
        &self.stage
    }
}

impl DerefMut for Story {
    fn deref_mut(&mut self) -> &mut Stage {
        &mut self.stage
    }
}

impl Story {
    /// Three chats with a little history, two of them listed. The daemon has not run yet.
    pub fn new(eyes: Eyes) -> Self {
        let mut story = Self { stage: Stage::new(eyes, CONFIG).unwrap(), asked: Arc::default() };
        story.person("lin", "林小雨");
        story.person("sam", "Sam");
        story.chat("妈妈", None);
        story.world().client.open_chat(MUM);
        story.script(|_, count| reply(REPLIES[count % REPLIES.len()]));
        story
    }

    /// The same, once the baseline is set.
    pub fn started(eyes: Eyes) -> Self {
        Self::new(eyes).start()
    }

    pub fn start(mut self) -> Self {
        self.world().pass(Duration::from_secs(3600));
        self.go();
        self.world().pass(Duration::from_secs(120));
        self.go();
        self.world().calls.clear();
        self.world().client.chats.iter_mut().for_each(|chat| chat.times_opened = 0);
        self
    }

    /// Adds an unlisted chat to the client.
    pub fn chat(&mut self, name: &str, members: Option<u32>) -> usize {
        let mut world = self.world();
        let chat = world.client.add_chat(name, members);
        world.client.append(
            chat,
            Bubble { sender: members.map(|_| "阿杰".into()), ..Bubble::new(false, Kind::Text, "到家了") },
        );
        world.client.append(chat, Bubble::new(true, Kind::Text, &format!("回头聊{chat}")));
        chat
    }

    pub fn list(&mut self, id: &str, name: &str) {
        self.config +=
            &format!("[[people]]\nid = \"{id}\"\nwechat = \"{name}\"\nprofile = \"朋友\"\nrelationship = \"friend\"\n");
    }

    pub fn person(&mut self, id: &str, name: &str) -> usize {
        self.list(id, name);
        self.chat(name, None)
    }

    pub fn group(&mut self, id: &str, name: &str) -> usize {
        self.config +=
            &format!("[[groups]]\nid = \"{id}\"\nwechat = \"{name}\"\nprofile = \"工作群\"\nmention = \"@小凝\"\n");
        self.chat(name, Some(7))
    }

    /// Changes the config, and restarts the daemon.
    pub fn configure(&mut self, from: &str, to: &str) {
        assert!(self.config.contains(from), "the config has no {from}");
        self.stage.config = self.config.replacen(from, to, 1);
        self.restart();
    }

    pub fn script(&mut self, script: impl FnMut(&Context, usize) -> Result<Answer, Failure> + Send + 'static) {
        self.stage.agent = Some(Arc::new(Scripted(Mutex::new(Box::new(script)), self.asked.clone())));
        self.restart();
    }

    /// The agent gives this answer to everything.
    pub fn suggests(&mut self, answer: serde_json::Value) {
        self.script(move |_, _| Ok(serde_json::from_value(answer.clone()).unwrap()));
    }

    /// A new daemon cannot tell the last one's input from the owner's, so that is let pass.
    fn restart(&mut self) {
        self.kill();
        if self.inputs() > 0 {
            self.world().pass(Duration::from_secs(31));
        }
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.stage.world.lock()
    }

    /// Does `interfere` just before the first call that `when` picks. Its result swallows the call.
    pub fn once(
        &self,
        mut when: impl FnMut(&World, Call) -> bool + Send + 'static,
        interfere: impl FnOnce(&mut World) -> bool + Send + 'static,
    ) {
        let mut interfere = Some(interfere);
        self.world().hook = Some(Box::new(move |world, call| {
            interfere.take_if(|_| when(world, call)).is_some_and(|interfere| interfere(world))
        }));
    }

    /// The client stalls just before the first call that `when` picks.
    pub fn stall(&self, when: impl FnMut(&World, Call) -> bool + Send + 'static, seconds: u64) {
        self.once(when, move |world| {
            world.stalled_until = world.elapsed() + Duration::from_secs(seconds);
            false
        });
    }

    pub fn says(&self, chat: usize, text: &str) {
        self.world().receive_text(chat, text).unwrap();
    }

    pub fn says_in_group(&self, chat: usize, sender: &str, text: &str) {
        self.world()
            .receive(chat, Bubble { sender: Some(sender.into()), ..Bubble::new(false, Kind::Text, text) })
            .unwrap();
    }

    pub fn go(&mut self) {
        self.settle().unwrap();
    }

    pub fn wait(&mut self, seconds: u64) {
        self.run_for(Duration::from_secs(seconds)).unwrap();
        self.go();
    }

    /// Lets time pass with nothing running, as while the Mac sleeps.
    pub fn skip(&mut self, seconds: u64) {
        self.world().pass(Duration::from_secs(seconds));
        self.go();
    }

    pub fn order(&mut self, command: Command) -> anyhow::Result<serde_json::Value> {
        self.ask(|reply| Event::Command(command, reply))
    }

    pub fn inquire(&mut self, inquiry: Inquiry) -> Findings {
        serde_json::from_value(self.ask(|reply| Event::Inquiry(inquiry, reply)).unwrap()).unwrap()
    }

    fn ask(&mut self, event: impl FnOnce(Reply) -> Event) -> anyhow::Result<serde_json::Value> {
        let (reply, answer) = reply_line();
        self.events().unwrap().send(event(reply));
        loop {
            self.tick().unwrap();
            if let Ok(answer) = answer.try_recv() {
                return answer.map_err(anyhow::Error::msg);
            }
        }
    }

    /// Gives a command as it goes over the socket.
    pub fn tell(&mut self, command: serde_json::Value) -> anyhow::Result<serde_json::Value> {
        self.order(serde_json::from_value(command).unwrap())
    }

    /// What the other sides really received, without the signature that each must have.
    pub fn delivered(&self) -> Vec<(usize, String)> {
        let unsigned = |(chat, text): &(usize, String)| {
            let (body, signature) = text.rsplit_once('\n').expect("a reply has no signature");
            assert!(
                signature
                    .strip_prefix("小凝 · Agent · ")
                    .is_some_and(|time| jiff::civil::Time::strptime("%H%M", time).is_ok()),
                "{signature}"
            );
            (*chat, body.to_owned())
        };
        self.world().client.delivered.iter().map(unsigned).collect()
    }

    pub fn sent_to(&self, chat: usize) -> Vec<String> {
        self.delivered().into_iter().filter(|(to, _)| *to == chat).map(|(_, text)| text).collect()
    }

    pub fn recipients(&self) -> Vec<usize> {
        self.delivered().into_iter().map(|(chat, _)| chat).collect()
    }

    pub fn asked(&self) -> Vec<Context> {
        self.asked.lock().unwrap().clone()
    }

    /// The agent's latest request, as JSON.
    pub fn last_request(&self) -> String {
        serde_json::to_string(self.asked().last().unwrap()).unwrap()
    }

    pub fn store(&self) -> Store {
        Store::open_to_read(&self.folder().join("data")).unwrap()
    }

    pub fn turn(&self, id: i64) -> Turn {
        self.store().turn(TurnId(id)).unwrap()
    }

    /// A turn's outcome, else its reason, else what it waits for, else its state.
    pub fn fate(&self, id: i64) -> &'static str {
        let turn = self.turn(id);
        turn.outcome()
            .map(|outcome| outcome.word())
            .or(turn.reason().map(|reason| reason.word()))
            .or(turn.waits_for().map(|wait| wait.word()))
            .unwrap_or(turn.state().word())
    }

    /// What was stored as new from a person, without spaces, which pixels do not keep.
    pub fn heard(&self, party: &str) -> Vec<String> {
        let records = self
            .store()
            .history(party, 1000)
            .unwrap()
            .into_iter()
            .filter(|record| record.author == Author::Them && !record.message.history);
        records.map(|record| record.message.text.split_whitespace().collect()).collect()
    }

    pub fn status(&mut self) -> Status {
        let scope = self.scope().unwrap();
        Status::read(scope.store, scope.config).unwrap()
    }

    /// The first concern about a chat, with its reason.
    pub fn concern(&mut self) -> String {
        self.status()
            .troubled_chats
            .first()
            .map(|chat| format!("{}: {}", chat.problem, chat.detail))
            .unwrap_or_default()
    }

    pub fn alerts(&self) -> Vec<&'static str> {
        self.store().latest_alerts(100).unwrap().iter().map(|alert| alert.notice.word()).collect()
    }

    pub fn inputs(&self) -> usize {
        self.world().calls.iter().filter(|call| call.is_input()).count()
    }

    /// Whether any file in the data folder holds `text`.
    pub fn disk_holds(&self, text: &str) -> bool {
        crate::home::any_file_holds(&self.folder().join("data"), text)
    }
}

impl Drop for Story {
    fn drop(&mut self) {
        if std::thread::panicking() {
            for row in self.store().latest_ledger(40).unwrap_or_default() {
                eprintln!("{} {:?} {} {}", row.at, row.turn, row.step, row.detail);
            }
            eprintln!("{:?}", self.store().channel("wechat").map(|status| status.health));
        }
    }
}
