//! Opening a menu, reading it, and the one click that it ever gets. A menu is a pop-up window of its own.

use std::time::Duration;

use super::fresh::FreshReading;
use super::menu_state::Standing;
use super::pop_ups::Menu;
use super::sharing::Driver;
use crate::channel::window::labels::Action;
use crate::channel::window::screen::{Screen, State};
use crate::channel::window::stop::{Result, Stop};
use crate::channel::window::timing::{DRAWING, GLANCE};
use crate::desktop::{Key, Presence, Window, WindowId};
use crate::system::geometry::{Point, Rect};

/// How long a menu gets to come up and stand still.
const OPENING: Duration = Duration::from_millis(1500);
/// It may fade in or unfold, so it counts as drawn once it has looked the same for this long.
const STILL: Duration = Duration::from_millis(120);
/// A menu opens at the pointer.
const FURTHEST_FROM_POINTER: i32 = 40;

/// A right click that has been made.
pub struct RightClick {
    at: Point,
    /// The pop-ups that were up before it.
    earlier: Vec<WindowId>,
}

impl FreshReading<'_> {
    pub fn right_click(mut self, place: Rect) -> Result<RightClick> {
        if self.screen.doubtful || self.screen.state == State::Search {
            return Err(Stop::disturbed("something lies over the chat"));
        }
        let earlier = self.driver.pop_ups()?.iter().map(|window| window.id).collect();
        let at = self.aim(place)?;
        self.driver.check_undisturbed(true)?;
        self.driver.menus.standing = Standing::Unanswered;
        self.driver.own_input(|desktop| desktop.right_click(at))?;
        Ok(RightClick { at, earlier })
    }
}

impl Driver {
    /// `None` if none came, or if it never stood still.
    pub fn await_menu(&mut self, click: RightClick) -> Result<Option<Menu>> {
        let reach = -FURTHEST_FROM_POINTER;
        let is_new = |window: &Window| {
            !click.earlier.contains(&window.id) && window.bounds.inset(reach, reach).contains(click.at)
        };
        let (mut deadline, mut last) = (self.clock.elapsed() + OPENING, None::<(Menu, Duration)>);
        loop {
            self.check_undisturbed(true)?;
            let now = self.clock.elapsed();
            let window = self.pop_ups()?.into_iter().filter(is_new).max_by_key(|window| window.bounds.area());
            let menu = window.and_then(|window| self.read_menu(window));
            if let Some(menu) = &menu {
                // However slowly it was read, it gets the time to be read again.
                if std::mem::replace(&mut self.menus.standing, Standing::Seen(menu.window.id)) == Standing::Unanswered {
                    deadline = self.clock.elapsed() + OPENING;
                }
            }
            last = match (menu, last) {
                (Some(menu), Some((old, since))) if menu == old && now >= since + STILL => return Ok(Some(menu)),
                (Some(menu), Some((old, since))) if menu == old => Some((menu, since)),
                (menu, _) => menu.map(|menu| (menu, now)),
            };
            if now > deadline {
                return Ok(None);
            }
            self.clock.sleep(GLANCE);
        }
    }

    /// Clicks the entry for `action`, if the menu has one and a last look finds it unchanged. Gives whether it did.
    pub fn click_entry(&mut self, menu: Menu, action: Action) -> Result<bool> {
        let Some(entry) = self.menus.labels.pick(action, &menu.rows, menu.frame) else { return Ok(false) };
        let mut reading =
            FreshReading { driver: self, window: menu.window.clone(), frame: menu.frame, screen: Screen::default() };
        let point = reading.on_desktop(entry.place());
        // In this order, since a banner can come while the menu is read.
        if !reading.driver.still_shows(&menu)? || !reading.is_exposed(point)? {
            return Ok(false);
        }
        self.check_undisturbed(true)?;
        self.menus.standing = Standing::Unanswered;
        if action == Action::Copy {
            (self.loan.is_awaited, self.loan.copy_is_late) = (true, true);
        }
        self.own_input(|desktop| desktop.click(point))?;
        self.await_closing(menu.window.id).map(|()| true)
    }

    fn still_shows(&mut self, menu: &Menu) -> Result<bool> {
        Ok(self.read_menu(menu.window.clone()).as_ref() == Some(menu) && self.desktop.windows()?.contains(&menu.window))
    }

    fn is_up(&mut self, id: WindowId) -> Result<bool> {
        Ok(self.desktop.windows()?.iter().any(|window| window.id == id && window.presence == Presence::Shown))
    }

    fn await_closing(&mut self, id: WindowId) -> Result<()> {
        let deadline = self.clock.elapsed() + DRAWING;
        while self.is_up(id)? {
            if self.clock.elapsed() > deadline {
                return Ok(());
            }
            self.clock.sleep(GLANCE);
        }
        self.menus.standing = Standing::Closed;
        Ok(())
    }

    /// Gives whether no menu is left. With none open, Escape would close the chat, so it is pressed only at one that
    /// is seen to be up, and only once.
    pub fn escape_from_menu(&mut self) -> Result<bool> {
        if let Standing::Seen(id) = self.menus.standing {
            if self.visit.is_none() && self.is_up(id)? {
                self.begin_visit()?;
            }
            if self.is_up(id)? {
                self.check_undisturbed(true)?;
                self.menus.standing = Standing::Unanswered;
                self.own_input(|desktop| desktop.press(Key::Escape))?;
            }
            self.await_closing(id)?;
        }
        Ok(self.menus.standing == Standing::Closed)
    }

    /// Lets `click_elsewhere` act though a menu may be up. It must fail unless the client has answered it.
    pub fn dismiss_menu(&mut self, click_elsewhere: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if self.visit.is_none() {
            self.begin_visit()?;
        }
        self.menus.standing = Standing::Closed;
        let dismissed = click_elsewhere(self).and_then(|()| self.notice_any_menu()).and_then(|()| self.check_no_menu());
        if dismissed.is_err() {
            self.menus.standing = Standing::Unanswered;
        }
        dismissed
    }
}
