//! Questions that only a process with the daemon's permissions can answer truly.

use serde::{Deserialize, Serialize};

use super::health::{Check, Health};
use super::message::Address;
use super::rehearsal::Rehearsal;

/// In a check's detail, what follows this is a program's own words.
pub const BEFORE_STDERR: &str = "\nThe end of its standard error:\n";

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "kebab-case")]
pub enum Inquiry {
    Doctor {
        send_test: bool,
    },
    /// Unless it may `act`, it only looks.
    Rehearsal {
        act: bool,
        frames: bool,
    },
    RecentChats,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    pub checks: Vec<Check>,
    pub chats: Vec<Address>,
    #[serde(default)]
    pub names: Vec<(Address, String)>,
    pub rehearsal: Option<Rehearsal>,
}

impl Findings {
    pub fn of_fault(channel: &str, health: Health) -> Self {
        Self { checks: vec![Check { check: channel.to_owned(), health }], ..Self::default() }
    }

    pub fn add(&mut self, more: Self) {
        self.checks.extend(more.checks);
        self.chats.extend(more.chats);
        self.names.extend(more.names);
        if let Some(more) = more.rehearsal {
            let all = self.rehearsal.get_or_insert_default();
            all.versions.extend(more.versions);
            all.steps.extend(more.steps);
            all.views.extend(more.views);
        }
    }
}
