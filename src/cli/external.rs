//! `external`: the two calls that an agent outside the daemon needs.

use anyhow::{Context as _, Result};

use super::describe;
use super::invocation::{Ending, Invocation};
use crate::domain::context::Context;
use crate::domain::ids::TurnId;
use crate::domain::language::Language;
use crate::engine::Command;
use crate::views::turns::{TurnStatus, waiting_turns};

#[derive(clap::Subcommand)]
pub enum Arguments {
    /// List the turns that wait for a draft
    List,
    /// Print a turn's context, as a `command` agent would get it
    Load { turn: TurnId },
    /// Hand in the answer on standard input, as a `command` agent would print it
    Answer { turn: TurnId },
}

pub fn run(invocation: &Invocation, arguments: &Arguments) -> Result<Ending> {
    match *arguments {
        Arguments::List => {
            for status in waiting_turns(&invocation.config_and_store()?.1)? {
                invocation.out.item(&status, || describe::turn(Language::English, &status))?;
            }
        }
        Arguments::Load { turn } => {
            let context: Context = crate::control::request(&invocation.config()?, &Command::Load { turn })?;
            let indented = serde_json::to_string_pretty(&context)?;
            invocation.out.item(&context, || indented)?;
        }
        Arguments::Answer { turn } => {
            let answer = serde_json::from_reader(std::io::stdin())
                .context("standard input is not an answer such as {\"action\": \"reply\", \"text\": \"...\"}")?;
            return invocation.order::<TurnStatus>(
                &Command::HandIn { turn, answer },
                "Handed in. It passes the gates like any other draft.",
            );
        }
    }
    Ok(Ending::Done)
}
