//! `forget`: erasing someone, after a question if a person is there to answer it.

use std::io::IsTerminal;

use anyhow::{Context, Result, ensure};

use super::invocation::{Ending, Invocation};
use crate::domain::language::say;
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
    let began = jiff::Timestamp::now();
    let ending = invocation.order::<Forgotten>(&Command::Forget { person }, "Forgotten.")?;
    let Some(config) = invocation.config().ok().filter(|config| !crate::control::is_running(config)) else {
        return Ok(ending);
    };
    for bridge in crate::outside::tell_bridges_to_forget(&config, began)? {
        let warning = say!(
            invocation.language(),
            "warning: the bridge `{bridge}` has not erased its own copies; it is told again when the daemon starts",
            "注意：桥接程序 `{bridge}` 还没有删除它自己保存的内容；后台服务启动时会再通知它"
        );
        eprintln!("{warning}");
    }
    Ok(ending)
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
