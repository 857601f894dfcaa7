//! Reading the window, and raising it where that is the only way.

use std::time::Duration;

use super::sharing::{Driver, Keys, Shown, Visit};
use crate::channel::window::screen::{Screen, State};
use crate::channel::window::stop::{Result, Stop};
use crate::channel::window::timing::{GLANCE, SOONEST, between_checks};
use crate::desktop::{Presence, Window};
use crate::domain::health::{Condition, Health};
use crate::system::geometry::Rect;

/// How long a window that was just raised gets to show.
const FIRST_FRAME: Duration = Duration::from_millis(700);
/// How long a window that had stopped painting gets to catch up, since nothing shows when it has.
const REPAINT: Duration = Duration::from_millis(300);
const COMING_FORWARD: Duration = Duration::from_secs(3);
const FOCUS_CHECK: Duration = Duration::from_millis(10);
/// Half of a display's frame. Steps that follow one another within it, with no action between, share one capture.
const ONE_MOMENT: Duration = Duration::from_millis(8);

impl Driver {
    /// The window, the bounds of its frame, and what that shows.
    pub(super) fn observe(&mut self) -> Result<(Window, Rect, Screen)> {
        let shown = self.shown.as_ref().filter(|shown| self.clock.elapsed() < shown.until + ONE_MOMENT);
        match self.visit.as_ref().and_then(|visit| visit.captured.clone()).zip(shown) {
            Some(((window, frame), shown)) => Ok((window, frame, shown.screen.clone())),
            None => self.capture_and_read(),
        }
    }

    /// Has the next look capture the window, however new the last capture is.
    pub fn forget_the_capture(&mut self) {
        self.visit.iter_mut().for_each(|visit| visit.captured = None);
    }

    fn capture_and_read(&mut self) -> Result<(Window, Rect, Screen)> {
        self.forget_the_capture();
        let app = self.app.name;
        let (window, earlier, now) = (self.window()?, self.shown.take(), self.clock.elapsed());
        let unseen = |cause: String| match window.protected {
            true => Health::new(
                Condition::Protected,
                format!("this {app} keeps its window from being captured; understudy does not work around that"),
            ),
            false => Health::new(Condition::CannotSee, cause),
        };
        if window.presence == Presence::Elsewhere {
            return Err(unseen(format!("{app}'s window is on another desktop or in Stage Manager's strip")).into());
        }
        let frame = self
            .desktop
            .capture(&window)
            .map_err(|fault| if window.protected { unseen(String::new()).into() } else { Stop::from(fault) })?;
        let screen = self.reader.read(&frame).map_err(|error| unseen(format!("{error:#}")))?;
        self.offline = screen.offline;
        if screen.state == State::Login {
            self.note_client_is_gone();
        }
        match screen.state {
            State::Login => Err(Health::new(
                Condition::LoggedOut,
                format!("{app} shows its login or security screen: log in by hand"),
            )
            .into()),
            State::CannotSee => Err(unseen(format!("the capture is blank or does not show {app}")).into()),
            _ => {
                let since = earlier.filter(|earlier| earlier.screen == screen).map_or(now, |earlier| earlier.since);
                self.shown = Some(Shown { screen: screen.clone(), since, until: now });
                self.visit.iter_mut().for_each(|visit| visit.captured = Some((window.clone(), frame.bounds())));
                Ok((window, frame.bounds(), screen))
            }
        }
    }

    /// Reads the window as it is, without touching anything.
    pub fn look(&mut self) -> Result<Screen> {
        self.observe().map(|(_, _, screen)| screen)
    }

    /// What the window showed last, unless an action has followed.
    pub fn last_seen(&self) -> Option<&Screen> {
        self.shown.as_ref().map(|shown| &shown.screen)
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

    pub(super) fn begin_visit(&mut self) -> Result<()> {
        self.check_free()?;
        self.await_turn()?;
        let begun = self.take_the_window();
        self.end_turn_if_done();
        begun
    }

    fn take_the_window(&mut self) -> Result<()> {
        self.check_free()?;
        let window = self.window()?;
        let (focus, pointer) = (self.desktop.focus()?, self.desktop.pointer()?);
        self.yield_to_a_newer_copy();
        // From here on, any input that is not ours ends the visit.
        self.last_own_input = Some(self.clock.elapsed());
        let is_up = |other: &Window| other.id == window.id || other.presence != Presence::Minimised;
        let (pop_ups, known): (Vec<_>, Vec<_>) =
            self.desktop.windows()?.into_iter().filter(is_up).partition(|other| other.is_pop_up);
        let known = known.iter().map(|other| other.id).collect();
        self.visit = Some(Visit {
            window: window.id,
            focus,
            pointer,
            home: None,
            known,
            keys: Keys::MainWindowOnly,
            captured: None,
        });
        // An open menu holds the keyboard, and then a window can neither be raised nor needs to be.
        if pop_ups.is_empty() || !self.has_the_focus(true)? {
            self.desktop.raise(&window)?;
        }
        self.await_front(window)?;
        let screen = self.look().or_else(|_| self.watch(FIRST_FRAME, |_| true))?;
        self.visit.iter_mut().for_each(|visit| visit.home.clone_from(&screen.title));
        if pop_ups.is_empty() || screen.state == State::Search { Ok(()) } else { self.notice_any_menu() }
    }

    /// A window that comes from out of sight slides or grows into place, and then paints.
    fn await_front(&mut self, raised: Window) -> Result<()> {
        let start = self.clock.elapsed();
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
            let waited = self.clock.elapsed() - start;
            if waited > COMING_FORWARD {
                return Err(Stop::disturbed(format!("{}'s main window did not come forward", self.app.name)));
            }
            self.clock.sleep(between_checks(waited, FOCUS_CHECK));
        }
    }

    /// Looks until two readings a glance apart agree and are `wanted`, since the first frame after an
    /// action may be half drawn. After `patience`, gives the last one.
    pub fn watch(&mut self, patience: Duration, wanted: impl Fn(&Screen) -> bool) -> Result<Screen> {
        let start = self.clock.elapsed();
        let mut next = self.last_own_input.filter(|_| self.shown.is_none()).map_or(start, |acted| acted + SOONEST);
        loop {
            self.clock.sleep(next.saturating_sub(self.clock.elapsed()));
            let waited = self.clock.elapsed() - start;
            // Only a look begun after the deadline ends the wait, however slow reading is.
            let late = waited > patience;
            next = start + waited + between_checks(waited, GLANCE);
            match self.look() {
                Ok(screen) if late => return Ok(screen),
                Ok(screen) if wanted(&screen) => match &self.shown {
                    Some(shown) if shown.until < shown.since + GLANCE => next = shown.since + GLANCE,
                    _ => return Ok(screen),
                },
                Ok(_) => {}
                Err(Stop::Down(health)) if !late && health.condition == Condition::CannotSee => {}
                Err(stop) => return Err(stop),
            }
            self.forget_the_capture();
        }
    }
}
