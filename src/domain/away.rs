//! What the owner has said of their absence, and how much of that each person's agent is told.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::iso_time::local_time;
use super::policy::Relationship;

/// How long an absence lasts that names no end.
pub const USUAL_LENGTH: SignedDuration = SignedDuration::from_hours(4);
pub const LONGEST_TEXT: usize = 200;
const BUSY: &str = "busy";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Away {
    pub text: String,
    pub until: Timestamp,
}

/// An absence as a request gives it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Absence {
    pub text: String,
    /// Local time, with its offset.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<String>,
}

impl Away {
    /// Where the owner is, and for how long their home is empty, is nothing for strangers or groups.
    pub fn told_to(self, group: bool, relationship: Option<Relationship>, zone: &TimeZone) -> Absence {
        let is_known = !group && relationship > Some(Relationship::Stranger);
        let until = local_time(self.until, zone);
        let text = if is_known && !self.text.is_empty() { self.text } else { BUSY.to_owned() };
        Absence { text, until: is_known.then_some(until) }
    }
}
