//! Acting on what a fresh reading shows.

use std::time::Duration;

use super::sharing::Driver;
use crate::channel::HALTED;
use crate::channel::window::screen::{Screen, State};
use crate::channel::window::stop::{Result, Stop};
use crate::desktop::{Desktop, Fault, Key, Window};
use crate::system::geometry::{Point, Rect};

/// How long a banner gets to leave the place of a click.
const BANNER: Duration = Duration::from_millis(1500);
/// The owner cannot interrupt one turn of the wheel, so none is longer.
pub const MOST_NOTCHES: i32 = 30;
const BANNER_CHECK: Duration = Duration::from_millis(100);

/// A reading newer than our last action. It borrows the driver and any action uses it up, so no
/// click can rest on coordinates from before another.
pub struct FreshReading<'a> {
    pub(super) driver: &'a mut Driver,
    pub(super) window: Window,
    pub(super) frame: Rect,
    pub screen: Screen,
}

pub enum SendAction {
    Key(Key),
    Button(Rect),
}

impl Driver {
    /// Brings the window forward if it is not ours yet, and reads it.
    pub fn look_to_act(&mut self) -> Result<FreshReading<'_>> {
        if self.visit.is_none() {
            self.begin_visit()?;
        }
        let (window, frame, screen) = self.observe()?;
        Ok(FreshReading { driver: self, window, frame, screen })
    }

    /// Reads a floating window of search results.
    pub fn look_at_results(&mut self, window: Window) -> Result<FreshReading<'_>> {
        let frame = self.desktop.capture(&window)?;
        let results = self.reader.read_results(&frame).map_err(Stop::cannot_see)?;
        let screen = Screen { state: State::Search, results, ..Screen::default() };
        Ok(FreshReading { driver: self, window, frame: frame.bounds(), screen })
    }
}

impl FreshReading<'_> {
    /// The scale is worked out for each frame: the window may have moved to another display.
    pub(super) fn on_desktop(&self, place: Rect) -> Point {
        let (centre, bounds) = (place.centre(), self.window.bounds);
        Point {
            x: bounds.left + centre.x * bounds.width() / self.frame.width(),
            y: bounds.top + centre.y * bounds.height() / self.frame.height(),
        }
    }

    /// A capture shows the window alone, but a click goes to whatever is on top.
    pub(super) fn is_exposed(&mut self, point: Point) -> Result<bool> {
        let is_above = |pop_up: &Window| pop_up.id != self.window.id && pop_up.bounds.contains(point);
        Ok(!self.driver.pop_ups()?.iter().any(is_above) && self.driver.desktop.reaches_client(point)?)
    }

    fn await_exposure(&mut self, point: Point) -> Result<()> {
        if self.is_exposed(point)? {
            return Ok(());
        }
        let deadline = self.driver.clock.elapsed() + BANNER;
        while !self.is_exposed(point)? {
            if self.driver.clock.elapsed() > deadline {
                return Err(Stop::disturbed(format!("another window lies over {}'s", self.driver.app.name)));
            }
            self.driver.clock.sleep(BANNER_CHECK);
        }
        let is_main = self.driver.main_window == Some(self.window.id);
        let now = if is_main { self.driver.look()? } else { self.driver.look_at_results(self.window.clone())?.screen };
        // Another banner can have come during that look.
        if now == self.screen && self.is_exposed(point)? {
            return Ok(());
        }
        Err(Stop::disturbed("the window changed while another lay over it"))
    }

    /// Where `place` is on the desktop, once a click there is sure to land on it.
    pub(super) fn aim(&mut self, place: Rect) -> Result<Point> {
        self.driver.check_no_menu()?;
        let point = self.on_desktop(place);
        self.await_exposure(point)?;
        if !self.driver.desktop.windows()?.contains(&self.window) {
            return Err(Stop::disturbed("the window moved"));
        }
        Ok(point)
    }

    fn act_at(
        mut self,
        place: Rect,
        action: impl FnOnce(&mut dyn Desktop, Point) -> crate::desktop::Result<()>,
    ) -> Result<()> {
        let point = self.aim(place)?;
        self.driver.act(|desktop| action(desktop, point))
    }

    pub fn click(self, place: Rect) -> Result<()> {
        // What lies over the chat leaves the list beside it in no doubt.
        let in_sidebar = self.screen.places.list.is_some_and(|list| place.centre().x < list.right);
        if self.screen.doubtful && !in_sidebar {
            return Err(Stop::disturbed("a menu or drawer lies over the chat"));
        }
        self.act_at(place, |desktop, point| desktop.click(point))
    }

    pub fn scroll(self, place: Rect, notches: i32) -> Result<()> {
        self.act_at(place, |desktop, point| desktop.scroll(point, notches.clamp(-MOST_NOTCHES, MOST_NOTCHES)))
    }

    /// Acts once. An error means that it certainly did not; a fault from the system, that it may have.
    pub fn send(mut self, action: SendAction, halted: impl FnOnce() -> bool) -> Result<Option<Fault>> {
        let button = if let SendAction::Button(button) = action { Some(self.on_desktop(button)) } else { None };
        if self.screen.doubtful || !button.map_or(Ok(true), |point| self.is_exposed(point))? {
            return Err(Stop::disturbed("something lies over the chat"));
        }
        // In a menu, Return chooses an entry.
        self.driver.notice_any_menu()?;
        self.driver.check_no_menu()?;
        self.driver.check_undisturbed(false)?;
        if halted() {
            return Err(Stop::disturbed(HALTED));
        }
        let done = match action {
            SendAction::Key(key) => self.driver.own_input(|desktop| desktop.press(key)),
            SendAction::Button(button) => {
                let point = self.on_desktop(button);
                self.driver.own_input(|desktop| desktop.click(point))
            }
        };
        Ok(done.err())
    }
}
