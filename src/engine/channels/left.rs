//! Whether a chat is left for the owner, and so is to be marked unread again.

use anyhow::Result;

use crate::domain::history::{Author, Record};
use crate::domain::lifecycle::{Outcome, Wait};
use crate::domain::message::{Address, Kind};
use crate::domain::turn::Turn;
use crate::store::Store;

/// How far back the last word of anyone but the agent is looked for.
const MESSAGES_SEARCHED: usize = 20;

/// `None` while a reply may be about to go, which would open the chat again.
pub fn is_left_for_owner(store: &Store, address: &Address) -> Result<Option<bool>> {
    let chat = store.chat(address)?;
    let unsettled = store.unsettled_in(chat.id)?;
    if unsettled.iter().any(is_under_way) {
        return Ok(None);
    }
    let is_a_persons = |record: &Record| {
        let kind = record.message.kind;
        record.address == *address && record.author != Author::Agent && kind.is_spoken() && kind != Kind::Note
    };
    let last = store.history(&chat.party, MESSAGES_SEARCHED)?.into_iter().rfind(is_a_persons);
    Ok(Some(match last.filter(|last| !last.message.history) {
        // What it holds could not be recorded.
        _ if chat.problem.is_some() => true,
        None => false,
        Some(last) if last.author == Author::Owner => false,
        Some(_) if !unsettled.is_empty() || !store.open_questions_in(chat.id)?.is_empty() => true,
        Some(last) => match last.turn {
            Some(turn) => store.turn(turn)?.outcome().is_some_and(sent_nothing),
            None => true,
        },
    }))
}

fn is_under_way(turn: &Turn) -> bool {
    use Wait::{Approval, Cap, OffDuty, Paused, QuietHours, Takeover};
    turn.is_open() && !matches!(turn.waits_for(), Some(Approval | Cap | OffDuty | Paused | QuietHours | Takeover))
}

/// An escalation counts only while its item is open.
fn sent_nothing(outcome: Outcome) -> bool {
    matches!(outcome, Outcome::Observed | Outcome::DryRun | Outcome::Pasted | Outcome::Skipped | Outcome::LeftToOwner)
}
