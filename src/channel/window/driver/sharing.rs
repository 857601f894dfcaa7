//! Sharing the desktop with its owner: when we may act, and giving back what we took.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use super::desk::{Desk, Turn};
use super::loan::Loan;
use super::menu_state::{Menus, Standing};
use crate::channel::window::app::App;
use crate::channel::window::labels::Labels;
use crate::channel::window::screen::{Look, Screen};
use crate::channel::window::stop::{Result, Stop};
use crate::channel::window::timing::GLANCE;
use crate::desktop::{Desktop, Focus, Key, Presence, Window, WindowId};
use crate::domain::health::{Condition, Health};
use crate::domain::message::Address;
use crate::system::clock::Clock;
use crate::system::geometry::{Point, Rect};

/// How late the system may stamp our own input.
const INPUT_LAG: Duration = Duration::from_millis(80);

/// The time for which the window is ours, and what we took, to give back.
///
/// Outside a visit the window is only captured. The first action begins one, by raising it. Within one, any input
/// that is not ours or a loss of focus makes every action fail, until `end_visit`.
pub(super) struct Visit {
    pub(super) window: WindowId,
    pub(super) focus: Focus,
    pub(super) pointer: Point,
    /// The title of the chat that was open.
    pub(super) home: Option<String>,
    /// The client's windows that were up when we came. Any other is a pop-up.
    pub(super) known: Vec<WindowId>,
    pub(super) keys: Keys,
    /// The window and the bounds of its frame at the last capture, if that may serve another look.
    pub(super) captured: Option<(Window, Rect)>,
}

/// Which window may have the focus when we press a key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keys {
    MainWindowOnly,
    /// During our own search, whose results may take the focus.
    AlsoPopUps,
}

/// A reading that no action of ours has followed, and from when to when the window has shown it.
pub(super) struct Shown {
    pub(super) screen: Screen,
    pub(super) since: Duration,
    pub(super) until: Duration,
}

pub struct Driver {
    pub app: &'static App,
    pub(super) desktop: Box<dyn Desktop>,
    pub(super) reader: Box<dyn Look>,
    pub clock: Arc<dyn Clock>,
    pub(super) idle: Duration,
    pub(super) last_own_input: Option<Duration>,
    /// When the owner will have been away for `idle`.
    pub(super) free_at: Duration,
    pub(super) visit: Option<Visit>,
    pub(super) loan: Loan,
    pub(super) main_window: Option<WindowId>,
    /// We have left the list away from its top, perhaps in a visit that was cut short.
    pub list_scrolled: bool,
    /// We may have left the open chat away from its end, as may a daemon before us.
    pub pane_scrolled: bool,
    pub(super) shown: Option<Shown>,
    /// `None` if no other window can be driven on this desktop.
    pub(super) desk: Option<Arc<Desk>>,
    pub(super) turn: Option<Turn>,
    /// When it ended, and the focus that it had found.
    pub(super) last_visit: Option<(Duration, Focus)>,
    pub(super) offline: bool,
    pub menus: Menus,
    /// The chats that were unread when we opened them, until a scan takes note of that.
    pub badges_taken: BTreeSet<Address>,
}

impl Driver {
    pub fn new(
        app: &'static App,
        desktop: Box<dyn Desktop>,
        reader: Box<dyn Look>,
        clock: Arc<dyn Clock>,
        idle: Duration,
    ) -> Self {
        Self {
            app,
            desktop,
            reader,
            clock,
            idle,
            last_own_input: None,
            free_at: Duration::ZERO,
            visit: None,
            loan: Loan::default(),
            main_window: None,
            list_scrolled: false,
            pane_scrolled: true,
            shown: None,
            desk: None,
            turn: None,
            last_visit: None,
            offline: false,
            menus: Menus::new(Labels::of(app.menu_labels)),
            badges_taken: BTreeSet::new(),
        }
    }

    /// Changes how long the owner must have been away.
    pub fn set_idle(&mut self, idle: Duration) {
        (self.idle, self.free_at) = (idle, Duration::ZERO);
    }

    pub fn rest(&mut self) {
        self.reader.rest();
        self.desktop.rest();
    }

    /// As the last reading showed it.
    pub fn is_offline(&self) -> bool {
        self.offline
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
        // Before the others are asked, who note their input after making it.
        let now = self.clock.elapsed();
        if session.locked {
            return Err(Health::new(
                Condition::Locked,
                format!("the screen is locked, and {} can be read only while it is not", self.app.name),
            )
            .into());
        }
        // The idle counter restarts at our own input too, so only later input is the owner's.
        if self.hear_from_the_others()
            && self.last_own_input.is_none_or(|own| session.idle + INPUT_LAG < now.saturating_sub(own))
        {
            self.desk.iter().for_each(|desk| desk.note_owners_input(now.saturating_sub(session.idle)));
            let quiet = if self.visit.is_some() { self.idle.max(session.idle + GLANCE) } else { self.idle };
            self.loan.copy_is_late = false;
            self.free_at = now + quiet.saturating_sub(session.idle);
            self.last_own_input = self.last_own_input.filter(|_| self.visit.is_some());
        }
        if now < self.free_at { Err(Stop::OwnerBusy) } else { Ok(()) }
    }

    /// Lets time pass. In a visit, it then fails if the owner has come back.
    pub fn wait(&mut self, time: Duration) -> Result<()> {
        self.clock.sleep(time);
        if self.is_visiting() { self.check_undisturbed(true) } else { Ok(()) }
    }

    /// Whether the main window has the focus, and so posts no notifications.
    pub fn is_in_front(&mut self) -> bool {
        self.main_window.is_some() && self.desktop.focus().is_ok_and(|focus| focus.window == self.main_window)
    }

    pub(super) fn check_undisturbed(&mut self, may_be_in_pop_up: bool) -> Result<()> {
        self.check_free()?;
        if self.has_the_focus(may_be_in_pop_up)? {
            Ok(())
        } else {
            Err(Stop::disturbed("another window took the focus"))
        }
    }

    pub(super) fn has_the_focus(&mut self, may_be_in_pop_up: bool) -> Result<bool> {
        let (Some(visit), Some(focused)) = (&self.visit, self.desktop.focus()?.window) else { return Ok(false) };
        Ok(focused == visit.window || may_be_in_pop_up && self.pop_ups()?.iter().any(|window| window.id == focused))
    }

    /// The client's windows that have come up during our visit: search results, menus and tooltips.
    pub fn pop_ups(&mut self) -> Result<Vec<Window>> {
        let Some(visit) = &self.visit else { return Ok(Vec::new()) };
        let is_new = |window: &Window| window.presence == Presence::Shown && !visit.known.contains(&window.id);
        Ok(self.desktop.windows()?.into_iter().filter(is_new).collect())
    }

    pub fn allow_keys(&mut self, keys: Keys) {
        self.visit.iter_mut().for_each(|visit| visit.keys = keys);
    }

    pub(super) fn own_input<T>(&mut self, action: impl FnOnce(&mut dyn Desktop) -> T) -> T {
        let result = action(self.desktop.as_mut());
        (self.last_own_input, self.shown) = (Some(self.clock.elapsed()), None);
        self.desk.iter().for_each(|desk| desk.note_our_input(self.clock.elapsed()));
        result
    }

    pub(super) fn act(&mut self, action: impl FnOnce(&mut dyn Desktop) -> crate::desktop::Result<()>) -> Result<()> {
        self.check_undisturbed(true)?;
        Ok(self.own_input(action)?)
    }

    pub(super) fn check_no_menu(&self) -> Result<()> {
        if self.menus.standing == Standing::Closed { Ok(()) } else { Err(Stop::disturbed("a menu may still be open")) }
    }

    pub fn press(&mut self, key: Key) -> Result<()> {
        self.check_no_menu()?;
        self.check_undisturbed(self.visit.as_ref().is_some_and(|visit| visit.keys == Keys::AlsoPopUps))?;
        self.loan.is_awaited |= matches!(key, Key::Paste | Key::Copy);
        Ok(self.own_input(|desktop| desktop.press(key))?)
    }

    pub fn window(&mut self) -> Result<Window> {
        let App { name, main_window_titles, .. } = self.app;
        // A detached chat can be larger, but it has the chat's name for a title.
        let windows =
            self.desktop.windows()?.into_iter().filter(|window| main_window_titles.contains(&window.title.as_str()));
        let window = windows.max_by_key(|window| (window.presence, window.bounds.area()));
        self.main_window = window.as_ref().map(|window| window.id);
        match window {
            Some(window) if window.presence != Presence::Minimised => Ok(window),
            Some(_) => {
                Err(Health::new(Condition::Minimised, format!("{name}'s window is minimised or hidden: bring it back"))
                    .into())
            }
            None => {
                self.note_client_is_gone();
                Err(Health::new(Condition::NotRunning, format!("{name}'s main window is not open: start {name}"))
                    .into())
            }
        }
    }

    /// Whether only raising the window would show what it holds now.
    pub fn is_out_of_sight(&mut self) -> bool {
        self.visit.is_none() && self.window().is_ok_and(|window| window.presence != Presence::Shown)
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
        if !undisturbed {
            self.yield_to_a_newer_copy();
        }
        let mut results = vec![self.give_clipboard_back()];
        if undisturbed {
            results.push(self.own_input(|desktop| desktop.move_pointer(visit.pointer)).map_err(Stop::from));
        }
        if visit.focus.window != Some(visit.window) && in_front {
            results.push(self.desktop.restore_focus(visit.focus).map_err(Stop::from));
        }
        for fault in results.into_iter().filter_map(std::result::Result::err) {
            tracing::warn!(%fault, "could not give the desktop back as found");
        }
        self.last_visit = Some((self.clock.elapsed(), visit.focus));
        self.end_turn_if_done();
    }
}
