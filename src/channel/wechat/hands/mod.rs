//! Sharing the desktop with its owner: when we may act, and giving back what we took.

mod field;
mod sight;
mod survey;

use std::sync::Arc;
use std::time::Duration;

use crate::channel::window::screen::{Look, Screen, SearchResult, State};
use crate::desktop::{Desktop, Fault, Focus, Key, Presence, Window, WindowId};
use crate::domain::health::{Condition, Health};
use crate::domain::notice::ChatProblem;
use crate::system::clock::Clock;
use crate::system::geometry::Point;
pub use sight::{MOST_NOTCHES, Sight, Trigger};
pub use survey::Belongings;

const MAIN_TITLES: [&str; 3] = ["微信", "WeChat", "Weixin"];
/// Between two looks while waiting for the client to draw.
pub const GLANCE: Duration = Duration::from_millis(20);
/// How long the client gets to draw the result of an action.
pub const DRAWING: Duration = Duration::from_millis(700);
/// How long a client that has stopped drawing is waited for, so that no clicks or keys pile up in it.
pub const STALL: Duration = Duration::from_secs(6);
/// How long a window that was just raised gets to show.
const FIRST_FRAME: Duration = Duration::from_millis(700);
/// How long a window that had stopped painting gets to catch up, since nothing shows when it has.
const REPAINT: Duration = Duration::from_millis(300);
const COMING_FORWARD: Duration = Duration::from_secs(3);
/// How late the system may stamp our own input.
const INPUT_LAG: Duration = Duration::from_millis(80);

/// Why a sequence of actions ended early.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    #[error("the owner is using the desktop")]
    OwnerBusy,
    #[error("{0}")]
    Disturbed(&'static str),
    #[error(transparent)]
    Down(#[from] Health),
    #[error("{1}")]
    Doubt(ChatProblem, String),
    /// One chat could not be read this time. It becomes that concern only if it lasts.
    #[error("{1}")]
    Unread(ChatProblem, &'static str),
}

impl Stop {
    pub fn unmoving() -> Self {
        Self::Unread(ChatProblem::Gap, "its messages do not move when they are scrolled")
    }

    pub fn covered() -> Self {
        Self::Unread(ChatProblem::Gap, "a menu or drawer lies over its messages; close it")
    }
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        let condition =
            if matches!(fault, Fault::NoPermission(_)) { Condition::NoPermission } else { Condition::CannotSee };
        Health::new(condition, fault.to_string()).into()
    }
}

pub type Result<T> = std::result::Result<T, Stop>;

/// What we took, to give back.
struct Visit {
    window: WindowId,
    focus: Focus,
    pointer: Point,
    /// The title of the chat that was open.
    home: Option<String>,
    /// What we last put on the clipboard or had copied there.
    clipboard: Option<String>,
    /// The client's windows that were up when we came. Any other is a pop-up.
    known: Vec<WindowId>,
    /// Our own search is on, so its results may have the focus.
    searching: bool,
}

pub struct Hands {
    desktop: Box<dyn Desktop>,
    reader: Box<dyn Look>,
    pub clock: Arc<dyn Clock>,
    idle: Duration,
    last_own_input: Option<Duration>,
    /// When the owner will have been away for `idle`.
    free_at: Duration,
    visit: Option<Visit>,
    main_window: Option<WindowId>,
    /// We have left the list away from its top, perhaps in a visit that was cut short.
    pub list_scrolled: bool,
    /// The last reading since our last action, and from when to when the window has shown it.
    seen: Option<(Screen, Duration, Duration)>,
}

impl Hands {
    pub fn new(desktop: Box<dyn Desktop>, reader: Box<dyn Look>, clock: Arc<dyn Clock>, idle: Duration) -> Self {
        Self {
            desktop,
            reader,
            clock,
            idle,
            last_own_input: None,
            free_at: Duration::ZERO,
            visit: None,
            main_window: None,
            list_scrolled: false,
            seen: None,
        }
    }

    /// Changes how long the owner must have been away, and gives what it was.
    pub fn set_idle(&mut self, idle: Duration) -> Duration {
        self.free_at = Duration::ZERO;
        std::mem::replace(&mut self.idle, idle)
    }

    pub fn rest(&mut self) {
        self.desktop.rest();
    }

    pub fn is_visiting(&self) -> bool {
        self.visit.is_some()
    }

    pub fn home(&self) -> Option<String> {
        self.visit.as_ref()?.home.clone()
    }

    /// Fails while the screen is locked or the owner has not been away for long enough.
    pub fn check_free(&mut self) -> Result<()> {
        let session = self.desktop.session()?;
        if session.locked {
            return Err(Health::new(
                Condition::Locked,
                "the screen is locked, and WeChat can be read only while it is not",
            )
            .into());
        }
        // The idle counter restarts at our own input too, so only later input is the owner's.
        let now = self.clock.elapsed();
        if self.last_own_input.is_none_or(|own| session.idle + INPUT_LAG < now.saturating_sub(own)) {
            let quiet = if self.visit.is_some() { self.idle.max(session.idle + GLANCE) } else { self.idle };
            self.free_at = now + quiet.saturating_sub(session.idle);
            self.last_own_input = self.last_own_input.filter(|_| self.visit.is_some());
        }
        if now < self.free_at { Err(Stop::OwnerBusy) } else { Ok(()) }
    }

    /// Whether WeChat's main window has the focus, and so posts no notifications.
    pub fn is_in_front(&mut self) -> bool {
        self.main_window.is_some() && self.desktop.focus().is_ok_and(|focus| focus.window == self.main_window)
    }

    fn check_undisturbed(&mut self, may_be_in_pop_up: bool) -> Result<()> {
        self.check_free()?;
        if self.has_the_focus(may_be_in_pop_up)? {
            Ok(())
        } else {
            Err(Stop::Disturbed("another window took the focus"))
        }
    }

    fn has_the_focus(&mut self, may_be_in_pop_up: bool) -> Result<bool> {
        let (Some(visit), Some(focused)) = (&self.visit, self.desktop.focus()?.window) else { return Ok(false) };
        Ok(focused == visit.window || may_be_in_pop_up && self.pop_ups()?.iter().any(|window| window.id == focused))
    }

    /// The client's windows that have come up during our visit: search results, menus and tooltips.
    pub fn pop_ups(&mut self) -> Result<Vec<Window>> {
        let Some(visit) = &self.visit else { return Ok(Vec::new()) };
        let is_new = |window: &Window| window.presence == Presence::Shown && !visit.known.contains(&window.id);
        Ok(self.desktop.windows()?.into_iter().filter(is_new).collect())
    }

    /// While results are expected, keys may go to their pop-up. At no other time may they.
    pub fn expect_results(&mut self, searching: bool) {
        self.visit.iter_mut().for_each(|visit| visit.searching = searching);
    }

    fn own_input<T>(&mut self, action: impl FnOnce(&mut dyn Desktop) -> T) -> T {
        let result = action(self.desktop.as_mut());
        (self.last_own_input, self.seen) = (Some(self.clock.elapsed()), None);
        result
    }

    fn act(&mut self, action: impl FnOnce(&mut dyn Desktop) -> crate::desktop::Result<()>) -> Result<()> {
        self.check_undisturbed(true)?;
        Ok(self.own_input(action)?)
    }

    pub fn press(&mut self, key: Key) -> Result<()> {
        self.check_undisturbed(self.visit.as_ref().is_some_and(|visit| visit.searching))?;
        Ok(self.own_input(|desktop| desktop.press(key))?)
    }

    pub fn window(&mut self) -> Result<Window> {
        // A detached chat can be larger, but it has the chat's name for a title.
        let windows = self.desktop.windows()?.into_iter().filter(|window| MAIN_TITLES.contains(&window.title.as_str()));
        let window = windows.max_by_key(|window| (window.presence, window.bounds.area()));
        self.main_window = window.as_ref().map(|window| window.id);
        match window {
            Some(window) if window.presence != Presence::Minimised => Ok(window),
            Some(_) => {
                Err(Health::new(Condition::Minimised, "WeChat's window is minimised or hidden: bring it back").into())
            }
            None => Err(Health::new(Condition::NotRunning, "WeChat's main window is not open: start WeChat").into()),
        }
    }

    /// Whether only raising the window would show what it holds now.
    pub fn is_out_of_sight(&mut self) -> bool {
        self.visit.is_none() && self.window().is_ok_and(|window| window.presence != Presence::Shown)
    }

    fn observe(&mut self) -> Result<Sight<'_>> {
        let (window, earlier, now) = (self.window()?, self.seen.take(), self.clock.elapsed());
        let unseen = |cause: String| match window.protected {
            true => Health::new(
                Condition::Protected,
                "this WeChat keeps its window from being captured; understudy does not work around that",
            ),
            false => Health::new(Condition::CannotSee, cause),
        };
        if window.presence == Presence::Elsewhere {
            return Err(unseen("WeChat's window is on another desktop or in Stage Manager's strip".into()).into());
        }
        let frame = self
            .desktop
            .capture(&window)
            .map_err(|fault| if window.protected { unseen(String::new()).into() } else { Stop::from(fault) })?;
        let screen = self.reader.read(&frame).map_err(|error| unseen(format!("{error:#}")))?;
        match screen.state {
            State::Login => {
                Err(Health::new(Condition::LoggedOut, "WeChat shows its login or security screen: log in by hand")
                    .into())
            }
            State::CannotSee => Err(unseen("the capture is blank or does not show WeChat".into()).into()),
            _ => {
                let since = earlier.filter(|(earlier, ..)| *earlier == screen).map_or(now, |(_, since, _)| since);
                self.seen = Some((screen.clone(), since, now));
                Ok(Sight { hands: self, window, frame: frame.bounds(), screen })
            }
        }
    }

    /// Reads the window as it is, without touching anything.
    pub fn look(&mut self) -> Result<Screen> {
        Ok(self.observe()?.screen)
    }

    /// Like `look`, but raises a window that is out of sight, or that can be captured only in front.
    pub fn look_or_raise(&mut self) -> Result<Screen> {
        if self.is_out_of_sight() {
            self.begin_visit()?;
        }
        match self.look() {
            Err(Stop::Down(health)) if health.condition == Condition::CannotSee => {
                if self.visit.is_none() {
                    self.begin_visit()?;
                }
                self.watch(FIRST_FRAME, |_| true)
            }
            looked => looked,
        }
    }

    /// Brings the window forward if it is not ours yet, and reads it.
    pub fn look_to_act(&mut self) -> Result<Sight<'_>> {
        if self.visit.is_none() {
            self.begin_visit()?;
        }
        self.observe()
    }

    fn begin_visit(&mut self) -> Result<()> {
        self.check_free()?;
        let window = self.window()?;
        let (focus, pointer) = (self.desktop.focus()?, self.desktop.pointer()?);
        // From here on, any input that is not ours ends the visit.
        self.last_own_input = Some(self.clock.elapsed());
        let is_up = |other: &Window| other.id == window.id || other.presence != Presence::Minimised;
        let known = self.desktop.windows()?.iter().filter(|other| is_up(other)).map(|other| other.id).collect();
        self.visit =
            Some(Visit { window: window.id, focus, pointer, home: None, clipboard: None, known, searching: false });
        self.desktop.raise(&window)?;
        self.await_front(window)?;
        let home = self.look().or_else(|_| self.watch(FIRST_FRAME, |_| true))?.title;
        self.visit.iter_mut().for_each(|visit| visit.home.clone_from(&home));
        Ok(())
    }

    /// A window that comes from out of sight slides or grows into place, and then paints.
    fn await_front(&mut self, raised: Window) -> Result<()> {
        let deadline = self.clock.elapsed() + COMING_FORWARD;
        let mut last = raised.clone();
        loop {
            let is_focused = self.has_the_focus(true)?;
            if is_focused && raised.presence == Presence::Shown {
                return Ok(());
            }
            if is_focused {
                self.clock.sleep(REPAINT);
                let now = self.window()?;
                if now.presence == Presence::Shown && now.bounds == last.bounds {
                    return Ok(());
                }
                last = now;
            }
            if self.clock.elapsed() > deadline {
                return Err(Stop::Disturbed("WeChat's main window did not come forward"));
            }
            self.clock.sleep(GLANCE / 2);
        }
    }

    /// Looks until two readings a glance apart agree and are `wanted`, since the first frame after an
    /// action may be half drawn. After `patience`, gives the last one.
    pub fn watch(&mut self, patience: Duration, wanted: impl Fn(&Screen) -> bool) -> Result<Screen> {
        let deadline = self.clock.elapsed() + patience;

        loop {
            // Only a look begun after the deadline ends the wait, however slow reading is.
            let late = self.clock.elapsed() > deadline;
            let next = self.clock.elapsed() + GLANCE;
            match self.look() {
                Ok(screen) if late || self.stands_still() && wanted(&screen) => return Ok(screen),
                Ok(_) => {}
                Err(Stop::Down(health)) if !late && health.condition == Condition::CannotSee => {}
                Err(stop) => return Err(stop),
            }
            self.clock.sleep(next.saturating_sub(self.clock.elapsed()));
        }
    }

    fn stands_still(&self) -> bool {
        self.seen.as_ref().is_some_and(|(_, since, until)| *until >= *since + GLANCE)
    }

    /// Reads a floating window of search results.
    pub fn look_at_results(&mut self, window: Window) -> Result<Sight<'_>> {
        let frame = self.desktop.capture(&window)?;
        let results: Vec<SearchResult> = self
            .reader
            .read_results(&frame)
            .map_err(|error| Health::new(Condition::CannotSee, format!("{error:#}")))?;
        Ok(Sight {
            hands: self,
            window,
            frame: frame.bounds(),
            screen: Screen { state: State::Search, results, ..Screen::default() },
        })
    }

    /// Our raise can bring forward a dialog or a detached chat in place of the main window.
    fn raised_another_window(&mut self) -> Result<bool> {
        self.check_free()?;
        let focused = self.desktop.focus()?.window;
        Ok(self.visit.as_ref().is_some_and(|visit| {
            focused != visit.focus.window && focused.is_some_and(|window| visit.known.contains(&window))
        }))
    }

    /// Gives back the clipboard, the pointer and the focus, unless the owner has since changed them.
    pub fn end_visit(&mut self) {
        let undisturbed = self.visit.is_some() && self.check_undisturbed(true).is_ok();
        let in_front = self.has_the_focus(true).unwrap_or(false) || self.raised_another_window().unwrap_or(false);
        let Some(visit) = self.visit.take() else { return };
        let mut results = Vec::new();
        if let Some(ours) = visit.clipboard
            && (undisturbed || self.desktop.clipboard_text().is_ok_and(|text| text == Some(ours)))
        {
            results.push(self.desktop.restore_clipboard());
        }
        if undisturbed {
            results.push(self.own_input(|desktop| desktop.move_pointer(visit.pointer)));
        }
        if visit.focus.window != Some(visit.window) && in_front {
            results.push(self.desktop.restore_focus(visit.focus));
        }
        for fault in results.into_iter().filter_map(std::result::Result::err) {
            tracing::warn!(%fault, "could not give the desktop back as found");
        }
    }
}
