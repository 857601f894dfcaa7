//! Why a provider will not answer. Its own words may quote the chat, so none of them is passed on.

use crate::domain::answer::Ground;

/// `cue` is the one of our own fixed words by which the ground was known.
pub fn by_server(status: u16, ground: Ground, cue: Option<&'static str>) -> String {
    let cue = cue.map(|cue| format!(", {cue}")).unwrap_or_default();
    format!("the server refused the request (HTTP {status}{cue}): {}", of(ground))
}

pub fn of(ground: Ground) -> String {
    match ground {
        Ground::Content => "the provider's content filter objects to something in this conversation",
        Ground::Size => "it is too long for the model's context; lower `memory.budget`, or give the model more context",
        Ground::Credit => "the account is out of credit or quota",
        Ground::Key => "the key is wrong or may not do this; check the key",
        Ground::Model => "it has no such model or address; check `url` and `model`",
        Ground::Pictures => "its model takes no pictures; choose one that does, or take `vision` out",
        Ground::Request => "it finds the request invalid; its own log says why, and `extra_body` can add what it needs",
    }
    .to_owned()
}
