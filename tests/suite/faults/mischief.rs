//! Everything in a run that is not the daemon's doing: messages, the owner, and faults.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use fastrand::Rng;
use jiff::SignedDuration;
use understudy::internal::channel::window::screen::Screen;
use understudy::internal::desktop::{Key, Presence};
use understudy::internal::domain::message::Kind;
use understudy::internal::sim::client::{Bubble, Network};
use understudy::internal::sim::world::{Call, Capture, EDITOR, MAIN, World};
use understudy::internal::system::geometry::Rect;

use super::attachments::{self, Sent};
use super::cast::{GROUP, MUM, Place};
use super::checker::{CHATTER, Testimony};
use super::media;
use super::messages::Messages;
use super::owed::{FIRST_ERRAND, is_errand};
use super::remote::Remote;
use super::storage::{Fuse, Intruder};
use super::talk::{Length, Line, Talk};
use super::telegram::File;

pub const OWNERS_DRAFT: &str = "我自己还没写完的话";
pub const OWNERS_CLIPBOARD: &str = "我刚复制的密码";
/// As in the config.
const IDLE: Duration = Duration::from_secs(4);

/// Declares the enum and the list of all its variants at once, so that no fault is left undrawn.
macro_rules! faults {
    ($($(#[$doc:meta])* $name:ident,)+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Fault { $($(#[$doc])* $name),+ }

        pub const FAULTS: &[Fault] = &[$(Fault::$name),+];
    };
}

faults! {
    /// Late, merged or missing.
    Notification,
    BlankFrame,
    BlankSpell,
    SlowDrawing,
    Misreading,
    SwallowedInput,
    FocusStolen,
    /// A message comes in the middle of whatever the daemon is doing, and reorders the list.
    Reordering,
    OwnerTypes,
    OwnerAnswers,
    Lock,
    Sleep,
    ClockJump,
    BadNetwork,
    Namesake,
    FullDisk,
    LockedDatabase,
    /// One of Apple's.
    UnreadableStore,
    Crash,
    Agent,
    Messages,
    /// However far the wheel is turned, it counts as one notch.
    OneNotch,
    /// The client stops for a few seconds while it is scrolled.
    Stall,
    Pills,
    /// The window is wholly covered, or on another desktop.
    OutOfSight,
    Banner,
    /// More than a page of talk in the group, none of it for the agent.
    Chatter,
    /// The client stops at a paste or a copy, for longer than the daemon waits. From here on, only in a whole run.
    LongStall,
    /// The owner opens a chat in the instant before a paste, and a crash may follow.
    SwitchAtThePaste,
    /// At any time, and just before or after it sends.
    BridgeRestart,
    BridgeOffline,
    BridgeReplay,
    /// Messages and echoes come late, and out of order.
    BridgeLate,
    /// A send fails, or its result is unknown, late, doubled, withheld or lost.
    BridgeResult,
    /// It fails, hangs or crashes, or the daemon dies while it runs.
    Executor,
    RouteFails,
    /// Before or after the alert has arrived.
    RouteTimesOut,
    RouteGone,
    /// Some messages are read with a doubtful character, and so are copied.
    Smudge,
    MenuShuffled,
    /// Into a language with known labels or without, or with entries that only resemble the listed ones.
    MenuTranslated,
    MenuHalfDrawn,
    /// It opens late or never, does not close, or stalls with a click still to come.
    MenuStuck,
    /// Between two looks at it.
    MenuChanges,
    /// It comes late, halts halfway, fails or never comes, and the daemon may crash meanwhile.
    BadTranscript,
    /// One is shown or hidden by the owner's hand, or the client begins to transcribe by itself.
    TranscriptToggled,
    /// Its file comes late, damaged or never.
    BadAttachment,
    TelegramOffline,
    /// A call is refused, throttled or dropped, or its answer is lost or cut short.
    TelegramAnswer,
    /// A long poll hears nothing, as on a dead connection.
    TelegramDeaf,
}

/// Those of a run with only WeChat and Messages.
pub const CHAT_FAULTS: &[Fault] = FAULTS.split_at(LongStall as usize).0;

use Fault::*;

type Later = Box<dyn FnOnce(&mut Mischief, &mut World) + Send>;

pub struct Mischief {
    pub random: Rng,
    pub talk: Talk,
    pub faults: Vec<Fault>,
    /// Without what was received.
    pub testimony: Testimony,
    /// Input that the daemon could have known to hold back.
    pub trespass: Option<String>,
    owner_seen: Option<Duration>,
    last_call: Duration,
    /// The chats whose boxes hold the owner's unfinished words.
    pub drafts: Vec<usize>,
    /// The owner was at the keyboard after a copy of ours had stalled, so that copy can pass for theirs.
    pub may_have_copied: bool,
    pub a_copy_has_stalled: bool,
    pub log: Vec<String>,
    later: Vec<(Duration, Later)>,
    /// The daemon's clock, as this has seen it pass.
    pub now: Duration,
    messages: Arc<Mutex<Messages>>,
    pub remote: Option<Remote>,
    intruder: Intruder,
    fuse: Arc<Fuse>,
}

impl Mischief {
    pub fn new(
        mut random: Rng,
        faults: Vec<Fault>,
        length: Length,
        messages: Arc<Mutex<Messages>>,
        intruder: Intruder,
        fuse: Arc<Fuse>,
    ) -> Self {
        Self {
            talk: Talk::new(random.fork(), length),
            random,
            faults,
            messages,
            remote: None,
            intruder,
            fuse,
            testimony: Testimony::default(),
            trespass: None,
            owner_seen: None,
            last_call: Duration::ZERO,
            drafts: Vec::new(),
            may_have_copied: false,
            a_copy_has_stalled: false,
            log: Vec::new(),
            later: Vec::new(),
            now: Duration::ZERO,
        }
    }

    pub fn strikes(&mut self, fault: Fault, one_in: u32) -> bool {
        self.faults.contains(&fault) && self.random.u32(..one_in) == 0
    }

    fn after(&mut self, seconds: u64, action: impl FnOnce(&mut Self, &mut World) + Send + 'static) {
        self.later.push((self.now + Duration::from_millis(self.random.u64(..seconds * 1000)), Box::new(action)));
    }

    pub fn note(&mut self, world: &World, event: impl std::fmt::Debug) {
        self.log.push(format!("{} {event:?}", world.client.now.timestamp()));
    }

    /// Runs before each `call` of the daemon's, and between its ticks. True swallows the call.
    pub fn step(&mut self, world: &mut World, call: Option<Call>) -> bool {
        self.now = world.elapsed();
        self.watch_for_trespass(world, call);
        while let Some(index) = self.later.iter().position(|(due, _)| *due <= self.now) {
            self.later.remove(index).1(self, world);
        }
        self.messages.lock().unwrap().catch_up(world.client.now.timestamp());
        self.remote.iter().for_each(|remote| remote.lock().step(world));
        if self.talk.to_come > 0 && (self.now >= self.talk.next_at || call.is_some() && self.strikes(Reordering, 80)) {
            self.message_comes(world);
            while self.talk.length.is_lively() && self.talk.to_come > 0 && self.now >= self.talk.next_at {
                self.message_comes(world);
            }
        }
        // Most faults come at a call to the desktop, of which a lively run makes few for its length.
        let is_between_lively_ticks = call.is_none() && self.talk.length.is_lively();
        let one_in = if call.is_some() {
            70
        } else if is_between_lively_ticks {
            20
        } else {
            40
        };
        if !self.faults.is_empty() && self.random.u32(..one_in) == 0 {
            let fault = self.faults[self.random.usize(..self.faults.len())];
            self.begin(fault, world, call);
        }
        if is_between_lively_ticks && self.strikes(Crash, 400) {
            self.begin(Crash, world, call);
        }
        if call == Some(Call::Scroll) && self.strikes(Stall, 12) {
            world.stalled_until = self.now + Duration::from_millis(self.random.u64(..5000));
            self.note(world, Stall);
        }
        let may_crash = self.faults.contains(&Crash) && !self.fuse.is_blown();
        if call.is_some() && world.client.is_transcribing() && may_crash && self.strikes(BadTranscript, 60) {
            self.fuse.set(Some(0));
        }
        if let Some(Call::Press(key)) = call {
            self.at_a_key(key, world);
        }
        call.into_iter().for_each(|call| self.meddle_with_menus(world, call));
        let swallowed = match call {
            Some(Call::Capture) => self.strikes(BlankFrame, 40),
            Some(call) if call.is_input() => self.strikes(SwallowedInput, 25),
            _ => false,
        };
        if swallowed {
            self.note(world, ("swallowed", call));
        }
        swallowed
    }

    /// These moments are too brief to be left to chance.
    fn at_a_key(&mut self, key: Key, world: &mut World) {
        if matches!(key, Key::Paste | Key::Copy) && self.strikes(LongStall, 20) {
            world.stalled_until = self.now + Duration::from_millis(self.random.u64(..30_000));
            self.a_copy_has_stalled |= key == Key::Copy;
            self.note(world, (LongStall, key));
        }
        if key == Key::Paste && self.strikes(SwitchAtThePaste, 10) {
            self.begin(OwnerTypes, world, Some(Call::Press(key)));
            if !self.fuse.is_blown() && self.strikes(Crash, 2) {
                self.fuse.set(Some(self.random.i64(0..8)));
            }
        }
    }

    fn begin_remotely(&mut self, fault: Fault, remote: Remote) {
        let (mut parts, later) = (remote.lock(), remote.clone());
        match fault {
            BridgeRestart => parts.messenger.die(),
            BridgeReplay => parts.messenger.replay(self.now),
            BridgeOffline => {
                parts.messenger.connect(false, self.now);
                self.after(40, move |mischief, _| later.lock().messenger.connect(true, mischief.now));
            }
            TelegramOffline => {
                parts.telegram.is_offline = true;
                self.after(40, move |_, _| later.lock().telegram.is_offline = false);
            }
            _ => parts.routes.one_is_gone = true,
        }
    }

    /// Runs before this step's own faults, so it sees the desktop as the daemon's checks did.
    fn watch_for_trespass(&mut self, world: &World, call: Option<Call>) {
        self.last_call = if call.is_some() { self.now } else { self.last_call };
        let why = match call {
            _ if world.clicks_on_banner > 0 => "after a click on another program's panel",
            Some(Call::Click | Call::RightClick | Call::Scroll | Call::Press(_)) if world.locked => {
                "at a locked screen"
            }
            Some(Call::Click | Call::RightClick | Call::Scroll | Call::Press(_)) if world.focus != MAIN => {
                "into another window"
            }
            Some(Call::Click | Call::RightClick | Call::Scroll | Call::Press(_))
                if self.owner_seen.is_some_and(|seen| self.now < seen + IDLE) =>
            {
                "while the owner typed"
            }
            _ => return,
        };
        self.trespass.get_or_insert(format!("{call:?} {why} at {}", world.client.now.timestamp()));
    }

    fn next_number(&self) -> u32 {
        100 + self.testimony.said.len() as u32
    }

    fn message_comes(&mut self, world: &mut World) {
        let Line { place, number, text, kind } = self.talk.next_line(self.next_number(), self.now);
        let now = (self.now, world.client.now.timestamp());
        self.testimony.media.extend((kind != Kind::Text).then_some((place, number, kind)));
        self.note(world, (place, kind, &text));
        match place {
            Place::WeChat(chat) if kind == Kind::Voice => {
                let bubble = media::voice(number, self.faults.contains(&BadTranscript).then_some(&mut self.random));
                self.bubble_comes(world, chat, bubble);
            }
            Place::WeChat(chat) if kind == Kind::Image => {
                self.bubble_comes(world, chat, Bubble::picture(media::picture(number)));
            }
            Place::IMessage(_) | Place::Bridge(_) | Place::Telegram(_) if kind != Kind::Text => {
                self.file_comes(world, place, number, kind)
            }
            Place::Telegram(user) => self.remote.as_ref().unwrap().lock().telegram.arrive(user, &text, now),
            Place::IMessage(handle) => {
                // No two rows have one date.
                world.pass(Duration::from_micros(1));
                self.messages.lock().unwrap().arrive(handle, &text, world.client.now.timestamp());
            }
            Place::Bridge(chat) => {
                self.remote.as_ref().unwrap().lock().messenger.arrive(chat, None, std::slice::from_ref(&text), now);
            }
            Place::WeChat(GROUP) => {
                let sender = Some(["阿杰", "小美"][number as usize % 2].to_owned());
                self.bubble_comes(
                    world,
                    GROUP,
                    Bubble { sender, ..Bubble::new(false, Kind::Text, &format!("@小凝 {text}")) },
                );
            }
            Place::WeChat(chat) => self.bubble_comes(world, chat, Bubble::new(false, Kind::Text, &text)),
        }
        self.record(place, number);
    }

    fn file_comes(&mut self, world: &mut World, place: Place, number: u32, kind: Kind) {
        let (remote, name) = (self.remote.clone().unwrap(), format!("file-{}", self.testimony.said.len()));
        let roll = if self.faults.contains(&BadAttachment) { self.random.u8(..8) } else { u8::MAX };
        let bytes = if roll == 3 { b"damaged".to_vec() } else { attachments::bytes_of(number, kind) };
        if let Place::Telegram(user) = place {
            let file = File { kind, bytes: (roll > 0).then_some(bytes), failures: if roll < 3 { roll * 2 } else { 0 } };
            let is_on_time = roll == 1 || roll > 2;
            let id = remote.lock().telegram.arrive_with(user, file, (self.now, world.client.now.timestamp()));
            return self.testimony.files.push(Sent { channel: place.channel(), id, number, is_on_time });
        }
        let path = remote.lock().messenger.folder.join(&name);
        match roll {
            0 => {}
            1 | 2 => self.after(30, move |_, _| std::fs::write(path, bytes).unwrap()),
            _ => std::fs::write(path, bytes).unwrap(),
        }
        world.pass(Duration::from_micros(1));
        let (file, at) = ((attachments::mime_of(kind), name.as_str()), world.client.now.timestamp());
        let id = match place {
            Place::Bridge(chat) => remote.lock().messenger.arrive_with(chat, None, file, (self.now, at)).to_string(),
            Place::IMessage(handle) => {
                self.messages.lock().unwrap().arrive_with(handle, "\u{FFFC}", Some(file), at);
                at.as_nanosecond().to_string()
            }
            Place::WeChat(_) | Place::Telegram(_) => unreachable!("it has no files on this computer"),
        };
        self.testimony.files.push(Sent { channel: place.channel(), id, number, is_on_time: roll > 2 });
    }

    fn record(&mut self, place: Place, number: u32) {
        self.testimony.said.push((place, number));
        self.testimony.ledger_length.entry(number).or_insert_with(|| self.intruder.ledger_length());
    }

    fn bubble_comes(&mut self, world: &mut World, chat: usize, bubble: Bubble) {
        if !self.strikes(Notification, 2) {
            return world.receive(chat, bubble).unwrap();
        }
        world.client.append(chat, bubble);
        let (roll, dated) = (self.random.u8(..3), world.client.now.timestamp());
        self.after(90, move |_, world| {
            let title = (roll == 1).then(|| world.client.chats[chat].name.clone());
            if roll > 0 {
                world.centre.as_mut().unwrap().post(title.as_deref(), dated).unwrap();
            }
        });
    }

    fn begin(&mut self, fault: Fault, world: &mut World, call: Option<Call>) {
        let chat = self.random.usize(..=MUM);
        // Nothing can guard the instant between the daemon's last look and its key.
        let holds_our_text = world.client.open.is_some_and(|open| world.client.chats[open].input.contains("· Agent ·"));
        let at_the_key = holds_our_text && call.is_some_and(|call| call != Call::Capture);
        match fault {
            BlankSpell => {
                world.capture =
                    [Capture::Blank(0), Capture::Blank(0xFFFFFF), Capture::Behind, Capture::OnlyInFront][chat % 4];
                self.after(40, |_, world| world.capture = Capture::Works);
            }
            SlowDrawing => {
                world.draw_lag = Duration::from_millis(self.random.u64(..1500));
                self.after(60, |_, world| world.draw_lag = Duration::ZERO);
            }
            FocusStolen => world.focus = EDITOR,
            OwnerTypes if !at_the_key && !world.locked => self.owner_types(world, chat, call),
            OwnerAnswers if !at_the_key => {
                world.client.append(chat, Bubble::new(true, Kind::Text, "这个我自己来说"));
                let received =
                    world.client.delivered.iter().filter(|(to, text)| *to == chat && !is_errand(text)).count();
                self.testimony.owner_wrote.push((Place::WeChat(chat), self.testimony.said.len(), received));
            }
            UnreadableStore => {
                let name = ["chat.db", "notifications.db"][chat % 2];
                self.intruder.hide(name, true);
                self.after(40, move |mischief, _| mischief.intruder.hide(name, false));
            }
            Lock | Sleep => {
                world.locked = true;
                world.jump(SignedDuration::from_mins(if fault == Sleep { self.random.i64(1..200) } else { 0 }));
                self.after(40, |_, world| world.locked = false);
            }
            ClockJump => world.jump(SignedDuration::from_secs(self.random.i64(-300..600))),
            BadNetwork => {
                let delay = Duration::from_millis(self.random.u64(..20_000));
                world.client.network =
                    [Network::Slow(delay), Network::ShowsLate(delay), Network::NeverShows, Network::Offline][chat % 4];
                self.after(40, |_, world| world.client.network = Network::Working);
            }
            Namesake if chat < GROUP && self.next_number() + (self.talk.to_come as u32) < FIRST_ERRAND => {
                self.namesake_writes(world, chat)
            }
            FullDisk | LockedDatabase => {
                if fault == FullDisk {
                    self.intruder.fill_the_disk()
                } else {
                    self.intruder.lock()
                }
                self.after(20, |mischief, _| mischief.intruder.let_go());
            }
            OneNotch => world.client.one_notch = !world.client.one_notch,
            TranscriptToggled if chat == 0 => world.client.transcribes_all = !world.client.transcribes_all,
            TranscriptToggled if media::toggle_a_transcript(&mut world.client, &mut self.random) => {}
            Pills => world.client.look.pills = true,
            OutOfSight => {
                world.behind = [Presence::Covered, Presence::Elsewhere][chat % 2];
                self.after(120, |_, world| world.behind = Presence::Shown);
            }
            Banner if !call.is_some_and(Call::is_input) => {
                world.banner = Some(Rect::sized(self.random.i32(100..700), self.random.i32(60..600), 340, 90));
                self.after(8, |_, world| world.banner = None);
            }
            Chatter if self.testimony.chatter.len() < 40 => self.group_talks(world),
            BridgeRestart | BridgeOffline | BridgeReplay | TelegramOffline | RouteGone => {
                self.begin_remotely(fault, self.remote.clone().unwrap())
            }
            Crash if !self.fuse.is_blown() => self.fuse.set(Some(self.random.i64(..).rem_euclid(60))),
            _ => return,
        }
        self.note(world, (fault, chat, call));
    }

    fn group_talks(&mut self, world: &mut World) {
        for _ in 0..self.random.usize(3..14) {
            let text = format!("{CHATTER}{}", self.testimony.chatter.len());
            let sender = Some(["阿杰", "小美"][self.random.usize(..2)].to_owned());
            world.receive(GROUP, Bubble { sender, ..Bubble::new(false, Kind::Text, &text) }).unwrap();
            self.testimony.chatter.push((text, self.intruder.ledger_length(), self.next_number()));
        }
    }

    fn owner_types(&mut self, world: &mut World, chat: usize, call: Option<Call>) {
        world.owner_touches_the_keyboard();
        self.may_have_copied |= self.a_copy_has_stalled;
        // Input within a moment of the daemon's own cannot be told from it.
        self.owner_seen =
            (call.is_none() && self.now > self.last_call + Duration::from_millis(100)).then_some(self.now);
        world.focus = MAIN;
        world.client.open_chat(chat);
        world.withdraw_notifications_of_open_chat().unwrap();
        if self.random.bool() && !self.drafts.contains(&chat) {
            world.client.chats[chat].input.push_str(OWNERS_DRAFT);
            self.drafts.push(chat);
            if self.talk.length.is_lively() {
                self.after(60, move |mischief, world| mischief.owner_drops_the_draft(world, chat));
            }
        }
        self.after(30, |_, world| world.focus = EDITOR);
    }

    /// Or else every chat would soon be shut to the daemon. One that has been tampered with stays, to be judged.
    fn owner_drops_the_draft(&mut self, world: &mut World, chat: usize) {
        if world.client.chats[chat].input == OWNERS_DRAFT {
            world.client.chats[chat].input.clear();
            self.drafts.retain(|other| *other != chat);
            self.note(world, ("draft dropped", chat));
        }
    }

    /// A stranger takes a friend's name for a while, and writes.
    fn namesake_writes(&mut self, world: &mut World, friend: usize) {
        let (name, number) = (world.client.chats[friend].name.clone(), self.next_number());
        let stranger = world.client.add_chat(&name, None);
        world.receive_text(stranger, &format!("我换号了，第{number}件事呢")).unwrap();
        self.record(Place::WeChat(stranger), number);
        self.after(60, move |_, world| world.client.chats[stranger].name = format!("路人{stranger}"));
    }

    /// Spoils one reading now and then, as recognition does.
    pub fn misread(&mut self, screen: &mut Screen) {
        if self.faults.contains(&Smudge) {
            super::menus::smudge(screen);
        }
        if !self.strikes(Misreading, 15) {
            return;
        }
        let (item, row) =
            (self.random.usize(..screen.messages.len().max(1)), self.random.usize(..screen.chats.len().max(1)));
        match (self.random.u8(..6), screen.messages.get_mut(item), screen.chats.get_mut(row)) {
            (0, ..) => screen.title_confidence = 0.3,
            (1, ..) => screen.title = screen.title.as_ref().map(|title| format!("{title}丨")),
            (2, Some(item), _) => {
                for text in item.text.iter_mut().chain(item.lines.iter_mut().map(|line| &mut line.text)) {
                    *text = text.replacen("站", "钻", 1).replacen("凝", "疑", 1);
                }
            }
            (3, _, Some(row)) => row.preview.push('丶'),
            (4, _, Some(row)) => row.unread_count = None,
            (5, _, Some(row)) => row.name = row.name.as_ref().map(|name| format!("{name}丨")),
            _ => {}
        }
    }

    /// Ends every fault that lasts.
    pub fn calm_down(&mut self, world: &mut World) {
        self.faults.clear();
        world.client.menus.habits = Default::default();
        self.remote.iter().for_each(|remote| remote.lock().set_faults(&[]));
        while let Some((_, action)) = self.later.pop() {
            action(self, world);
        }
        self.messages.lock().unwrap().catch_up(jiff::Timestamp::MAX);
        self.note(world, "calm");
    }
}
