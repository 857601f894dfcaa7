//! Writing to the owner's own handle.

use std::sync::Arc;
use std::time::Duration;

use super::chats::chats_of;
use super::database::{Messages, Row};
use super::script::{Osascript, Ran, Way};
use super::settings::{NAME, Settings};
use crate::domain::message::Address;
use crate::domain::push::Unpushed;
use crate::system::clock::Clock;
use crate::system::foreign_db::{ForeignDb, Unreadable};
use crate::system::runtime;

#[derive(Clone)]
pub struct SelfChat {
    pub settings: Settings,
    pub handle: String,
    pub clock: Arc<dyn Clock>,
}

impl SelfChat {
    /// The text is looked for first. If that fails and an earlier try was `interrupted`, nothing is sent.
    /// Dropping the future kills the script; all that runs on blocking threads only reads.
    pub async fn send(&self, text: &str, interrupted: bool) -> Result<(), Unpushed> {
        let (this, sought) = (self.clone(), text.to_owned());
        let before = runtime::blocking(move || this.look(&mut ForeignDb::new(&this.settings.db), &sought)).await;
        match &before {
            Ok((_, Some(row))) if row.error == 0 => return Ok(()),
            Err(unreadable) if interrupted => return Err(Unpushed::Unknown(unreadable.to_string())),
            _ => {}
        }
        let (chat, failed_before) = before.unwrap_or_default();
        let osascript = Osascript::new(&self.settings);
        if let Some(why) = osascript.find_obstacle().await {
            return Err(Unpushed::TryAgain(why.to_owned()));
        }
        let mut ran = Ran::NotFound;
        if let Some(guid) = chat {
            ran = osascript.run_send(Way::Chat, &guid, text).await;
        }
        if matches!(ran, Ran::NotFound) {
            ran = osascript.run_send(Way::Participant, &self.handle, text).await;
        }
        let complaint = match ran {
            Ran::MayHaveSent(complaint) => complaint,
            Ran::Refused(why) => return Err(Unpushed::TryAgain(why)),
            Ran::NotFound => return Err(Unpushed::TryAgain("Messages does not know your handle".into())),
        };
        let (this, sought) = (self.clone(), text.to_owned());
        runtime::blocking(move || this.read_back(&sought, failed_before, complaint)).await
    }

    /// Waits for our new row to be marked as sent.
    fn read_back(&self, text: &str, failed_before: Option<Row>, complaint: Option<String>) -> Result<(), Unpushed> {
        let mut database = ForeignDb::new(&self.settings.db);
        let deadline = self.clock.elapsed() + self.settings.read_back.duration();
        let is_new = |row: &Row| failed_before.as_ref().is_none_or(|old| old.rowid != row.rowid);
        loop {
            match self.look(&mut database, text).map(|(_, row)| row.filter(is_new)) {
                Ok(Some(row)) if row.error != 0 => {
                    return Err(Unpushed::TryAgain("Messages marked it as failed".into()));
                }
                Ok(Some(row)) if row.sent => return Ok(()),
                Ok(_) if self.clock.elapsed() < deadline => self.clock.sleep(Duration::from_millis(50)),
                Ok(_) => return Err(Unpushed::Unknown(complaint.unwrap_or_else(|| "it was not seen to go".into()))),
                // The alert may well be about just that.
                Err(unreadable) => return Err(Unpushed::Unknown(unreadable.to_string())),
            }
        }
    }

    /// The self-chat's guid, and our latest row in it that starts as `text` does.
    fn look(&self, database: &mut ForeignDb, text: &str) -> Result<(Option<String>, Option<Row>), Unreadable> {
        let address = Address { channel: NAME.to_owned(), handle: self.handle.clone(), group: false };
        database.read(|connection| {
            let messages = Messages::new(connection)?;
            let mut chats = chats_of(&messages, &address, self.settings.region)?;
            // Drafts must not go by SMS.
            chats.retain(|guid| guid.starts_with("iMessage;") || guid.starts_with("any;"));
            let mut ours = Vec::new();
            for guid in &chats {
                ours.extend(messages.latest_in(guid, i64::MAX, 50)?);
            }
            ours.retain(|row| row.from_me && row.words().lines().next() == text.lines().next());
            Ok((chats.pop(), ours.into_iter().max_by_key(|row| row.rowid)))
        })
    }
}
