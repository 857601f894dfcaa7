//! macOS. Nothing here needs a run loop; what needs a main thread is asked of a new process.

mod accessibility;
mod capture;
pub mod disclaim;
mod events;
mod focus;
mod layout;
mod pasteboard;
mod permissions;
mod private;
mod probe;
mod screenshot;
mod session;
mod versions;
mod windows;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use super::mac_rules::clipboard::Clipboard;
use super::mac_rules::keys::{self, Layout};
use super::mac_rules::permissions::Permission;
use super::mac_rules::recent::Recent;
use super::mac_rules::routes::Routes;
use super::{Client, Desktop, Focus, Key, Result, Session, Window};
use crate::system::frame::Frame;
use crate::system::geometry::Point;
use permissions::Permissions;

const LAYOUT_GOOD_FOR: Duration = Duration::from_secs(4);

pub fn answer_probe() -> Option<ExitCode> {
    probe::answer(permissions::grants)
}

pub struct Mac {
    client: Client,
    permissions: Permissions,
    routes: Routes,
    clipboard: Clipboard<pasteboard::General>,
    layout: Recent<Option<Layout>>,
}

impl Mac {
    pub fn new(client: Client) -> Self {
        Self {
            client,
            permissions: Permissions::default(),
            routes: capture::routes(),
            clipboard: Clipboard::default(),
            layout: Recent::default(),
        }
    }
}

impl Desktop for Mac {
    fn session(&mut self) -> Result<Session> {
        Ok(session::read())
    }

    fn windows(&mut self) -> Result<Vec<Window>> {
        self.permissions.require(Permission::Screen)?;
        let all = windows::all()?;
        Ok(windows::stack()?.client_windows(&all, &mut windows::Lookup::of(&self.client.bundle_id)))
    }

    fn capture(&mut self, window: &Window) -> Result<Frame> {
        self.routes.capture(window, Instant::now())
    }

    fn focus(&mut self) -> Result<Focus> {
        focus::read()
    }

    fn raise(&mut self, window: &Window) -> Result<()> {
        // Each application can have an input source of its own.
        self.layout = Recent::default();
        focus::raise_client(window.id, &self.client.bundle_id)
    }

    fn restore_focus(&mut self, focus: Focus) -> Result<()> {
        focus::restore(focus)
    }

    fn reaches_client(&mut self, at: Point) -> Result<bool> {
        self.permissions.require(Permission::Input)?;
        let hit = accessibility::process_at(at);
        Ok(windows::stack()?.reaches_client(at, hit, &mut windows::Lookup::of(&self.client.bundle_id)))
    }

    fn pointer(&mut self) -> Result<Point> {
        // Reading needs no permission, but this is how callers learn that input would be dropped.
        self.permissions.require(Permission::Input)?;
        events::pointer()
    }

    fn move_pointer(&mut self, to: Point) -> Result<()> {
        self.permissions.require(Permission::Input)?;
        events::move_pointer(to)
    }

    fn click(&mut self, at: Point) -> Result<()> {
        self.move_pointer(at)?;
        events::click(at)
    }

    fn right_click(&mut self, at: Point) -> Result<()> {
        self.move_pointer(at)?;
        events::right_click(at)
    }

    fn scroll(&mut self, at: Point, notches: i32) -> Result<()> {
        self.move_pointer(at)?;
        events::scroll(at, notches)
    }

    fn press(&mut self, key: Key) -> Result<()> {
        self.permissions.require(Permission::Input)?;
        events::press(&keys::stroke(key, || self.layout.get(Instant::now(), LAYOUT_GOOD_FOR, probe::layout))?)
    }

    fn clipboard_text(&mut self) -> Result<Option<String>> {
        self.clipboard.text()
    }

    fn set_clipboard_text(&mut self, text: &str) -> Result<()> {
        // A shortcut follows. Asking now keeps the wait out of the gap between the focus check and the key.
        keys::check(self.layout.get(Instant::now(), LAYOUT_GOOD_FOR / 2, probe::layout).as_ref())?;
        self.clipboard.set_text(text)
    }

    fn keep_clipboard(&mut self) -> Result<()> {
        self.clipboard.keep()
    }

    fn restore_clipboard(&mut self) -> Result<()> {
        self.clipboard.restore()
    }

    fn examine(&mut self) -> Vec<(&'static str, Result<String>)> {
        let layout = keys::check(probe::layout().as_ref());
        let stage_manager =
            if windows::is_stage_manager_on() { "on: a window must leave the strip to be read" } else { "off" };
        vec![
            ("clipboard", self.clipboard.check().map(String::from)),
            ("keyboard layout", layout.map(|()| "Command-A, C and V have keys".to_owned())),
            ("Stage Manager", Ok(stage_manager.to_owned())),
            ("other programs", disclaim::check().map(|()| "they start without our permissions".to_owned())),
        ]
    }

    fn versions(&mut self) -> Vec<(&'static str, String)> {
        vec![("macOS", versions::macos().to_owned()), ("client", versions::client(&self.client))]
    }
}
