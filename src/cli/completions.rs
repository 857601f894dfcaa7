//! `completions`: the script that teaches a shell our commands.

use anyhow::Result;
use serde::Serialize;

use super::invocation::{Ending, Invocation};

#[derive(Serialize)]
struct Completions<'a> {
    script: &'a str,
}

pub fn run(invocation: &Invocation, shell: clap_complete::Shell, mut command: clap::Command) -> Result<Ending> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "understudy", &mut script);
    let script = String::from_utf8(script)?;
    invocation.out.item(&Completions { script: &script }, || script.clone())?;
    Ok(Ending::Done)
}
