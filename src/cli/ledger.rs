//! `ledger`: every step, or the timeline of one message or turn.

use anyhow::{Context, Result};

use super::describe;
use super::invocation::{Ending, Invocation};
use super::output::{local, words};
use crate::domain::history::Author;
use crate::views::turns::TurnStatus;

#[derive(clap::Args)]
pub struct Arguments {
    /// A message's id, as `history` shows it
    message: Option<i64>,
    /// A turn's id, as `status` and alerts show it
    #[arg(long, conflicts_with = "message")]
    turn: Option<i64>,
    /// How many of the latest steps to show
    #[arg(long, default_value_t = 200)]
    limit: u32,
}

pub fn run(invocation: &Invocation, arguments: &Arguments) -> Result<Ending> {
    let (_, store) = invocation.config_and_store()?;
    let out = &invocation.out;
    let record = arguments
        .message
        .map(|id| store.message(id)?.with_context(|| format!("there is no message {id}")))
        .transpose()?;
    let rows = match (record.as_ref().and_then(|record| record.turn).or(arguments.turn), &record) {
        (Some(turn), _) => {
            let turn = store.turn(turn)?;
            out.text(&describe::turn(&TurnStatus::of(&turn)))?;
            for record in store.messages_of(turn.id)? {
                out.text(&format!("  message {}: {}", record.id, words(&record)))?;
            }
            turn.progress.draft.iter().try_for_each(|draft| out.text(&format!("  draft: {draft}")))?;
            if let Some(reading) = turn.progress.answer.and_then(|answer| answer.reading) {
                out.text(&format!("  the agent's reading: {}", describe::details(&serde_json::json!(reading))))?;
            }
            store.ledger_of(turn.id)?
        }
        (None, Some(record)) => {
            let why = match record.author {
                Author::Owner | Author::Agent => "it is on your own side",
                _ if record.message.history => "it is from before the chat was listed or re-anchored",
                _ if !record.message.kind.is_spoken() => "it is a reaction or a notice",
                _ if record.address.group => "it does not mention the agent",
                _ => "it is an echo of the agent's own reply",
            };
            out.item(&serde_json::json!({"message": record.id, "turn": null, "why": why}), || {
                format!("message {} began no turn: {why}", record.id)
            })?;
            Vec::new()
        }
        (None, None) => store.latest_ledger(arguments.limit as usize)?,
    };
    rows.iter().try_for_each(|row| out.item(row, || describe::step(row)))?;
    Ok(Ending::Done)
}
