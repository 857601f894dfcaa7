//! `forget`: erasing someone, after a question if a person is there to answer it.

use std::io::IsTerminal;

use anyhow::{Context, Result, ensure};

use super::invocation::{Ending, Invocation};
use crate::engine::Command;
use crate::views::people::ids_to_forget;
use crate::views::replies::Forgotten;

#[derive(clap::Args)]
pub struct Arguments {
    person: String,
    /// Do not ask first
    #[arg(long)]
    yes: bool,
}

pub fn run(invocation: &Invocation, Arguments { person, yes }: Arguments) -> Result<Ending> {
    if !yes && !invocation.out.json && std::io::stdin().is_terminal() {
        eprint!("{}Erase them for good? [y/N] ", what_goes(invocation, &person)?);
        let mut answer = String::new();
        std::io::stdin().read_line(&mut answer).context("cannot read your answer")?;
        ensure!(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()), "nothing was erased");
    }
    invocation.order::<Forgotten>(&Command::Forget { person }, "Forgotten.")
}

fn what_goes(invocation: &Invocation, person: &str) -> Result<String> {
    // A running daemon takes the command even while the config is broken.
    if invocation.config().is_err() {
        return Ok(format!("This erases the messages, facts and summary of `{person}`.\n"));
    }
    let (config, store) = invocation.config_and_store()?;
    let describe = |id: &String| {
        let theirs = store.belongings(id)?;
        let elsewhere: String = theirs.hosts.iter().map(|host| format!(", and their part in `{host}`")).collect();
        let (messages, facts) = (theirs.messages.len(), store.facts(id)?.len());
        Ok(format!("This erases the messages ({messages}), facts ({facts}) and summary of `{id}`{elsewhere}.\n"))
    };
    ids_to_forget(&store, &config, person)?.iter().map(describe).collect()
}
