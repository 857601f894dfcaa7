//! Sharing the desktop with its owner: when we may act, and giving back what we took.

use std::sync::Arc;
use std::time::Duration;

use crate::desktop::{Desktop, Fault, Focus, Key, Window, WindowId};
use crate::domain::health::{Condition, Health};
use crate::domain::notice::Concern;
use crate::screen::{ReadScreen, Screen, SearchResult, State};
use crate::system::clock::Clock;
use crate::system::geometry::{Point, Rect};

const MAIN_TITLES: [&str; 3] = ["微信", "WeChat", "Weixin"];
/// Between two looks while waiting for the client to draw.
pub const GLANCE: Duration = Duration::from_millis(20);
/// How long the client gets to draw the result of an action.
pub const DRAWING: Duration = Duration::from_millis(700);
/// How long a window that was just raised gets to show.
const FIRST_FRAME: Duration = Duration::from_millis(700);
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
    Doubt(Concern, String),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        let condition =
            if matches!(fault, Fault::NoPermission { .. }) { Condition::NoPermission } else { Condition::CannotSee };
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
}

pub struct Hands {
    desktop: Box<dyn Desktop>,
    reader: Box<dyn ReadScreen>,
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

/// A reading newer than our last action. It borrows the hands and any action uses it up, so no
/// click can rest on coordinates from before another.
pub struct Sight<'a> {
    hands: &'a mut Hands,
    window: Window,
    frame: Rect,
    pub screen: Screen,
}

impl Sight<'_> {
    /// The scale is worked out for each frame: the window may have moved to another display.
    fn on_desktop(&self, place: Rect) -> Point {
        let (centre, bounds) = (place.centre(), self.window.bounds);
        Point {
            x: bounds.left + centre.x * bounds.width() / self.frame.width(),
            y: bounds.top + centre.y * bounds.height() / self.frame.height(),
        }
    }

    fn act_at(
        self,
        place: Rect,
        action: impl FnOnce(&mut dyn Desktop, Point) -> crate::desktop::Result<()>,
    ) -> Result<()> {
        let point = self.on_desktop(place);
        if !self.hands.desktop.windows()?.contains(&self.window) {
            return Err(Stop::Disturbed("the window moved"));
        }
        self.hands.act(|desktop| action(desktop, point))
    }

    pub fn click(self, place: Rect) -> Result<()> {
        self.act_at(place, |desktop, point| desktop.click(point))
    }

    pub fn scroll(self, place: Rect, notches: i32) -> Result<()> {
        self.act_at(place, |desktop, point| desktop.scroll(point, notches))
    }

    /// Acts once. An error means that it certainly did not; a fault from the system, that it may have.
    pub fn send(self, trigger: Trigger, halted: impl FnOnce() -> bool) -> Result<Option<Fault>> {
        self.hands.check_undisturbed()?;
        if halted() {
            return Err(Stop::Disturbed("the owner paused"));
        }
        let done = match trigger {
            Trigger::Key(key) => self.hands.own_input(|desktop| desktop.press(key)),
            Trigger::Button(button) => {
                let point = self.on_desktop(button);
                self.hands.own_input(|desktop| desktop.click(point))
            }
        };
        Ok(done.err())
    }
}

pub enum Trigger {
    Key(Key),
    Button(Rect),
}

impl Hands {
    pub fn new(desktop: Box<dyn Desktop>, reader: Box<dyn ReadScreen>, clock: Arc<dyn Clock>, idle: Duration) -> Self {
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

    /// Fails where clicks and keys would be dropped. It moves nothing.
    pub fn check_input(&mut self) -> Result<()> {
        Ok(self.desktop.pointer().map(drop)?)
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

    fn check_undisturbed(&mut self) -> Result<()> {
        self.check_free()?;
        let window = self.visit.as_ref().map(|visit| visit.window);
        if window.is_some() && self.desktop.focus()?.window == window {
            Ok(())
        } else {
            Err(Stop::Disturbed("another window took the focus"))
        }
    }

    fn own_input<T>(&mut self, action: impl FnOnce(&mut dyn Desktop) -> T) -> T {
        let result = action(self.desktop.as_mut());
        (self.last_own_input, self.seen) = (Some(self.clock.elapsed()), None);
        result
    }

    fn act(&mut self, action: impl FnOnce(&mut dyn Desktop) -> crate::desktop::Result<()>) -> Result<()> {
        self.check_undisturbed()?;
        Ok(self.own_input(action)?)
    }

    pub fn press(&mut self, key: Key) -> Result<()> {
        self.act(|desktop| desktop.press(key))
    }

    fn window(&mut self) -> Result<Window> {
        // A detached chat can be larger, but it has the chat's name for a title.
        let windows = self.desktop.windows()?.into_iter().filter(|window| MAIN_TITLES.contains(&window.title.as_str()));
        let window = windows.max_by_key(|window| (window.visible, window.bounds.area()));
        self.main_window = window.as_ref().map(|window| window.id);
        match window {
            Some(window) if window.visible => Ok(window),
            Some(_) => Err(Health::new(
                Condition::Minimised,
                "WeChat's window is minimised, hidden or on another desktop: bring it back",
            )
            .into()),
            None => Err(Health::new(Condition::NotRunning, "WeChat's main window is not open: start WeChat").into()),
        }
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

    /// Like `look`, but some installs can be captured only while they are in front.
    pub fn look_or_raise(&mut self) -> Result<Screen> {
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
        self.visit = Some(Visit { window: window.id, focus, pointer, home: None, clipboard: None });
        self.desktop.raise(&window)?;
        let deadline = self.clock.elapsed() + Duration::from_secs(2);
        while self.desktop.focus()?.window != Some(window.id) {
            if self.clock.elapsed() > deadline {
                return Err(Stop::Disturbed("WeChat's main window did not come forward"));
            }
            self.clock.sleep(GLANCE / 2);
        }
        let home = self.look().or_else(|_| self.watch(FIRST_FRAME, |_| true))?.title;
        self.visit.iter_mut().for_each(|visit| visit.home.clone_from(&home));
        Ok(())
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

    pub fn other_windows(&mut self) -> Result<Vec<Window>> {
        let main = self.main_window;
        Ok(self.desktop.windows()?.into_iter().filter(|window| window.visible && Some(window.id) != main).collect())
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

    pub fn put_on_clipboard(&mut self, text: &str) -> Result<()> {
        self.check_undisturbed()?;
        if let Some(visit) = &mut self.visit {
            if visit.clipboard.is_none() {
                self.desktop.keep_clipboard()?;
            }
            visit.clipboard = Some(text.to_owned());
        }
        Ok(self.desktop.set_clipboard_text(text)?)
    }

    /// The focused field's exact text, or `None` if the copy never came.
    pub fn copy_all(&mut self) -> Result<Option<String>> {
        let copied = self.select_all()?;
        self.deselect().map(|()| copied)
    }

    /// With everything selected, the next key would replace it.
    pub fn deselect(&mut self) -> Result<()> {
        self.press(Key::Right)
    }

    /// Like `copy_all`, but leaves the text selected. The copy is the proof that it is.
    pub fn select_all(&mut self) -> Result<Option<String>> {
        // Without a marker, a swallowed copy would hand us back what we pasted.
        const MARKER: &str = "\u{2063}";
        self.put_on_clipboard(MARKER)?;
        self.press(Key::SelectAll)?;
        self.press(Key::Copy)?;
        let deadline = self.clock.elapsed() + Duration::from_millis(800);
        let copied = loop {
            match self.desktop.clipboard_text()?.filter(|text| text != MARKER) {
                None if self.clock.elapsed() < deadline => self.clock.sleep(GLANCE / 4),
                copied => break copied,
            }
        };
        if let (Some(visit), Some(copied)) = (&mut self.visit, &copied) {
            visit.clipboard = Some(copied.clone());
        }
        Ok(copied.map(|text| text.replace("\r\n", "\n").replace('\r', "\n")))
    }

    /// Empties the focused field. Call it only after `select_all` has given the text.
    pub fn delete_all(&mut self) -> Result<()> {
        // A window manager can pass our click on after our keys, which undoes the selection.
        self.press(Key::SelectAll)?;
        self.press(Key::Backspace)
    }

    /// Gives back the clipboard, the pointer and the focus, unless the owner has since changed them.
    pub fn end_visit(&mut self) {
        let undisturbed = self.visit.is_some() && self.check_undisturbed().is_ok();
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
        if visit.focus.window != Some(visit.window) && self.is_in_front() {
            results.push(self.desktop.restore_focus(visit.focus));
        }
        for fault in results.into_iter().filter_map(std::result::Result::err) {
            tracing::warn!(%fault, "could not give the desktop back as found");
        }
    }
}
