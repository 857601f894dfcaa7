//! What a whole run has beyond WeChat and Messages: a bridge, Telegram, a workflow with its executor, and alert routes.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use fastrand::Rng;
use jiff::civil::Date;
use serde_json::json;
use tokio::sync::mpsc::error::TryRecvError;
use understudy::internal::channel::bridge::{FromBridge, Pipes, ToBridge};
use understudy::internal::config::Config;
use understudy::internal::domain::media::Unopened;
use understudy::internal::domain::message::Kind;
use understudy::internal::domain::notice::Notice;
use understudy::internal::domain::task::run::{Order, Outcome, Status};
use understudy::internal::engine::{Call, Command, Event, Opening, Pushed, Reply, Told, Verdict};
use understudy::internal::outside::if_it_crashes;
use understudy::internal::sim::stage::Stage;
use understudy::internal::sim::world::{Shared, World};
use understudy::internal::store::Store;
use understudy::internal::system::clock::Clock;

use super::attachments::check_candidates;
use super::cast::BRIDGE_CHATS;
use super::desk::Desk;
use super::messenger::{Messenger, Reach};
use super::mischief::Fault;
use super::orders::Execution;
use super::routes::{self, Routes};
use super::storage::Fuse;
use super::talk::Length;
use super::telegram::{BotApi, Wire};
use crate::media_turns::perceive;

const EXECUTOR_TIMEOUT: Duration = Duration::from_secs(45);

pub struct Parts {
    random: Rng,
    faults: Vec<Fault>,
    pub messenger: Messenger,
    pub telegram: BotApi,
    pub desk: Desk,
    pub routes: Routes,
    /// The first picture that went to an agent that may not have it.
    pub leak: Option<String>,
}

#[derive(Clone)]
pub struct Remote(Arc<Mutex<Parts>>);

impl Remote {
    /// Adds itself to the stage and its config.
    pub fn join(stage: &mut Stage, mut random: Rng, length: Length, fuse: &Arc<Fuse>) -> Self {
        let desk = Desk::new(random.fork(), length, &mut stage.world.lock());
        let [ana, sam, ..] = BRIDGE_CHATS;
        stage.config = stage.config.replace("id = \"sam\"", &format!("id = \"sam\"\nbridges.chat = \"{sam}\""));
        stage.config += &format!(
            "[[people]]\nid = \"ana\"\nbridges.chat = \"{ana}\"\nprofile = \"朋友\"\nrelationship = \"friend\"\n\
             [bridges.chat]\ncommand = [\"false\"]\ntimeout = \"3s\"\n{}{}",
            routes::CONFIG,
            desk.config()
        );
        let (messenger, routes) =
            (Messenger::new(random.fork(), stage.folder().to_owned()), Routes::new(random.fork()));
        let telegram = BotApi::join(stage, random.fork());
        let parts = Parts { random, faults: Vec::new(), messenger, telegram, desk, routes, leak: None };
        let remote = Self(Arc::new(Mutex::new(parts)));
        stage.telegram =
            Some(Arc::new(Wire { remote: remote.clone(), clock: stage.world.clone(), fuse: fuse.clone() }));
        let wires = Wires { remote: remote.clone(), clock: stage.world.clone(), fuse: fuse.clone() };
        let to_the_bridge = wires.clone();
        stage.bridge = Some(Arc::new(move || {
            to_the_bridge.remote.lock().messenger.start(to_the_bridge.clock.elapsed());
            Box::new(to_the_bridge.clone())
        }));
        stage.callee = Some(Arc::new(move |call| wires.take(call)));
        remote
    }

    pub fn lock(&self) -> MutexGuard<'_, Parts> {
        self.0.lock().unwrap()
    }

    /// Saves the owner's edit of the workflow, if one is due.
    pub fn next_edit(&self, stage: &mut Stage) -> Option<Event> {
        let (old, new) = self.lock().desk.next_edit(&stage.world.lock())?;
        stage.config = stage.config.replace(&old, &new);
        Some(Event::ConfigSaved(Ok(Config::parse(stage.config.as_bytes(), stage.folder()).unwrap().into())))
    }

    /// The owner's approval of a task, if one is due.
    pub fn next_command(&self, now: Duration) -> Option<Event> {
        let Parts { desk, messenger, .. } = &mut *self.lock();
        let (task, remote) = (desk.next_approval(now, messenger)?, self.clone());
        let reply: Reply = Box::new(move |response| {
            for order in &mut remote.lock().desk.book.orders {
                order.approval_was_taken |= order.task == Some(task) && response.is_ok();
            }
        });
        Some(Event::Command(Command::Task { task, verdict: Verdict::Approve { version: 0 } }, reply))
    }
}

impl Parts {
    pub fn set_faults(&mut self, faults: &[Fault]) {
        [self.faults, self.messenger.faults, self.telegram.faults, self.routes.faults] =
            [(); 4].map(|()| faults.to_vec());
    }

    pub fn step(&mut self, world: &mut World) {
        self.messenger.catch_up(world.elapsed());
        self.desk.step(world, &mut self.messenger);
    }

    pub fn are_done(&self, store: &Store) -> bool {
        self.desk.is_done() && self.messenger.is_done() && self.telegram.is_done() && self.routes.are_done(store)
    }

    fn transcribe(&mut self, opening: &Opening, fuse: &Fuse) -> (Duration, Event) {
        let may_fail = self.faults.contains(&Fault::BadTranscript);
        let roll = if may_fail { self.random.u8(..8) } else { u8::MAX };
        if roll == 2 && self.faults.contains(&Fault::Crash) {
            fuse.set(Some(self.random.i64(0..3)));
        }
        let outcome = if roll < 2 { Err(Unopened::ServerFailed) } else { perceive(opening) };
        let length = Duration::from_millis(self.random.u64(..if roll == 0 { 120_000 } else { 4000 }));
        (length, Event::Opened(opening.message, outcome))
    }

    fn execute(&mut self, call: &Call, order: &Order, day: Date, fuse: &Fuse) -> (Duration, Event) {
        let roll = if self.faults.contains(&Fault::Executor) { self.random.u8(..6) } else { u8::MAX };
        let (length, either) = (Duration::from_millis(self.random.u64(..5000)), self.random.bool());
        let reports = |status| Event::Executed(order.task, Outcome::of(status));
        let (was_done, length, event) = match roll {
            0 => (false, length, reports(Status::Failed)),
            1 => (either, EXECUTOR_TIMEOUT, reports(Status::Manual)),
            2 => (either, length, if_it_crashes(call).unwrap()),
            _ => (true, length, reports(Status::Executed)),
        };
        if roll == 3 && self.faults.contains(&Fault::Crash) {
            fuse.set(Some(0));
        }
        self.desk.count_cancellations(Reach::Acknowledged, &self.messenger, |_| true);
        self.desk.book.execute(
            &order.fields["order"],
            &order.fields["amount"],
            Execution { was_done, succeeded: roll > 2, failed: roll == 0, day },
        );
        (length, event)
    }
}

/// The daemon's side.
#[derive(Clone)]
struct Wires {
    remote: Remote,
    clock: Shared,
    fuse: Arc<Fuse>,
}

impl Wires {
    fn take(&self, call: &Call) -> Option<(Duration, Event)> {
        match call {
            Call::Push { route, alert, tries, push, .. } => {
                self.fuse.before_effect();
                let (mut parts, outline) = (self.remote.lock(), &push.outline);
                let (length, outcome) = parts.routes.push(*route, outline);
                if let Some(task) = outline.task.filter(|_| outline.notice == Notice::TaskApproval && outcome.is_ok()) {
                    parts.desk.ask_the_owner(task, self.clock.elapsed());
                }
                Some((length, Event::Pushed(Pushed { route: *route, alert: *alert, tries: *tries, outcome })))
            }
            Call::Tell { route, push } => {
                self.fuse.before_effect();
                let (length, outcome) = self.remote.lock().routes.tell(*route, &push.outline);
                Some((length, Event::Told(Told { route: *route, id: push.outline.id.clone(), outcome })))
            }
            Call::Execute { order, .. } => {
                self.fuse.before_effect();
                let day = self.clock.local().date();
                Some(self.remote.lock().execute(call, order, day, &self.fuse))
            }
            Call::Open(opening) => {
                self.fuse.before_effect();
                (opening.kind == Kind::Voice).then(|| self.remote.lock().transcribe(opening, &self.fuse))
            }
            Call::Draft { candidates, .. } => {
                let leak = &mut self.remote.lock().leak;
                *leak = leak.take().or(check_candidates(candidates).err());
                None
            }
            Call::Examine { .. } | Call::ReadCalendar(..) | Call::CatchUp(_) | Call::LookUp(_) => None,
        }
    }
}

impl Pipes for Wires {
    fn send(&self, line: &ToBridge) -> bool {
        self.fuse.before_effect();
        self.remote.lock().messenger.take_line(&json!(line), (self.clock.elapsed(), self.clock.now()));
        true
    }

    fn receive(&mut self) -> Result<Option<FromBridge>, TryRecvError> {
        let line = self.remote.lock().messenger.read_line(self.clock.elapsed())?;
        Ok(Some(serde_json::from_value(line).unwrap()))
    }
}
