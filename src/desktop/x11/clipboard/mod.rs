//! The clipboard. X stores none: the program that copied owns a selection, and answers whoever pastes.

mod fetch;
mod link;
mod serve;

use std::sync::mpsc::sync_channel;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use anyhow::{Result, ensure};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{Atom, ConnectionExt as _, EventMask};

use fetch::Fetcher;
use link::{Atoms, Format, Link, Offer, checked, hidden_window};

pub struct Clipboard {
    link: Arc<Link>,
    fetcher: Fetcher,
    serving: JoinHandle<()>,
    kept: Option<Vec<Format>>,
}

impl Clipboard {
    pub fn connect() -> Result<Self> {
        let (connection, screen) = x11rb::connect(None)?;
        let (root, atoms) = (connection.setup().roots[screen].root, Atoms::new(&connection)?.reply()?);
        let window = hidden_window(&connection, root, EventMask::STRUCTURE_NOTIFY)?;
        let link = Arc::new(Link { connection, root, atoms, window, offer: Mutex::default() });
        let (sender, arrivals) = sync_channel(64);
        let (fetcher, served) = (Fetcher::new(link.clone(), arrivals)?, link.clone());
        let serving = std::thread::spawn(move || serve::run(&served, &sender));
        Ok(Self { link, fetcher, serving, kept: None })
    }

    pub fn is_connected(&self) -> bool {
        !self.serving.is_finished()
    }

    pub fn text(&mut self) -> Result<Option<String>> {
        let utf8 = self.link.atoms.UTF8_STRING;
        let format = if self.link.owner()? == self.link.window {
            self.link.offer().formats.iter().find(|format| format.target == utf8).cloned()
        } else {
            self.fetcher.one(utf8)?
        };
        // Some owners answer every request with the one thing that they have.
        let text = format.filter(|format| format.kind == utf8);
        Ok(text.map(|format| String::from_utf8_lossy(&format.bytes).into_owned()))
    }

    pub fn set_text(&mut self, text: &str) -> Result<()> {
        let atoms = self.link.atoms;
        let format = |(target, text): (Atom, &str)| Format {
            target,
            kind: target,
            bits: 8,
            bytes: Arc::new(text.as_bytes().to_vec()),
        };
        let texts = [(atoms.UTF8_STRING, text), (atoms.PLAIN_TEXT, text), (atoms.PASSWORD_HINT, "secret")];
        self.put(texts.into_iter().map(format).collect())
    }

    pub fn keep(&mut self) -> Result<()> {
        self.kept = None;
        let owner = self.link.owner()?;
        let formats = match owner {
            x11rb::NONE => Vec::new(),
            ours if ours == self.link.window => self.link.offer().formats.clone(),
            _ => self.fetcher.all()?,
        };
        ensure!(self.link.owner()? == owner, "it changed while it was being read");
        self.kept = Some(formats);
        Ok(())
    }

    pub fn restore(&mut self) -> Result<()> {
        self.kept.take().map_or(Ok(()), |formats| self.put(formats))
    }

    /// With no formats, the clipboard is left without an owner, which is what empty means.
    fn put(&mut self, formats: Vec<Format>) -> Result<()> {
        let since = self.fetcher.server_time()?;
        let owner = if formats.is_empty() { x11rb::NONE } else { self.link.window };
        // Held until the selection is ours, so that the news of an earlier loss cannot wipe this offer.
        let mut offer = self.link.offer();
        *offer = Offer { formats, since };
        checked(
            &self.link.connection,
            self.link.connection.set_selection_owner(owner, self.link.atoms.CLIPBOARD, since)?,
        )?;
        ensure!(owner == x11rb::NONE || self.link.owner()? == owner, "another program took it at the same moment");
        Ok(())
    }
}

impl Drop for Clipboard {
    fn drop(&mut self) {
        let hint = self.link.atoms.PASSWORD_HINT;
        let targets: Vec<Atom> = self.link.offer().formats.iter().map(|format| format.target).collect();
        // Nothing more can be done about a failure here, and a broken connection ends the thread too.
        if !targets.is_empty() && !targets.contains(&hint) {
            let _ = self.fetcher.hand_to_manager();
        }
        let _ = self.link.connection.destroy_window(self.link.window);
        let _ = self.link.connection.flush();
    }
}
