//! A whole simulated desktop: the client, another application, the clipboard, the owner and the time.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;
use jiff::{SignedDuration, ZonedDateTime};

use super::client::{Bubble, Client};
use super::last_scene::LastScene;
use super::notifications::NotificationCentre;
use super::scene::Scene;
use crate::channel::window::screen::Screen;
use crate::desktop::{Key, Presence, WindowId};
use crate::domain::message::Kind;
use crate::system::clock::Clock;
use crate::system::frame::Frame;
use crate::system::geometry::{Point, Rect};

pub const MAIN: WindowId = 1;
pub const RESULTS: WindowId = 2;
/// A chat in a window of its own, larger than the main one.
pub const DETACHED: WindowId = 3;
pub const MENU: WindowId = 4;
pub const EDITOR: WindowId = 9;

/// What the daemon asks of the desktop.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Call {
    /// The lock, the idle time, the focus or the window list.
    Ask,
    Capture,
    Raise,
    Click,
    RightClick,
    Scroll,
    Press(Key),
    Clipboard,
}

impl Call {
    pub fn is_input(self) -> bool {
        matches!(self, Self::Raise | Self::Click | Self::RightClick | Self::Scroll | Self::Press(_))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Capture {
    Works,
    OnlyInFront,
    Blank(u32),
    /// The frame shows whatever is behind the window.
    Behind,
    Protected,
    Denied,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Clipboard {
    Text(String),
    Picture,
}

/// A click, turn of the wheel or key on its way to the client.
#[derive(Debug, Clone, Copy)]
pub(super) enum Input {
    Click(Point),
    RightClick(Point),
    Scroll(Point, i32),
    Press(Key),
}

/// Runs before each call. Returning true swallows an input or a capture.
pub type Hook = Box<dyn FnMut(&mut World, Call) -> bool + Send>;

pub type Misread = Box<dyn FnMut(&mut Screen) + Send>;

pub struct World {
    pub client: Client,
    pub centre: Option<NotificationCentre>,
    pub focus: WindowId,
    pub origin: Point,
    pub pointer: Point,
    pub clipboard: Clipboard,
    pub locked: bool,
    pub minimised: bool,
    /// Where the window is while another program has the focus.
    pub behind: Presence,
    /// Another program's panel, which floats over everything and takes the clicks that hit it.
    pub banner: Option<Rect>,
    pub clicks_on_banner: u32,
    /// The system names the pop-up of search results as the focused window.
    pub results_take_focus: bool,
    /// Until then the client neither draws nor listens, and what it is sent piles up.
    pub stalled_until: Duration,
    pub clipboard_denied: bool,
    /// Whether the clipboard is marked to stay on this computer. What the client copies is not.
    pub clipboard_marked: bool,
    pub has_detached: bool,
    pub capture: Capture,
    /// How long the pane stays undrawn after a chat is opened.
    pub draw_lag: Duration,
    /// Keys that reached some other window.
    pub stray_keys: Vec<Key>,
    pub calls: Vec<Call>,
    pub hook: Option<Hook>,
    /// Spoils what the reader that needs no pixels reports.
    pub misread: Option<Misread>,
    /// With `Some`, every frame that differs from the last is kept.
    pub frames: Option<Vec<Frame>>,
    pub(super) draws: bool,
    pub(super) kept_clipboard: Option<Clipboard>,
    /// `None` if it did not show the client.
    pub(super) last_captured: Option<Arc<Scene>>,
    pub(super) last_painted: Option<Arc<Scene>>,
    pub(super) last_scene: LastScene,
    pub(super) repainted_at: Duration,
    pub(super) backlog: Vec<Input>,
    pub(super) drawn_at: Duration,
    pub(super) last_input: Option<Duration>,
    pub(super) elapsed: Duration,
    posted: Vec<(usize, i64)>,
}

impl World {
    pub fn new(client: Client, centre: Option<NotificationCentre>, draws: bool) -> Self {
        Self {
            client,
            centre,
            focus: EDITOR,
            origin: Point { x: 120, y: 60 },
            pointer: Point { x: 5, y: 5 },
            clipboard: Clipboard::Picture,
            locked: false,
            minimised: false,
            behind: Presence::Shown,
            banner: None,
            clicks_on_banner: 0,
            results_take_focus: false,
            stalled_until: Duration::ZERO,
            clipboard_denied: false,
            clipboard_marked: false,
            last_painted: None,
            repainted_at: Duration::ZERO,
            backlog: Vec::new(),
            has_detached: false,
            capture: Capture::Works,
            draw_lag: Duration::ZERO,
            stray_keys: Vec::new(),
            calls: Vec::new(),
            hook: None,
            misread: None,
            frames: None,
            draws,
            kept_clipboard: None,
            last_captured: None,
            last_scene: LastScene::default(),
            drawn_at: Duration::ZERO,
            last_input: None,
            elapsed: Duration::ZERO,
            posted: Vec::new(),
        }
    }

    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    pub fn pass(&mut self, time: Duration) {
        self.elapsed += time;
        self.client.set_time(&self.client.now + time);
        std::mem::take(&mut self.backlog).into_iter().for_each(|input| self.deliver(input));
    }

    /// Moves the wall clock alone, as sleep or a correction does.
    pub fn jump(&mut self, by: SignedDuration) {
        self.client.set_time(&self.client.now + by);
    }

    pub fn owner_touches_the_keyboard(&mut self) {
        self.last_input = Some(self.elapsed);
    }

    /// A message comes. It is announced unless the chat is muted or the window is in front.
    pub fn receive(&mut self, chat: usize, bubble: Bubble) -> Result<()> {
        self.client.append(chat, bubble);
        if self.focus == MAIN || self.client.chats[chat].muted {
            return Ok(());
        }
        if let Some(centre) = &mut self.centre {
            self.posted.push((chat, centre.post(Some(&self.client.chats[chat].name), self.client.now.timestamp())?));
        }
        Ok(())
    }

    pub fn receive_text(&mut self, chat: usize, text: &str) -> Result<()> {
        self.receive(chat, Bubble::new(false, Kind::Text, text))
    }

    /// Opening a chat takes its notifications away, which frees their row ids.
    pub fn withdraw_notifications_of_open_chat(&mut self) -> Result<()> {
        let open = self.client.open;
        for (_, row) in self.posted.extract_if(.., |(chat, _)| Some(*chat) == open) {
            self.centre.iter().try_for_each(|centre| centre.withdraw(row))?;
        }
        Ok(())
    }
}

/// A handle on the world, which is also its clock: sleeping makes time pass at once.
#[derive(Clone)]
pub struct Shared(Arc<Mutex<World>>);

impl Shared {
    pub fn new(world: World) -> Self {
        Self(Arc::new(Mutex::new(world)))
    }

    pub fn lock(&self) -> MutexGuard<'_, World> {
        // A hook may panic on purpose, to stand for a crash of the daemon.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clock for Shared {
    fn local(&self) -> ZonedDateTime {
        self.lock().client.now.clone()
    }

    fn elapsed(&self) -> Duration {
        self.lock().elapsed
    }

    fn sleep(&self, duration: Duration) {
        self.lock().pass(duration);
    }
}
