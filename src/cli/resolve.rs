//! `resolve`: the owner settles what the daemon cannot.

use anyhow::{Context, Result};
use clap::ArgGroup;

use super::invocation::{Ending, Invocation};
use crate::domain::ids::TurnId;
use crate::domain::turn::Resolution;
use crate::engine::Command;
use crate::views::replies::Reanchored;
use crate::views::turns::TurnStatus;

#[derive(clap::Args)]
#[command(group(ArgGroup::new("how").required(true).args(["sent", "not_sent", "retry", "dismiss", "reanchor"])))]
pub struct Arguments {
    /// The blocked turn
    #[arg(required_unless_present = "reanchor", conflicts_with = "reanchor")]
    turn: Option<TurnId>,
    /// You have seen the reply in the chat
    #[arg(long)]
    sent: bool,
    /// The reply is not in the chat; close the turn without sending it
    #[arg(long)]
    not_sent: bool,
    /// Draft again for a turn that sent nothing
    #[arg(long)]
    retry: bool,
    /// Close a turn that sent nothing
    #[arg(long)]
    dismiss: bool,
    /// Trust this person's chat as it is now; what it shows becomes history
    #[arg(long, value_name = "PERSON")]
    reanchor: Option<String>,
}

pub fn run(invocation: &Invocation, arguments: Arguments) -> Result<Ending> {
    if let Some(person) = arguments.reanchor {
        return invocation.order::<Reanchored>(
            &Command::Reanchor { person },
            "The chat will be read anew. What it shows now stays unanswered.",
        );
    }
    let choices = [
        (arguments.sent, Resolution::Sent),
        (arguments.not_sent, Resolution::NotSent),
        (arguments.retry, Resolution::Retry),
    ];
    let resolution =
        choices.into_iter().find(|(chosen, _)| *chosen).map_or(Resolution::Dismiss, |(_, resolution)| resolution);
    invocation.order::<TurnStatus>(
        &Command::Resolve { turn: arguments.turn.context("which turn?")?, resolution },
        "Resolved.",
    )
}
