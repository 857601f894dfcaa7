//! Asking another program for the clipboard's content.

use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{Atom, AtomEnum, ConnectionExt as _, EventMask, GetPropertyReply, PropMode, Timestamp};
use x11rb::wrapper::ConnectionExt as _;

use super::link::{Format, Link, hidden_window};
use crate::desktop::WindowId;

/// For all formats together.
const MOST_BYTES: usize = 128 << 20;
/// For one format.
const PATIENCE: Duration = Duration::from_secs(5);
/// After this, no further format is asked for.
const TIME_FOR_ALL: Duration = Duration::from_secs(10);
/// After this, no further encoding of a picture is asked for.
const TIME_FOR_ENCODINGS: Duration = Duration::from_secs(2);

/// What the serving thread, which receives every event, passes on.
pub(super) enum Arrival {
    Answer { window: WindowId, refused: bool },
    Written { window: WindowId, at: Timestamp },
}

pub(super) struct Fetcher {
    link: Arc<Link>,
    arrivals: Receiver<Arrival>,
    /// Answers are written to a property of this window.
    inbox: WindowId,
}

impl Fetcher {
    pub fn new(link: Arc<Link>, arrivals: Receiver<Arrival>) -> Result<Self> {
        let inbox = hidden_window(&link.connection, link.root, EventMask::PROPERTY_CHANGE)?;
        Ok(Self { link, arrivals, inbox })
    }

    /// `None` if the clipboard does not have this format.
    pub fn one(&mut self, target: Atom) -> Result<Option<Format>> {
        self.fetch(target, MOST_BYTES)
    }

    /// Every format, in the owner's order. Toolkits offer a picture in a dozen encodings and make each
    /// on demand, so one of them is required, and the others are taken while time and room last.
    pub fn all(&mut self) -> Result<Vec<Format>> {
        let (start, targets) = (Instant::now(), self.targets()?);
        let encodings = self.spare_encodings(&targets)?;
        let mut formats: Vec<Format> = Vec::new();
        let room = |formats: &[Format]| MOST_BYTES - formats.iter().map(|format| format.bytes.len()).sum::<usize>();
        for target in targets.iter().filter(|target| !encodings.contains(target)) {
            ensure!(start.elapsed() < TIME_FOR_ALL, "the program that holds it takes too long to hand it over");
            let format = self.fetch(*target, room(&formats))?;
            formats.extend(format);
        }
        let start = Instant::now();
        for target in encodings.into_iter().take_while(|_| start.elapsed() < TIME_FOR_ENCODINGS) {
            let format = self.fetch(target, room(&formats)).ok().flatten();
            formats.extend(format);
        }
        formats.sort_by_key(|format| targets.iter().position(|target| *target == format.target));
        Ok(formats)
    }

    /// Those that are content, and not questions about it or orders to its owner.
    fn targets(&mut self) -> Result<Vec<Atom>> {
        let atoms = self.link.atoms;
        let Some(list) = self.one(atoms.TARGETS)?.filter(|list| list.bits == 32) else {
            return Ok(vec![atoms.UTF8_STRING, AtomEnum::STRING.into()]);
        };
        let no_content = [
            x11rb::NONE,
            atoms.TARGETS,
            atoms.MULTIPLE,
            atoms.TIMESTAMP,
            atoms.SAVE_TARGETS,
            atoms.DELETE,
            atoms.INSERT_PROPERTY,
            atoms.INSERT_SELECTION,
        ];
        let mut targets = Vec::new();
        for target in list.bytes.as_chunks::<4>().0.iter().map(|item| Atom::from_ne_bytes(*item)) {
            if !no_content.contains(&target) && !targets.contains(&target) {
                targets.push(target);
            }
        }
        Ok(targets)
    }

    /// The picture formats other than PNG, or without PNG, other than the first.
    fn spare_encodings(&self, targets: &[Atom]) -> Result<Vec<Atom>> {
        let mut pictures = Vec::new();
        for target in targets {
            let name = self.link.connection.get_atom_name(*target)?.reply()?.name;
            if name == b"image/png" {
                pictures.insert(0, *target);
            } else if name.starts_with(b"image/") || name == b"PIXMAP" || name == b"BITMAP" {
                pictures.push(*target);
            }
        }
        Ok(pictures.into_iter().skip(1).collect())
    }

    /// The server tells its time only in events, so this causes one.
    pub fn server_time(&self) -> Result<Timestamp> {
        self.arrivals.try_iter().for_each(drop);
        let (connection, property) = (&self.link.connection, self.link.atoms.UNDERSTUDY_INBOX);
        connection.change_property8(PropMode::REPLACE, self.inbox, property, AtomEnum::STRING, b"")?;
        connection.delete_property(self.inbox, property)?;
        self.await_writing(Instant::now() + PATIENCE)
    }

    /// Has a clipboard manager, if there is one, take over what we offer.
    pub fn hand_to_manager(&self) -> Result<()> {
        let atoms = self.link.atoms;
        self.request(atoms.CLIPBOARD_MANAGER, atoms.SAVE_TARGETS, Instant::now() + PATIENCE).map(drop)
    }

    fn fetch(&mut self, target: Atom, room: usize) -> Result<Option<Format>> {
        let fetched = self.transfer(target, room);
        if fetched.is_err() {
            // A late answer must not pass for the next one. The old window stays, because some
            // programs end if the window that they write to is gone.
            self.inbox = hidden_window(&self.link.connection, self.link.root, EventMask::PROPERTY_CHANGE)?;
        }
        fetched
    }

    fn transfer(&self, target: Atom, room: usize) -> Result<Option<Format>> {
        let deadline = Instant::now() + PATIENCE;
        if !self.request(self.link.atoms.CLIPBOARD, target, deadline)? {
            return Ok(None);
        }
        let mut content = self.take_inbox()?;
        if content.type_ == self.link.atoms.INCR {
            content = self.next_piece(deadline)?;
            let mut more = !content.value.is_empty();
            while more {
                let piece = self.next_piece(deadline)?;
                more = !piece.value.is_empty();
                ensure!(!more || piece.format == content.format, "the program that holds it garbles it");
                // An excess is still read to its end, or the owner would wait for us for ever.
                if content.value.len() <= room {
                    content.value.extend(piece.value);
                }
            }
        }
        ensure!(content.value.len() <= room, "it holds more than {} MB; copy something smaller", MOST_BYTES >> 20);
        let format = Format { target, kind: content.type_, bits: content.format, bytes: Arc::new(content.value) };
        Ok((format.kind != x11rb::NONE).then_some(format))
    }

    /// Whether the selection's owner did as asked.
    fn request(&self, selection: Atom, target: Atom, deadline: Instant) -> Result<bool> {
        self.arrivals.try_iter().for_each(drop);
        let property = self.link.atoms.UNDERSTUDY_INBOX;
        self.link.connection.convert_selection(self.inbox, selection, target, property, x11rb::CURRENT_TIME)?;
        loop {
            if let Arrival::Answer { window, refused } = self.next_arrival(deadline)?
                && window == self.inbox
            {
                return Ok(!refused);
            }
        }
    }

    fn next_piece(&self, deadline: Instant) -> Result<GetPropertyReply> {
        loop {
            self.await_writing(deadline)?;
            let piece = self.take_inbox()?;
            if piece.type_ != x11rb::NONE {
                return Ok(piece);
            }
        }
    }

    /// Taking a piece is also the request for the next.
    fn take_inbox(&self) -> Result<GetPropertyReply> {
        let (property, words) = (self.link.atoms.UNDERSTUDY_INBOX, (MOST_BYTES / 4 + 1) as u32);
        Ok(self.link.connection.get_property(true, self.inbox, property, AtomEnum::ANY, 0, words)?.reply()?)
    }

    fn await_writing(&self, deadline: Instant) -> Result<Timestamp> {
        loop {
            if let Arrival::Written { window, at } = self.next_arrival(deadline)?
                && window == self.inbox
            {
                return Ok(at);
            }
        }
    }

    fn next_arrival(&self, deadline: Instant) -> Result<Arrival> {
        self.link.connection.flush()?;
        let left = deadline.checked_duration_since(Instant::now());
        left.and_then(|left| self.arrivals.recv_timeout(left).ok()).context("the program that holds it does not answer")
    }
}
