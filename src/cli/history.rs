//! `history`: one person's messages.

use anyhow::Result;
use jiff::tz::TimeZone;

use super::invocation::{Ending, Invocation};
use super::output::local;
use crate::domain::lifecycle::{Outcome, State};
use crate::views::history::{HistoryLine, history, one_line};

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

pub fn run(invocation: &Invocation, arguments: &Arguments) -> Result<Ending> {
    let (config, store) = invocation.config_and_store()?;
    let mut lines = history(&store, &config, &arguments.person, arguments.limit as usize, &TimeZone::system())?;
    if arguments.by_channel {
        lines.sort_by(|a, b| a.entry.channel.cmp(&b.entry.channel));
    }
    let mut heading = None;
    for line in &lines {
        let channel = &line.entry.channel;
        if arguments.by_channel && heading.replace(channel) != Some(channel) {
            invocation.out.text(&format!("== {channel}"))?;
        }
        invocation.out.item(line, || describe(line))?;
    }
    Ok(Ending::Done)
}

fn describe(HistoryLine { record, state, outcome, .. }: &HistoryLine) -> String {
    let standing = outcome.map(Outcome::word).or(state.map(State::word));
    format!(
        "{:>5} {}{} {:<8} {:<5} {}{}",
        record.id,
        if record.message.approximate { "~" } else { " " },
        local(record.message.at),
        record.address.channel,
        record.author,
        one_line(record),
        standing.map(|word| format!("  ({word})")).unwrap_or_default()
    )
}
