//! The connection and the content that fetching and serving share.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use x11rb::connection::Connection;
use x11rb::cookie::VoidCookie;
use x11rb::protocol::xproto::{Atom, ConnectionExt as _, CreateWindowAux, EventMask, Timestamp, WindowClass};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use crate::desktop::WindowId;

x11rb::atom_manager! {
    pub Atoms: AtomsCookie {
        CLIPBOARD,
        CLIPBOARD_MANAGER,
        DELETE,
        INCR,
        INSERT_PROPERTY,
        INSERT_SELECTION,
        MULTIPLE,
        SAVE_TARGETS,
        TARGETS,
        TIMESTAMP,
        UNDERSTUDY_INBOX,
        UTF8_STRING,
        PLAIN_TEXT: b"text/plain;charset=utf-8",
        PASSWORD_HINT: b"x-kde-passwordManagerHint",
    }
}

/// The content in one format, exactly as its owner gave it.
#[derive(Clone)]
pub struct Format {
    /// The name that it is asked for by.
    pub target: Atom,
    pub kind: Atom,
    /// Per item: 8, 16 or 32.
    pub bits: u8,
    pub bytes: Arc<Vec<u8>>,
}

/// What we answer with while the selection is ours.
#[derive(Clone, Default)]
pub struct Offer {
    pub formats: Vec<Format>,
    pub since: Timestamp,
}

/// What the caller's thread and the serving thread share.
pub struct Link {
    pub connection: RustConnection,
    pub root: WindowId,
    pub atoms: Atoms,
    /// It owns the selection for us, and serving ends when it is destroyed.
    pub window: WindowId,
    pub offer: Mutex<Offer>,
}

impl Link {
    pub fn offer(&self) -> MutexGuard<'_, Offer> {
        self.offer.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn owner(&self) -> Result<WindowId> {
        Ok(self.connection.get_selection_owner(self.atoms.CLIPBOARD)?.reply()?.owner)
    }
}

/// `check` alone waits for ever if the serving thread has just read an event that this request caused.
pub fn checked(connection: &RustConnection, request: VoidCookie<RustConnection>) -> Result<()> {
    connection.sync()?;
    Ok(request.check()?)
}

pub fn hidden_window(connection: &RustConnection, root: WindowId, events: EventMask) -> Result<WindowId> {
    let (window, settings) = (connection.generate_id()?, CreateWindowAux::new().event_mask(events));
    checked(
        connection,
        connection.create_window(0, window, root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &settings)?,
    )?;
    Ok(window)
}
