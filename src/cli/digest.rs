//! `digest`: what the owner missed, and what they owe.

use anyhow::Result;
use jiff::Timestamp;

use super::invocation::{Ending, Invocation};
use crate::domain::words::Period;
use crate::views::digest::{DigestLine, digest};
use crate::wording::digest as wording;

#[derive(clap::Args)]
pub struct Arguments {
    /// How far back to look, such as 8h or 3d; what is owed is shown however old it is
    #[arg(long, value_name = "LENGTH", default_value = "24h")]
    since: Period,
}

pub fn run(invocation: &Invocation, arguments: &Arguments) -> Result<Ending> {
    let ((config, store), now) = (invocation.config_and_store()?, Timestamp::now());
    let digest = digest(&store, &config, now - arguments.since.0)?;
    invocation.out.text(&wording::heading(config.language, &digest, now))?;
    for line in &digest.lines {
        invocation.out.item(&DigestLine::from(line), || wording::in_full(config.language, line, now))?;
    }
    Ok(Ending::Done)
}
