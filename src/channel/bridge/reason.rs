//! What is wrong with a bridge. It gives a word, and we the sentence, which so has its Chinese and quotes no chat.

use crate::domain::health::{Condition, Health};
use crate::domain::text::shorten;

const LONGEST_REMEDY: usize = 80;

pub fn while_connected(reason: Option<&str>) -> Health {
    let cause = "a listed handle is not one that the messenger has, or a group is listed as a person";
    if reason == Some("bad-handle") { Health::new(Condition::Degraded, cause) } else { Health::ok() }
}

/// `None` for a dropped connection that is expected back, which is no news until the bridge's `timeout` is over.
pub fn health(reason: Option<&str>, remedy: Option<&str>) -> Option<Health> {
    let (condition, cause) = match reason.unwrap_or_default() {
        "reconnecting" => return None,
        "logged-out" => (Condition::LoggedOut, "the bridge is logged out"),
        "replaced" => (Condition::LoggedOut, "another program has taken over the bridge's login"),
        "refused" => (Condition::LoggedOut, "the messenger refuses this account; look at it on your phone"),
        "outdated" => (Condition::Failing, "the messenger refuses this version of the bridge; upgrade it"),
        "in-use" => (Condition::Failing, "another copy of the bridge is using its folder"),
        "storage" => (Condition::Failing, "the bridge cannot write to its folder"),
        "broken" => (Condition::Failing, "a part of the bridge is missing"),
        _ => (Condition::Disconnected, "the bridge says that it is disconnected"),
    };
    let with_remedy = |command| format!("{cause}; to mend it, run `{}`", shorten(command, LONGEST_REMEDY));
    Some(Health::new(condition, remedy.map_or_else(|| cause.to_owned(), with_remedy)))
}
