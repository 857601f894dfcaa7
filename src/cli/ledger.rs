//! `ledger`: every step, or the timeline of one message or turn.

use anyhow::Result;
use serde::Serialize;

use super::describe;
use super::invocation::{Ending, Invocation};
use super::output::Output;
use crate::domain::answer::Impression;
use crate::domain::ids::{MessageId, TurnId};
use crate::domain::language::Language;
use crate::store::LedgerRow;
use crate::views::history::one_line;
use crate::views::ledger::Timeline;
use crate::views::turns::TurnDetail;

#[derive(clap::Args)]
pub struct Arguments {
    /// A message's id, as `history` shows it
    message: Option<MessageId>,
    /// A turn's id, as `status` and alerts show it
    #[arg(long, conflicts_with = "message")]
    turn: Option<TurnId>,
    /// How many of the latest steps to show
    #[arg(long, default_value_t = 200)]
    limit: u32,
}

#[derive(Serialize)]
struct StepLine<'a> {
    #[serde(flatten)]
    row: &'a LedgerRow,
    #[serde(skip_serializing_if = "Option::is_none")]
    reading: Option<&'a Impression>,
}

pub fn run(invocation: &Invocation, arguments: &Arguments) -> Result<Ending> {
    let (_, store) = invocation.config_and_store()?;
    let out = &invocation.out;
    match (arguments.message, arguments.turn) {
        (Some(message), _) => match Timeline::of_message(&store, message)? {
            Timeline::Turn(turn) => print_turn(out, &turn)?,
            Timeline::NoTurn(found) => {
                out.item(&found, || format!("message {message} began no turn: {}", found.why))?
            }
        },
        (None, Some(turn)) => print_turn(out, &TurnDetail::read(&store, turn)?)?,
        (None, None) => print_steps(out, &store.latest_ledger(arguments.limit as usize)?)?,
    }
    Ok(Ending::Done)
}

fn print_turn(out: &Output, turn: &TurnDetail) -> Result<()> {
    out.text(&describe::turn(Language::English, &turn.status))?;
    for record in &turn.messages {
        out.text(&format!("  message {}: {}", record.id, one_line(record)))?;
    }
    if let Some(draft) = &turn.draft {
        out.text(&format!("  draft: {draft}"))?;
    }
    if let Some(reading) = &turn.reading {
        out.text(&describe::reading(Language::English, reading))?;
    }
    // The turn keeps only its latest reading.
    let read_at = turn.steps.iter().rposition(|row| row.step == "reading");
    turn.steps.iter().enumerate().try_for_each(|(number, row)| {
        let reading = turn.reading.as_ref().filter(|_| read_at == Some(number));
        out.item(&StepLine { row, reading }, || describe::step(row))
    })
}

pub fn print_steps(out: &Output, steps: &[LedgerRow]) -> Result<()> {
    steps.iter().try_for_each(|row| out.item(row, || describe::step(row)))
}
