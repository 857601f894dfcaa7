//! `drafts`: what waits for the owner's approval.

use std::num::ParseIntError;
use std::str::FromStr;

use anyhow::Result;

use super::invocation::{Ending, Invocation};
use crate::domain::ids::TurnId;
use crate::domain::language::say;
use crate::engine::Command;
use crate::views::drafts::{HeldDraft, drafts};
use crate::views::turns::TurnStatus;

/// `7` is turn 7's first held draft and `7.1` its next, so that approving what was shown can
/// never send a later draft. A task's confirmed values are numbered alike.
#[derive(Clone, Copy)]
pub struct VersionedId<Id> {
    pub id: Id,
    pub version: u32,
}

impl<Id: FromStr<Err = ParseIntError>> FromStr for VersionedId<Id> {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (id, version) = text.split_once('.').unwrap_or((text, "0"));
        Ok(Self { id: id.parse()?, version: version.parse()? })
    }
}

pub fn redo(invocation: &Invocation, draft: VersionedId<TurnId>, text: String) -> Result<Ending> {
    let done = say!(super::pause::language(invocation), "The agent writes it again.", "助手会重写。");
    invocation.order::<TurnStatus>(&Command::Redo { turn: draft.id, version: draft.version, text }, &done)
}

pub fn run(invocation: &Invocation) -> Result<Ending> {
    let held = drafts(&invocation.config_and_store()?.1)?;
    invocation.out.text(if held.is_empty() {
        "No draft is waiting."
    } else {
        "Answer with `approve ID`, `edit ID TEXT`, `redo ID TEXT` or `reject ID`."
    })?;
    for item @ HeldDraft { id, person, channel, messages, draft, hold, .. } in &held {
        invocation.out.item(item, || {
            let hold = item.blocked.map_or_else(
                || hold.clone(),
                |_| {
                    say!(
                        super::pause::language(invocation),
                        "blocked, so it cannot be approved: {hold}",
                        "被拦下，不能直接批准：{hold}"
                    )
                },
            );
            let messages = messages.join("\n         ");
            format!("\n{id}  {person} on {channel} ({hold})\n  them:  {messages}\n  draft: {draft}")
        })?;
    }
    Ok(Ending::Done)
}
