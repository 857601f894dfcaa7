//! `check-draft`: every gate's verdict on a text, with nothing sent or stored.

use anyhow::Result;
use serde::Serialize;

use super::invocation::{Ending, Invocation};
use crate::daemon::desk::Desk;
use crate::domain::gates::{Gate, Verdict};

#[derive(clap::Args)]
pub struct Arguments {
    person: String,
    #[arg(allow_hyphen_values = true)]
    text: String,
}

#[derive(Serialize)]
struct GateVerdict {
    gate: Gate,
    verdict: &'static str,
    reason: Option<&'static str>,
}

pub fn run(invocation: &Invocation, arguments: &Arguments) -> Result<Ending> {
    let (config, store) = invocation.config_and_store()?;
    let desk = Desk { store: &store, config: &config, local: jiff::ZonedDateTime::now() };
    let review = desk.review(config.party(&arguments.person)?, &arguments.text, None)?;
    for (gate, verdict) in &review.verdicts {
        let line = GateVerdict { gate: *gate, verdict: verdict.word(), reason: verdict.reason() };
        invocation.out.item(&line, || format!("{gate:<12} {verdict}"))?;
    }
    Ok(Ending::unfinished_if(review.gravest() != Verdict::Pass))
}
