//! `send`: a message that the owner starts.

use anyhow::Result;

use super::describe;
use super::invocation::{Ending, Invocation};
use crate::domain::language::say;
use crate::domain::lifecycle::State;
use crate::engine::Command;
use crate::store::Store;
use crate::views::drafts::why_blocked;
use crate::views::turns::TurnStatus;
use crate::wording::catalogue::translate;

#[derive(clap::Args)]
pub struct Arguments {
    person: String,
    #[arg(allow_hyphen_values = true)]
    text: String,
    /// By default, the channel last used with this person
    #[arg(long)]
    channel: Option<String>,
    /// Repeating a command with the same id gives its result and sends nothing more
    #[arg(long, value_name = "ID")]
    request_id: Option<String>,
}

#[derive(serde::Serialize)]
struct Explained<'a> {
    #[serde(flatten)]
    turn: &'a TurnStatus,
    /// Why it is blocked.
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<&'a str>,
}

pub fn run(invocation: &Invocation, Arguments { person, text, channel, request_id }: Arguments) -> Result<Ending> {
    let turn = start(invocation, &Command::Send { person, channel, text, request_id })?;
    Ok(Ending::unfinished_if(turn.state != State::Closed))
}

/// Gives a command that begins a turn, follows that for up to a minute, and prints where it stands.
pub fn start(invocation: &Invocation, command: &Command) -> Result<TurnStatus> {
    let config = invocation.config()?;
    let TurnStatus { turn: id, .. } = crate::control::request(&config, command)?;
    let store = Store::open_to_read(&config.data_dir)?;
    let mut turn = TurnStatus::read(&store, id)?;
    for _ in 0..300 {
        if !turn.is_moving() || !crate::control::is_running(&config) {
            break;
        }
        std::thread::sleep(std::time::Duration::from_millis(200));
        turn = TurnStatus::read(&store, id)?;
    }
    let why = why_blocked(&store, &store.turn(id)?)?;
    invocation.out.item(&Explained { turn: &turn, why: why.as_deref() }, || {
        let language = invocation.language();
        let later = say!(language, "; it goes when the daemon runs", "；后台服务运行后就会发出");
        let why = why.as_ref().map(|why| format!("\n  {}", translate(language, why))).unwrap_or_default();
        describe::turn(language, &turn) + &why + if turn.state == State::Queued { &later } else { "" }
    })?;
    Ok(turn)
}
