//! What every back end offers, and the words that it answers in.

use std::time::Duration;

use crate::system::frame::Frame;
use crate::system::geometry::{Point, Rect};

pub type WindowId = u32;

/// The app whose windows a desktop lists and clicks.
#[derive(Debug, Clone)]
pub struct Client {
    pub name: String,
    /// On X11, either part of `WM_CLASS`, in any case.
    pub classes: Vec<String>,
    /// On a Mac.
    pub bundle_id: String,
}

impl Client {
    pub fn is_also(&self, other: &Self) -> bool {
        let is_same = |one: &String, other: &String| !one.is_empty() && one.eq_ignore_ascii_case(other);
        is_same(&self.bundle_id, &other.bundle_id)
            || self.classes.iter().any(|class| other.classes.iter().any(|other| is_same(class, other)))
    }
}

/// One of the client's windows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Window {
    pub id: WindowId,
    pub title: String,
    /// In the units that the pointer moves in, which on a Mac are points and not pixels.
    pub bounds: Rect,
    pub presence: Presence,
    /// The system says that it may not be captured.
    pub protected: bool,
    /// It floats above the main window, as a menu does, and so takes the clicks that hit it.
    pub is_pop_up: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    /// Minimised, hidden or closed: the owner put it away.
    Minimised,
    /// On another desktop, or shrunk into Stage Manager's strip. Raising it brings it back.
    Elsewhere,
    /// Wholly behind other windows, on a system where it then stops painting. A capture may be stale.
    Covered,
    Shown,
}

/// Where keys go.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Focus {
    pub window: Option<WindowId>,
    /// The process, on systems that bring applications forward and not windows.
    pub process: Option<i32>,
}

#[derive(Debug, Clone, Copy)]
pub struct Session {
    pub locked: bool,
    /// Since the last input of any kind, our own included.
    pub idle: Duration,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Key {
    SelectAll,
    Copy,
    Paste,
    Backspace,
    Right,
    Escape,
    Return,
    /// Command-Return on a Mac, Control-Return elsewhere.
    ModifiedReturn,
    /// A small letter, with Command on a Mac and Control elsewhere.
    Shortcut(char),
}

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// With the remedy.
    #[error("{0}")]
    NoPermission(String),
    #[error("{0}")]
    Failed(String),
}

impl Fault {
    pub(super) fn from(doing: &str, error: impl std::fmt::Display) -> Self {
        Self::Failed(format!("cannot {doing}: {error}"))
    }
}

pub type Result<T> = std::result::Result<T, Fault>;

pub trait Desktop: Send {
    fn session(&mut self) -> Result<Session>;
    fn windows(&mut self) -> Result<Vec<Window>>;
    /// The window's own pixels, without raising it.
    fn capture(&mut self, window: &Window) -> Result<Frame>;
    fn focus(&mut self) -> Result<Focus>;
    /// A request, which the system may decline or carry out later.
    fn raise(&mut self, window: &Window) -> Result<()>;
    fn restore_focus(&mut self, focus: Focus) -> Result<()>;
    /// Whether a click at this point would land on the client, and not on a banner or panel above it.
    fn reaches_client(&mut self, at: Point) -> Result<bool>;
    fn pointer(&mut self) -> Result<Point>;
    fn move_pointer(&mut self, to: Point) -> Result<()>;
    fn click(&mut self, at: Point) -> Result<()>;
    fn right_click(&mut self, at: Point) -> Result<()>;
    /// Positive notches show what lies further down. How far they go is the client's choice.
    fn scroll(&mut self, at: Point, notches: i32) -> Result<()>;
    fn press(&mut self, key: Key) -> Result<()>;
    fn clipboard_text(&mut self) -> Result<Option<String>>;
    /// The text is marked to stay on this computer and out of clipboard histories.
    fn set_clipboard_text(&mut self, text: &str) -> Result<()>;
    /// Remembers the clipboard's content, text or not, for `restore_clipboard`.
    fn keep_clipboard(&mut self) -> Result<()>;
    fn restore_clipboard(&mut self) -> Result<()>;
    /// What else only this system can say of itself, for `doctor`: a name, and what was found or the fault.
    fn examine(&mut self) -> Vec<(&'static str, Result<String>)> {
        Vec::new()
    }
    /// The versions of the system and of the client, for a bug report. Nothing in them is personal.
    fn versions(&mut self) -> Vec<(&'static str, String)>;
    /// No capture is expected for a while.
    fn rest(&mut self) {}
}
