//! `demo`: the conversation beside each message's steps.

use std::path::PathBuf;

use anyhow::{Context, Result};
use unicode_width::UnicodeWidthStr;

use super::invocation::{Ending, Invocation};
use crate::domain::history::Author;
use crate::domain::lifecycle::State;
use crate::domain::task::TaskState;
use crate::sim::demo;
use crate::store::Store;
use crate::views::history::one_line;
use crate::views::ledger::{signals_seen, task_states};
use crate::views::turns::TurnStatus;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Scenario {
    /// Friends on WeChat and iMessage
    Chats,
    /// A request in a group that gets work done
    Refund,
}

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long, value_enum, default_value = "chats")]
    scenario: Scenario,
    /// Save each frame that the daemon captured in this folder
    #[arg(long, value_name = "FOLDER")]
    frames: Option<PathBuf>,
}

pub fn run(invocation: &Invocation, arguments: &Arguments) -> Result<Ending> {
    invocation.out.text("The real pipeline, reading a simulated WeChat window from its pixels.\n")?;
    let play = if arguments.scenario == Scenario::Refund { demo::play_refund } else { demo::play };
    let (mut stage, tally) = play(arguments.frames.is_some())?;
    invocation.out.text(&conversation(stage.scope()?.store)?)?;
    if let Some(folder) = &arguments.frames {
        std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        for (number, frame) in stage.world.lock().frames.iter().flatten().enumerate() {
            frame.save(&folder.join(format!("frame-{number:03}.png")))?;
        }
    }
    invocation.out.item(&tally, || {
        let counts = format!(
            "{} messages received, {} replies sent, {} doubled, {} misaddressed",
            tally.received, tally.sent, tally.duplicates, tally.misaddressed
        );
        let unlisted = "One sender was not listed: that chat was never opened, and nothing of it was stored.";
        let more =
            tally.executions.map_or(unlisted.to_owned(), |runs| format!("Runs that the executor counted: {runs}."));
        format!("\nThe WeChat client counted {counts}.\n{more}")
    })?;
    Ok(
        if tally.duplicates + tally.misaddressed > 0
            || tally.sent == 0
            || tally.executions.is_some_and(|runs| runs != 1)
        {
            Ending::Failed
        } else {
            Ending::Done
        },
    )
}

fn conversation(store: &Store) -> Result<String> {
    let mut lines = Vec::new();
    for record in store.latest_messages(100)? {
        let Some(turn) = record.turn.map(|turn| TurnStatus::read(store, turn)).transpose()? else { continue };
        let ledger = store.ledger_of(turn.turn)?;
        let (said, steps) = if record.author == Author::Them {
            let states: Vec<&str> =
                ledger.iter().map(|row| row.step.as_str()).filter(|step| step.parse::<State>().is_ok()).collect();
            let outcome = turn.outcome.map(|outcome| format!(" ({outcome})")).unwrap_or_default();
            (format!("{} on {}: {}", turn.person, turn.channel, one_line(&record)), states.join(" > ") + &outcome)
        } else {
            let text = store.attempts_of(turn.turn)?.pop().map(|attempt| attempt.text).unwrap_or_default();
            (
                format!("  ↳ {}", text.replace('\n', "\n    ")),
                format!("read back: {}", signals_seen(&ledger).join(", ")),
            )
        };
        let (first, rest) = said.split_once('\n').unwrap_or((&said, ""));
        lines.push(format!("{first}{}│ {steps}", " ".repeat(48_usize.saturating_sub(first.width()))));
        lines.extend(rest.lines().map(|line| format!("{line}{}│", " ".repeat(48_usize.saturating_sub(line.width())))));
    }
    for task in store.latest_tasks(10)? {
        let states: Vec<&str> = task_states(store, task.id)?.into_iter().map(TaskState::word).collect();
        lines.push(format!("{:<48}│ {}", format!("task {}", task.id), states.join(" > ")));
    }
    Ok(lines.join("\n"))
}
