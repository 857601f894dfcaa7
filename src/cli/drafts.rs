//! `drafts`: what waits for the owner's approval.

use anyhow::Result;
use serde_json::json;

use super::invocation::{Ending, Invocation};
use super::output::words;
use crate::domain::lifecycle::Wait;

/// `7` is turn 7's first held draft and `7.1` its next, so that approving what was shown can
/// never send a later draft. A task's confirmed values are numbered alike.
#[derive(Clone, Copy)]
pub struct VersionedId {
    pub id: i64,
    pub version: u32,
}

impl std::str::FromStr for VersionedId {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (id, version) = text.split_once('.').unwrap_or((text, "0"));
        Ok(Self { id: id.parse()?, version: version.parse()? })
    }
}

pub fn run(invocation: &Invocation) -> Result<Ending> {
    let (_, store) = invocation.config_and_store()?;
    let mut held = store.open_turns()?;
    held.retain(|turn| turn.waiting == Some(Wait::Approval));
    invocation.out.text(if held.is_empty() {
        "No draft is waiting."
    } else {
        "Answer with `approve ID`, `edit ID TEXT` or `reject ID`."
    })?;
    for turn in held {
        let id = if turn.progress.holds > 1 {
            format!("{}.{}", turn.id, turn.progress.holds - 1)
        } else {
            turn.id.to_string()
        };
        let messages: Vec<String> = store.messages_of(turn.id)?.iter().map(words).collect();
        let (draft, hold) = (turn.progress.draft.unwrap_or_default(), turn.progress.hold.unwrap_or_default());
        let value = json!({"id": id, "turn": turn.id, "person": turn.party, "channel": turn.address.channel, "messages": messages, "draft": draft, "hold": hold});
        invocation.out.item(&value, || {
            format!(
                "\n{id}  {} on {} ({hold})\n  them:  {}\n  draft: {draft}",
                turn.party,
                turn.address.channel,
                messages.join("\n         ")
            )
        })?;
    }
    Ok(Ending::Done)
}
