//! Messages.app, and what can go wrong between it and `chat.db`.

use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use understudy::internal::channel::imessage::script::{Ran, Sender, Way};
use understudy::internal::domain::health::Health;
use understudy::internal::sim::messages_app::MessagesApp;

use super::cast::{HANDLES, Place};

/// Sends through a function, which needs no permission.
pub struct Sending<F>(pub F);

impl<F: Fn(Way, &str, &str) -> Ran + Send + Sync> Sender for Sending<F> {
    fn obstacle(&self) -> Option<&'static str> {
        None
    }

    fn check(&self) -> Result<(), Health> {
        Ok(())
    }

    fn send(&self, way: Way, recipient: &str, text: &str) -> Ran {
        self.0(way, recipient, text)
    }
}

enum Late {
    Join(i64),
    Row { from_me: bool, text: String, at: Timestamp },
}

pub struct Messages {
    app: MessagesApp,
    late: Vec<(Timestamp, &'static str, Late)>,
    pub received: Vec<(Place, String)>,
    /// With `Some`, things go wrong.
    pub unwell: Option<fastrand::Rng>,
}

impl Messages {
    pub fn new(path: &Path) -> Self {
        Self { app: MessagesApp::open(path).unwrap(), late: Vec::new(), received: Vec::new(), unwell: None }
    }

    fn roll(&mut self, now: Timestamp) -> (u8, Timestamp) {
        let roll = |random: &mut fastrand::Rng| (random.u8(..16), now + SignedDuration::from_secs(random.i64(1..60)));
        self.unwell.as_mut().map_or((u8::MAX, now), roll)
    }

    pub fn arrive(&mut self, handle: &'static str, text: &str, now: Timestamp) {
        self.arrive_with(handle, text, None, now);
    }

    /// `file` is an attachment's type and path.
    pub fn arrive_with(&mut self, handle: &'static str, text: &str, file: Option<(&str, &str)>, now: Timestamp) {
        let row = self.app.insert(handle, false, text, now).unwrap();
        file.into_iter().for_each(|(mime, path)| self.app.attach(row, Some(mime), path).unwrap());
        match self.roll(now) {
            (0 | 1, later) => return self.late.push((later, handle, Late::Join(row))),
            // iCloud brings it again, under a new row id and guid.
            (2 | 3, later) => {
                self.late.push((later, handle, Late::Row { from_me: false, text: text.to_owned(), at: now }))
            }
            _ => {}
        }
        self.app.join(row, &format!("iMessage;-;{handle}")).unwrap();
    }

    pub fn catch_up(&mut self, now: Timestamp) {
        for (_, handle, late) in self.late.extract_if(.., |(due, ..)| *due <= now) {
            match late {
                Late::Join(row) => self.app.join(row, &format!("iMessage;-;{handle}")).unwrap(),
                Late::Row { from_me, text, at } => drop(self.app.add(handle, from_me, &text, at).unwrap()),
            }
        }
    }

    pub fn send(&mut self, way: Way, recipient: &str, text: &str, now: Timestamp) -> Ran {
        let handle = *HANDLES.iter().find(|handle| recipient.ends_with(**handle)).unwrap();
        let (roll, later) = self.roll(now);
        match roll {
            0 if way == Way::Chat => return Ran::NotFound,
            1 => return Ran::MayHaveSent(Some("it timed out before sending".into())),
            2 => {
                let row = self.app.add(handle, true, text, now).unwrap();
                self.app.0.execute("UPDATE message SET error = 22, is_sent = 0 WHERE ROWID = ?", [row]).unwrap();
                return Ran::MayHaveSent(None);
            }
            3 | 4 => self.late.push((later, handle, Late::Row { from_me: true, text: text.to_owned(), at: now })),
            // A ghost row, though the message went.
            5 => drop(self.app.insert(handle, true, "", now).unwrap()),
            _ => drop(self.app.add(handle, true, text, now).unwrap()),
        }
        self.received.push((Place::IMessage(handle), text.to_owned()));
        Ran::MayHaveSent((roll == 6).then(|| "it timed out after sending".into()))
    }
}
