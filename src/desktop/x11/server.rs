//! Requests to the X server.

use std::time::Duration;

use anyhow::{Result, ensure};
use x11rb::connection::Connection;
use x11rb::protocol::composite::{ConnectionExt as _, Redirect};
use x11rb::protocol::screensaver::{self, ConnectionExt as _};
use x11rb::protocol::xproto::{
    AtomEnum, ClientMessageEvent, ConnectionExt as _, EventMask, GrabMode, GrabStatus, ImageFormat, MapState,
};
use x11rb::rust_connection::RustConnection;

use crate::desktop::{Session, Window, WindowId};
use crate::system::frame::Frame;
use crate::system::geometry::Rect;

x11rb::atom_manager! {
    Atoms: AtomsCookie { _NET_ACTIVE_WINDOW, _NET_CLIENT_LIST, _NET_WM_NAME, }
}

pub struct Server {
    connection: RustConnection,
    root: WindowId,
    atoms: Atoms,
}

impl Server {
    pub fn connect() -> Result<Self> {
        let (connection, screen) = x11rb::connect(None)?;
        let (root, atoms) = (connection.setup().roots[screen].root, Atoms::new(&connection)?.reply()?);
        connection.composite_query_version(0, 4)?.reply()?;
        Ok(Self { connection, root, atoms })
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

    fn property(&self, window: WindowId, name: impl Into<u32>) -> Result<x11rb::protocol::xproto::GetPropertyReply> {
        Ok(self.connection.get_property(false, window, name.into(), AtomEnum::ANY, 0, 4096)?.reply()?)
    }

    pub fn wechat_windows(&self) -> Result<Vec<Window>> {
        let mut ids: Vec<WindowId> =
            self.property(self.root, self.atoms._NET_CLIENT_LIST)?.value32().into_iter().flatten().collect();
        // Pop-ups bypass the window manager.
        ids.extend(self.connection.query_tree(self.root)?.reply()?.children);
        ids.sort_unstable();
        ids.dedup();
        // A window that closes while we ask about it is simply not listed.
        Ok(ids.into_iter().filter_map(|id| self.describe(id).ok().flatten()).collect())
    }

    fn describe(&self, id: WindowId) -> Result<Option<Window>> {
        let class = self.property(id, AtomEnum::WM_CLASS)?.value;
        if !class
            .split(|byte| *byte == 0)
            .any(|name| name.eq_ignore_ascii_case(b"wechat") || name.eq_ignore_ascii_case(b"weixin"))
        {
            return Ok(None);
        }
        let size = self.connection.get_geometry(id)?.reply()?;
        let origin = self.connection.translate_coordinates(id, self.root, 0, 0)?.reply()?;
        Ok(Some(Window {
            id,
            title: String::from_utf8_lossy(&self.property(id, self.atoms._NET_WM_NAME)?.value).into_owned(),
            bounds: Rect::sized(origin.dst_x.into(), origin.dst_y.into(), size.width.into(), size.height.into()),
            visible: self.connection.get_window_attributes(id)?.reply()?.map_state == MapState::VIEWABLE,
            protected: false,
        }))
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
        Ok(self
            .property(self.root, self.atoms._NET_ACTIVE_WINDOW)?
            .value32()
            .and_then(|mut ids| ids.next())
            .filter(|id| *id != 0))
    }

    pub fn activate(&self, id: WindowId) -> Result<()> {
        ensure!(!self.keyboard_is_grabbed()?, "a screen locker or an open menu holds the keyboard");
        // Source 2 is a pager, whose requests window managers do not second-guess.
        let request = ClientMessageEvent::new(32, id, self.atoms._NET_ACTIVE_WINDOW, [2, x11rb::CURRENT_TIME, 0, 0, 0]);
        Ok(self
            .connection
            .send_event(false, self.root, EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY, request)?
            .check()?)
    }
}
