//! `history`: one person's messages.

use anyhow::Result;
use serde::Serialize;

use super::invocation::{Ending, Invocation};
use super::output::{local, words};
use crate::domain::context::Entry;
use crate::domain::history::merge;
use crate::domain::lifecycle::{Outcome, State};

#[derive(clap::Args)]
pub struct Arguments {
    /// A person's or group's id
    person: String,
    /// Keep each channel's messages apart
    #[arg(long)]
    by_channel: bool,
    /// How many of the latest messages to show
    #[arg(long, default_value_t = 200)]
    limit: u32,
}

#[derive(Serialize)]
struct Line {
    #[serde(flatten)]
    entry: Entry,
    turn: Option<i64>,
    state: Option<State>,
    outcome: Option<Outcome>,
}

pub fn run(invocation: &Invocation, arguments: &Arguments) -> Result<Ending> {
    let (config, store) = invocation.config_and_store()?;
    let mut records = merge(store.history(&arguments.person, arguments.limit as usize)?);
    if records.is_empty() {
        config.party(&arguments.person)?;
    }
    if arguments.by_channel {
        records.sort_by(|a, b| a.address.channel.cmp(&b.address.channel));
    }
    for (index, record) in records.iter().enumerate() {
        let channel = &record.address.channel;
        if arguments.by_channel && (index == 0 || records[index - 1].address.channel != *channel) {
            invocation.out.text(&format!("== {channel}"))?;
        }
        let turn = record.turn.map(|turn| store.turn(turn)).transpose()?;
        let (state, outcome) = (turn.as_ref().map(|turn| turn.state), turn.and_then(|turn| turn.outcome));
        let line = Line {
            entry: Entry::new(record.clone(), &jiff::tz::TimeZone::system()),
            turn: record.turn,
            state,
            outcome,
        };
        invocation.out.item(&line, || {
            let standing = outcome
                .map(Outcome::word)
                .or(state.map(State::word))
                .map(|word| format!("  ({word})"))
                .unwrap_or_default();
            let about = if record.message.approximate { "~" } else { " " };
            format!(
                "{:>5} {about}{} {channel:<8} {:<5} {}{standing}",
                record.id,
                local(record.message.at),
                record.author,
                words(record)
            )
        })?;
    }
    Ok(Ending::Done)
}
