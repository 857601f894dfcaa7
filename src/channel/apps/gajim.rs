//! Gajim: its description, and the one setting of its own that the description rests on.

use std::path::Path;

use crate::domain::health::{Condition, Health};
use crate::system::foreign_db::ForeignDb;

pub const NAME: &str = "gajim";
pub const DESCRIPTION: &str = include_str!("gajim.toml");
pub const USUAL_SETTINGS: &str = "~/.config/gajim/settings.sqlite";

/// Gajim's own settings. Only one value is read, and none of an account's.
pub struct Preferences(ForeignDb);

impl Preferences {
    pub fn at(path: &Path) -> Self {
        Self(ForeignDb::new(path))
    }

    /// Gajim joins messages whose senders have one name, so a contact who takes the owner's name would write under
    /// the owner's heading. The pixels do not show that, so nothing is read while it is on.
    pub fn check(&mut self) -> Result<(), Health> {
        const MERGES: &str = "SELECT settings ->> 'chat_merge_consecutive_nickname' FROM settings WHERE name = 'app'";
        match self.0.read(|connection| connection.query_row(MERGES, [], |row| row.get::<_, Option<bool>>(0))) {
            Ok(Some(false)) => Ok(()),
            Ok(_) => Err(Health::new(
                Condition::CannotSee,
                "Gajim joins messages under one name, which hides who wrote them: turn `chat_merge_consecutive_nickname` off in its Advanced Configuration Editor",
            )),
            Err(unreadable) => {
                Err(Health::new(Condition::Unreadable, format!("{unreadable}; check apps.gajim.preferences")))
            }
        }
    }
}
