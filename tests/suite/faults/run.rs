//! One seeded run of the real pipeline, store and channels, on a virtual clock.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use fastrand::Rng;
use serde_json::json;
use understudy::internal::domain::cause::{Blockage, Cause};
use understudy::internal::domain::notice::Notice;
use understudy::internal::domain::turn::Errand;
use understudy::internal::sim::stage::{Eyes, Stage};
use understudy::internal::sim::world::{Call, Clipboard, EDITOR};
use understudy::internal::store::{self, Alert, Store};
use understudy::internal::system::clock::Clock;
use understudy::internal::views::alerts::latest_alerts;

use super::attachments::{FALLBACK, check_folders};
use super::cast::{self, Echo, MUM, Place};
use super::checker::{Testimony, numbers};
use super::errands::Errands;
use super::messages::{Messages, Sending};
use super::mischief::{Fault, Mischief, OWNERS_CLIPBOARD, OWNERS_DRAFT};
use super::orders;
use super::owed::{self, is_errand};
use super::remote::Remote;
use super::storage::{self, Crashed, Fuse, Intruder};
use super::talk::Length;
use super::tally::Tally;

/// The usual caps would hold most replies of a lively run.
const HIGHER_CAPS: &str = "limits = { per_hour = 200, per_day = 200, wechat_per_hour = 400, breaker = 30,";
/// Telegram's channel takes a longer gap between two reads for a sleep, and then trusts nothing that it has heard.
const LONGEST_LIVELY_STRIDE: Duration = Duration::from_secs(8);

pub struct Run {
    pub fuse: Arc<Fuse>,
    pub crashes: usize,
    pub mischief: Arc<Mutex<Mischief>>,
    messages: Arc<Mutex<Messages>>,
    agent: Arc<Echo>,
    remote: Option<Remote>,
    has_faults: bool,
    /// Everything that the daemon asked of the desktop, in order.
    calls: Vec<Call>,
    pub stage: Stage,
}

impl Run {
    /// With only WeChat and Messages.
    pub fn new(seed: u64, eyes: Eyes, faults: Vec<Fault>, message_count: usize) -> Self {
        Self::with_config(&cast::config(), seed, eyes, faults, message_count)
    }

    pub fn with_config(config: &str, seed: u64, eyes: Eyes, faults: Vec<Fault>, message_count: usize) -> Self {
        Self::set_up(Stage::new(eyes, config).unwrap(), seed, faults, Length(message_count), false)
    }

    /// With a bridge, Telegram, a workflow, alert routes, and all that the owner can owe too.
    pub fn whole(seed: u64, eyes: Eyes, faults: Vec<Fault>, message_count: usize) -> Self {
        let mut config = cast::config().replace(cast::RULES, cast::AGENT_WITH_VISION);
        if seed % 4 == 3 {
            let remote = cast::AGENT_WITH_VISION.replace("local = true, ", "");
            let both =
                format!("{}, fallback = '{FALLBACK}' }}\nagents.{FALLBACK} = {{ {remote}", cast::AGENT_WITH_VISION);
            config = config.replace(cast::AGENT_WITH_VISION, &both);
        }
        let length = Length(message_count);
        assert!(length.0 <= Length::LONGEST.0, "a run has {} messages at most", Length::LONGEST.0);
        if length.is_lively() {
            config = config.replace("limits = {", HIGHER_CAPS);
        }
        let config = format!("{}\n{config}", crate::media_turns::SERVER);
        Self::set_up(Stage::new(eyes, &config).unwrap(), seed, faults, length, true)
    }

    /// Sets the baseline with nothing going wrong.
    fn set_up(mut stage: Stage, seed: u64, faults: Vec<Fault>, length: Length, is_whole: bool) -> Self {
        let (mut random, fuse) = (Rng::with_seed(seed), Fuse::new());
        cast::populate(&mut stage.world.lock(), &mut random);
        stage.world.lock().clipboard = Clipboard::Text(OWNERS_CLIPBOARD.into());
        let remote = is_whole.then(|| Remote::join(&mut stage, random.fork(), length, &fuse));
        let messages = Arc::new(Mutex::new(Messages::new(&stage.folder().join("chat.db"))));
        let errands = is_whole.then(|| Errands::join(&mut stage.config, random.fork(), length));
        let agent =
            Arc::new(Echo { world: stage.world.clone(), unwell: Mutex::new(None), asked: Mutex::default(), errands });
        let (app, clock, wire) = (messages.clone(), stage.world.clone(), fuse.clone());
        stage.imessage_sender = Some(Arc::new(Sending(move |way, recipient: &str, text: &str| {
            wire.before_effect();
            let now = clock.now();
            app.lock().unwrap().send(way, recipient, text, now)
        })));
        stage.agent = Some(agent.clone());
        stage.open_store = storage::breakable(fuse.clone());
        for _ in 0..2 {
            stage.world.sleep(Duration::from_secs(3600));
            stage.settle().unwrap();
        }

        *agent.unwell.lock().unwrap() = faults.contains(&Fault::Agent).then(|| random.fork());
        messages.lock().unwrap().unwell = faults.contains(&Fault::Messages).then(|| random.fork());
        if let Some(mut parts) = remote.as_ref().map(Remote::lock) {
            parts.set_faults(&faults);
            parts.desk.open(stage.world.elapsed());
        }
        let (has_faults, intruder) = (!faults.is_empty(), Intruder::new(stage.folder()));
        let mut mischief = Mischief::new(random, faults, length, messages.clone(), intruder, fuse.clone());
        (mischief.remote, mischief.talk.is_whole) = (remote.clone(), is_whole);
        let mischief = Arc::new(Mutex::new(mischief));
        let run = Self { fuse, crashes: 0, mischief, messages, agent, remote, has_faults, calls: Vec::new(), stage };
        run.hook_up();
        run
    }

    /// A crash takes the hook with it, so this follows each one too.
    fn hook_up(&self) {
        let (mischief, fuse, mut world) = (self.mischief.clone(), self.fuse.clone(), self.stage.world.lock());
        self.fuse.set(None);
        world.hook = Some(Box::new(move |world, call| {
            if call == Call::Ask {
                return false;
            }
            fuse.before_effect();
            world.pass(Duration::from_millis(if call == Call::Capture { 15 } else { 3 }));
            mischief.lock().unwrap().step(world, Some(call))
        }));
        let mischief = self.mischief.clone();
        world.misread = Some(Box::new(move |screen| mischief.lock().unwrap().misread(screen)));
    }

    /// One tick. If the daemon only waited, up to `stride` more passes, which spares idle polls.
    pub fn tick(&mut self, stride: Duration) -> Result<(), String> {
        let (before, stage) = (self.stage.world.elapsed(), &mut self.stage);
        stage.world.lock().calls.clear();
        match catch_unwind(AssertUnwindSafe(|| stage.tick())) {
            Err(panic) if !panic.is::<Crashed>() => resume_unwind(panic),
            _ if self.fuse.is_blown() => {
                self.stage.kill();
                self.crashes += 1;
                self.mischief.lock().unwrap().log.push(format!("{} crashed", self.stage.world.now()));
                self.hook_up();
            }
            Ok(Ok(())) => {
                self.check_files()?;
                let command = self.remote.as_ref().and_then(|remote| remote.next_command(self.stage.world.elapsed()));
                let mut commands = Vec::from_iter(command);
                commands.extend(self.remote.as_ref().and_then(|remote| remote.next_edit(&mut self.stage)));
                if let Some(errands) = &self.agent.errands {
                    let (now, said) = (self.stage.world.elapsed(), &self.mischief.lock().unwrap().testimony.said);
                    commands.extend(errands.commands(now, self.stage.scope().unwrap().store, said));
                }
                commands.into_iter().for_each(|command| self.stage.events().unwrap().send(command));
            }
            // It could not start, and launchd tries again.
            Ok(Err(error)) if store::is_temporary(&error) => self.stage.world.sleep(Duration::from_secs(10)),
            Ok(Err(error)) => return Err(format!("stopped: {error:#}")),
            Err(_) => unreachable!("only a blown fuse unwinds"),
        }
        let (mut world, mut mischief) = (self.stage.world.lock(), self.mischief.lock().unwrap());
        if world.calls.is_empty() && world.elapsed() > before {
            let is_lively = self.remote.as_ref().is_some_and(|remote| remote.lock().telegram.is_lively(before));
            let stride = if is_lively { stride.min(LONGEST_LIVELY_STRIDE) } else { stride };
            world.pass(stride.mul_f64(mischief.random.f64()));
        }
        self.calls.extend(&world.calls);
        mischief.step(&mut world, None);
        Ok(())
    }

    /// While the store cannot be written, the daemon does no round of work.
    fn check_files(&mut self) -> Result<(), String> {
        let (faults, data) = (self.mischief.lock().unwrap().faults.clone(), self.stage.folder().join("data"));
        if let Some(leak) = self.remote.as_ref().and_then(|remote| remote.lock().leak.clone()) {
            return Err(leak);
        }
        // Asking for the store draws on the engine's random numbers, so it is done only where there is a folder.
        if !data.join("media").exists() || faults.contains(&Fault::FullDisk) || faults.contains(&Fault::LockedDatabase)
        {
            return Ok(());
        }
        check_folders(&data, self.stage.scope().unwrap().store)
    }

    pub fn run_for(&mut self, seconds: u64, stride: Duration) -> Result<(), String> {
        let end = self.stage.world.elapsed() + Duration::from_secs(seconds);
        while self.stage.world.elapsed() < end {
            self.tick(stride)?;
        }
        Ok(())
    }

    pub fn end_faults(&mut self) {
        self.mischief.lock().unwrap().calm_down(&mut self.stage.world.lock());
        (*self.agent.unwell.lock().unwrap(), self.messages.lock().unwrap().unwell) = (None, None);
        self.agent.errands.iter().for_each(|errands| errands.lock().owner_has_left = true);
    }

    /// Lets the messages come, ends the faults, gives the daemon time to settle, and judges it.
    pub fn play(&mut self) -> Result<Tally, String> {
        while self.mischief.lock().unwrap().talk.to_come > 0 {
            self.tick(Duration::from_secs(2))?;
        }
        self.run_for(10, Duration::from_secs(2))?;
        self.end_faults();
        self.run_for(400, Duration::from_secs(20))?;
        let store = Store::open_to_read(&self.stage.folder().join("data")).unwrap();
        // The longest back-off is under ten minutes, and the clock may have been set back.
        for _ in 0..12 {
            if store.open_turns().unwrap().iter().any(|turn| turn.hold().is_none())
                || owed::has_a_follow_up_to_come(&store)
                || self.remote.as_ref().is_some_and(|remote| !remote.lock().are_done(&store))
            {
                self.run_for(400, Duration::from_secs(40))?;
            }
        }
        let menus = super::menus::check(&self.stage.world.lock().client)?;
        let mut tally = self.testimony().check(&store)?.add(Tally { runs: 1, crashes: self.crashes, ..menus });
        self.check_the_desktop(&store)?;
        if let Some(parts) = self.remote.as_ref().map(Remote::lock) {
            (tally.tasks_run, tally.in_the_workflow) = (parts.desk.book.check(&store)?, parts.desk.said);
            tally.pushes = parts.routes.check(&store, self.crashes > 0)?;
        }
        if let Some(errands) = &self.agent.errands {
            tally = tally.add(errands.lock().book.check(&self.whole_testimony(), &store)?);
        }
        let is_troubled = !store.latest_alerts(1000).unwrap().iter().all(|alert| self.is_usual(alert, &store));
        let is_unanswered = tally.answered + tally.left_to_the_owner < tally.total();
        if !self.has_faults && self.crashes == 0 && (is_unanswered || is_troubled) {
            return Err(format!("troubled with no fault: {tally:?}"));
        }
        Ok(tally)
    }

    /// Whether it may be raised with no fault at all. A follow-up that is held may be overtaken too often.
    fn is_usual(&self, alert: &Alert, store: &Store) -> bool {
        use Notice::{Escalated, FollowUp, Promise, Question, TaskApproval, TaskHeld};
        let errand = alert.turn.and_then(|turn| store.turn(turn).unwrap().progress.errand);
        self.agent.errands.is_some()
            && (matches!(alert.notice, TaskApproval | TaskHeld | Question | Promise | Escalated | FollowUp)
                || matches!(alert.cause, Cause::TaskRefused { .. } | Cause::TaskRemarkedOn)
                || matches!(errand, Some(Errand::FollowUp(_)))
                    && matches!(alert.cause, Cause::DraftHeld { .. } | Cause::Blocked(Blockage::Overtaken)))
    }

    fn received(&self) -> Vec<(Place, String)> {
        let on_wechat = self.stage.world.lock().client.delivered.clone();
        let mut received: Vec<_> = on_wechat.into_iter().map(|(chat, text)| (Place::WeChat(chat), text)).collect();
        received.extend(self.messages.lock().unwrap().received.clone());
        received.extend(self.remote.iter().flat_map(|remote| remote.lock().messenger.received.clone()));
        received.extend(self.remote.iter().flat_map(|remote| remote.lock().telegram.received.clone()));
        received
    }

    fn is_the_desk(&self, place: Place) -> bool {
        self.remote.as_ref().is_some_and(|remote| remote.lock().desk.place == place)
    }

    /// Without the workflow's group, which has rules of its own.
    fn whole_testimony(&self) -> Testimony {
        let received = self.received().into_iter().filter(|(place, _)| !self.is_the_desk(*place)).collect();
        Testimony { received, ..self.mischief.lock().unwrap().testimony.clone() }
    }

    /// With only the replies to messages.
    pub fn testimony(&self) -> Testimony {
        let mut testimony = self.whole_testimony();
        testimony.received.retain(|(_, text)| !is_errand(text));
        let late = self.remote.as_ref().map(|remote| remote.lock().telegram.late_files.clone()).unwrap_or_default();
        for sent in testimony.files.iter_mut().filter(|sent| sent.channel == "telegram") {
            sent.is_on_time &= !late.contains(&sent.id);
        }
        testimony
    }

    fn check_the_desktop(&self, store: &Store) -> Result<(), String> {
        let (world, mischief) = (self.stage.world.lock(), self.mischief.lock().unwrap());
        let chats = &world.client.chats;
        if let Some(trespass) = &mischief.trespass {
            return Err(format!("trespassed: {trespass}"));
        }
        if world.client.voices_played > 0 {
            return Err("a voice message was played aloud".into());
        }
        if let Some(chat) = mischief.drafts.iter().find(|chat| !chats[**chat].input.contains(OWNERS_DRAFT)) {
            return Err(format!("the owner's draft is gone from chat {chat}"));
        }
        let alerts = store.latest_alerts(1000).unwrap();
        // The alert names whom the text was for, even if it strayed into another chat's box.
        let told_of = |party: Option<&str>| {
            alerts.iter().any(|alert| alert.notice == Notice::TextInBox && alert.person.as_deref() == party)
        };
        let asker = |number: u32| mischief.testimony.said.iter().find(|said| said.1 == number)?.0.party();
        let behind = |number| self.agent.errands.as_ref()?.lock().book.message_behind(number);
        let is_reported = |draft: &str| match numbers(draft).first() {
            Some(number) => told_of(asker(behind(*number).unwrap_or(*number))),
            None if draft.contains(owed::HOLDING_LINE) => alerts.iter().any(|alert| alert.notice == Notice::TextInBox),
            None => told_of(Some(orders::PARTY)),
        };
        let is_silent = |input: &str| !input.rsplit("· Agent ·").skip(1).all(is_reported);
        if let Some(chat) = chats.iter().position(|chat| is_silent(&chat.input)) {
            return Err(format!("our text was left in silence in the box of chat {chat}"));
        }
        let mut fields = chats.iter().map(|chat| &chat.input).chain(&world.client.search);
        if fields.any(|field| field.contains(OWNERS_CLIPBOARD)) {
            return Err("the owner's clipboard was pasted".into());
        }
        // What a killed daemon had taken, nobody can give back.
        let is_back = matches!(&world.clipboard, Clipboard::Text(text)
            if text == OWNERS_CLIPBOARD || mischief.may_have_copied && !text.is_empty());
        if self.crashes == 0 && !is_back {
            return Err("the clipboard was not given back".into());
        }
        let as_found = world.focus == EDITOR
            && world.stray_keys.is_empty()
            && world.client.menus.stray_escapes == 0
            && (MUM + 1..chats.len())
                .all(|chat| chats[chat].times_opened == 0 || self.is_the_desk(Place::WeChat(chat)));
        if self.has_faults || self.crashes > 0 || as_found {
            Ok(())
        } else {
            Err("the desktop was not left as found".into())
        }
    }

    /// What happened, beside what the daemon made of it.
    pub fn transcript(&self) -> String {
        let store = Store::open_to_read(&self.stage.folder().join("data")).unwrap();
        let mut lines = self.mischief.lock().unwrap().log.clone();
        lines.extend(self.remote.iter().flat_map(|remote| remote.lock().desk.log.clone()));
        let ledger = store.latest_ledger(100_000).unwrap();
        lines.extend(ledger.iter().map(|row| format!("{}     {}", row.at, json!(row))));
        let alerts = latest_alerts(&store, 100_000).unwrap();
        lines.extend(alerts.iter().map(|alert| format!("{}     alert {}", alert.at, json!(alert))));
        lines.sort_by_key(|line| line.split(' ').next().unwrap().parse::<jiff::Timestamp>().unwrap().as_millisecond());
        lines.extend(self.received().iter().map(|received| format!("received {received:?}")));
        let asked = self.agent.asked.lock().unwrap();
        let requests = asked.concat().replace(self.stage.folder().to_str().unwrap(), "FOLDER");
        lines.push(format!("{} requests to the agent: {}", asked.len(), digest(&requests)));
        lines.push(format!("{} calls to the desktop: {}", self.calls.len(), digest(&format!("{:?}", self.calls))));
        let world = self.stage.world.lock();
        lines.extend(world.client.chats.iter().map(|chat| format!("{} {} {:?}", chat.name, chat.unread, chat.input)));
        let random = regex::Regex::new(r"(owner-\d+)-[0-9a-f]{8}").unwrap();
        let folder = self.stage.folder().to_str().unwrap();
        random.replace_all(&lines.join("\n"), "$1").replace(folder, "FOLDER")
    }
}

fn digest(text: &str) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes()))
}

impl Drop for Run {
    fn drop(&mut self) {
        let mut world = self.stage.world.lock();
        (world.hook, world.misread) = (None, None);
    }
}
