//! Requests to the X server.

use std::time::Duration;

use anyhow::{Result, ensure};
use x11rb::connection::Connection;
use x11rb::cookie::Cookie;
use x11rb::protocol::composite::{ConnectionExt as _, Redirect};
use x11rb::protocol::screensaver::{self, ConnectionExt as _};
use x11rb::protocol::xproto::{
    AtomEnum, ClientMessageEvent, ConnectionExt as _, EventMask, GetPropertyReply, GrabMode, GrabStatus, ImageFormat,
    MapState,
};
use x11rb::rust_connection::RustConnection;

use crate::desktop::{Presence, Session, Window, WindowId};
use crate::system::frame::Frame;
use crate::system::geometry::{Point, Rect};

x11rb::atom_manager! {
    Atoms: AtomsCookie {
        _NET_ACTIVE_WINDOW,
        _NET_CLIENT_LIST,
        _NET_CURRENT_DESKTOP,
        _NET_SUPPORTING_WM_CHECK,
        _NET_WM_DESKTOP,
        _NET_WM_NAME,
        _NET_WM_STATE,
        _NET_WM_STATE_HIDDEN,
    }
}

const ALL_DESKTOPS: u32 = u32::MAX;

pub struct Server {
    connection: RustConnection,
    root: WindowId,
    atoms: Atoms,
    /// Of the client's windows.
    classes: Vec<String>,
}

impl Server {
    pub fn connect(classes: Vec<String>) -> Result<Self> {
        let (connection, screen) = x11rb::connect(None)?;
        let (root, atoms) = (connection.setup().roots[screen].root, Atoms::new(&connection)?.reply()?);
        connection.composite_query_version(0, 4)?.reply()?;
        Ok(Self { connection, root, atoms, classes })
    }

    /// A closed connection shows on reading, which costs no round trip.
    pub fn is_connected(&self) -> bool {
        loop {
            match self.connection.poll_for_event() {
                Ok(Some(_)) => {}
                drained => return drained.is_ok(),
            }
        }
    }

    pub fn session(&self) -> Result<Session> {
        let saver = self.connection.screensaver_query_info(self.root)?.reply()?;
        let blanked = saver.state == u8::from(screensaver::State::ON);
        Ok(Session {
            locked: blanked && self.keyboard_is_grabbed()?,
            idle: Duration::from_millis(saver.ms_since_user_input.into()),
        })
    }

    /// X has no lock of its own; what every locker does is take the keyboard.
    fn keyboard_is_grabbed(&self) -> Result<bool> {
        let grab = self
            .connection
            .grab_keyboard(false, self.root, x11rb::CURRENT_TIME, GrabMode::ASYNC, GrabMode::ASYNC)?
            .reply()?;
        self.connection.ungrab_keyboard(x11rb::CURRENT_TIME)?.check()?;
        Ok(grab.status != GrabStatus::SUCCESS)
    }

    fn ask_for(&self, window: WindowId, name: impl Into<u32>) -> Result<Cookie<'_, RustConnection, GetPropertyReply>> {
        Ok(self.connection.get_property(false, window, name.into(), AtomEnum::ANY, 0, 4096)?)
    }

    fn property(&self, window: WindowId, name: impl Into<u32>) -> Result<GetPropertyReply> {
        Ok(self.ask_for(window, name)?.reply()?)
    }

    fn numbers(&self, window: WindowId, name: u32) -> Result<Vec<u32>> {
        let property = self.property(window, name)?;
        Ok(property.value32().into_iter().flatten().collect())
    }

    fn number(&self, window: WindowId, name: u32) -> Result<Option<u32>> {
        Ok(self.numbers(window, name)?.first().copied())
    }

    fn title(&self, id: WindowId) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.property(id, self.atoms._NET_WM_NAME)?.value).into_owned())
    }

    pub fn versions(&self) -> Result<Vec<(&'static str, String)>> {
        let setup = self.connection.setup();
        let server = format!("{} {}", String::from_utf8_lossy(&setup.vendor), setup.release_number);
        // A window manager that has ended leaves the id of a window that is gone.
        let manager = self.number(self.root, self.atoms._NET_SUPPORTING_WM_CHECK)?.and_then(|id| self.title(id).ok());
        Ok(vec![("X server", server), ("window manager", manager.unwrap_or_else(|| "none".to_owned()))])
    }

    pub fn client_windows(&self) -> Result<Vec<Window>> {
        let mut ids = self.numbers(self.root, self.atoms._NET_CLIENT_LIST)?;
        // Pop-ups bypass the window manager.
        ids.extend(self.connection.query_tree(self.root)?.reply()?.children);
        ids.sort_unstable();
        ids.dedup();
        // Every look and click lists the windows, so all are asked about in one round trip.
        let classes = ids.iter().map(|id| self.ask_for(*id, AtomEnum::WM_CLASS)).collect::<Result<Vec<_>>>()?;
        // A window that closes while we ask about it is simply not listed.
        let clients =
            ids.into_iter().zip(classes).filter_map(|(id, class)| self.is_clients(&class.reply().ok()?).then_some(id));
        Ok(clients.filter_map(|id| self.describe(id).ok()).collect())
    }

    fn is_client(&self, id: WindowId) -> Result<bool> {
        Ok(self.is_clients(&self.property(id, AtomEnum::WM_CLASS)?))
    }

    fn is_clients(&self, class: &GetPropertyReply) -> bool {
        let mut names = class.value.split(|byte| *byte == 0);
        names.any(|name| self.classes.iter().any(|class| name.eq_ignore_ascii_case(class.as_bytes())))
    }

    fn describe(&self, id: WindowId) -> Result<Window> {
        let (size, origin, attributes) = (
            self.connection.get_geometry(id)?,
            self.connection.translate_coordinates(id, self.root, 0, 0)?,
            self.connection.get_window_attributes(id)?,
        );
        let (title, size, origin, attributes) = (self.title(id)?, size.reply()?, origin.reply()?, attributes.reply()?);
        Ok(Window {
            id,
            title,
            bounds: Rect::sized(origin.dst_x.into(), origin.dst_y.into(), size.width.into(), size.height.into()),
            presence: self.presence(id, attributes.map_state)?,
            protected: false,
            is_pop_up: attributes.override_redirect,
        })
    }

    /// Never `Covered`, because a redirected window goes on painting.
    fn presence(&self, id: WindowId, map_state: MapState) -> Result<Presence> {
        if map_state == MapState::VIEWABLE {
            return Ok(Presence::Shown);
        }
        let minimised = self.numbers(id, self.atoms._NET_WM_STATE)?.contains(&self.atoms._NET_WM_STATE_HIDDEN);
        Ok(if minimised || self.other_desktop_of(id)?.is_none() { Presence::Minimised } else { Presence::Elsewhere })
    }

    fn current_desktop(&self) -> Result<Option<u32>> {
        self.number(self.root, self.atoms._NET_CURRENT_DESKTOP)
    }

    /// The window's desktop, unless that is the one on show.
    fn other_desktop_of(&self, id: WindowId) -> Result<Option<u32>> {
        let (desktop, current) = (self.number(id, self.atoms._NET_WM_DESKTOP)?, self.current_desktop()?);
        Ok(desktop.filter(|desktop| *desktop != ALL_DESKTOPS && Some(*desktop) != current))
    }

    /// Descends as a click would: through the window manager's frame, and past what lets input through.
    pub fn is_client_at(&self, at: Point) -> Result<bool> {
        let (x, y) = (i16::try_from(at.x)?, i16::try_from(at.y)?);
        let child_of = |window: WindowId| -> Result<WindowId> {
            Ok(self.connection.translate_coordinates(self.root, window, x, y)?.reply()?.child)
        };
        let mut window = child_of(self.root)?;
        // A window that closes while we ask about it gets no click.
        while window != x11rb::NONE && !self.is_client(window).unwrap_or(false) {
            window = child_of(window).unwrap_or(x11rb::NONE);
        }
        Ok(window != x11rb::NONE)
    }

    pub fn capture(&self, id: WindowId) -> Result<Frame> {
        let pixmap = self.connection.generate_id()?;
        // A redirected window keeps its own pixels even where another covers it.
        if self.connection.composite_name_window_pixmap(id, pixmap)?.check().is_err() {
            self.connection.composite_redirect_window(id, Redirect::AUTOMATIC)?.check()?;
            // Until the client repaints, its covered parts hold what covers them.
            std::thread::sleep(Duration::from_millis(200));
            self.connection.composite_name_window_pixmap(id, pixmap)?.check()?;
        }
        let size = self.connection.get_geometry(pixmap)?.reply()?;
        let image = self
            .connection
            .get_image(ImageFormat::Z_PIXMAP, pixmap, 0, 0, size.width, size.height, u32::MAX)?
            .reply()?;
        self.connection.free_pixmap(pixmap)?.check()?;
        ensure!(image.depth >= 24, "the display has {} bits of colour, and 24 are needed", image.depth);
        Frame::from_bgra(size.width.into(), size.height.into(), usize::from(size.width) * 4, &image.data)
    }

    pub fn active_window(&self) -> Result<Option<WindowId>> {
        Ok(self.number(self.root, self.atoms._NET_ACTIVE_WINDOW)?.filter(|id| *id != x11rb::NONE))
    }

    /// Gives the desktop that was on show, if it had to be left.
    pub fn activate(&self, id: WindowId) -> Result<Option<u32>> {
        ensure!(!self.keyboard_is_grabbed()?, "a screen locker or an open menu holds the keyboard");
        let mut left = None;
        // Otherwise some window managers only flash the window, and others move it to this desktop.
        if let Some(desktop) = self.other_desktop_of(id)? {
            left = self.current_desktop()?;
            self.show_desktop(desktop)?;
        }
        // Source 2 is a pager, whose requests window managers do not second-guess.
        self.tell_manager(id, self.atoms._NET_ACTIVE_WINDOW, 2)?;
        Ok(left)
    }

    pub fn show_desktop(&self, desktop: u32) -> Result<()> {
        self.tell_manager(self.root, self.atoms._NET_CURRENT_DESKTOP, desktop)
    }

    fn tell_manager(&self, about: WindowId, message: u32, value: u32) -> Result<()> {
        let request = ClientMessageEvent::new(32, about, message, [value, x11rb::CURRENT_TIME, 0, 0, 0]);
        Ok(self
            .connection
            .send_event(false, self.root, EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY, request)?
            .check()?)
    }
}
