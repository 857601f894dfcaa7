//! `check-draft`: every gate's verdict on a text, with nothing sent or stored.

use anyhow::Result;
use serde::Serialize;

use super::invocation::{Ending, Invocation};
use crate::domain::gates::{Gate, Verdict};
use crate::engine::{self, Scope};

#[derive(clap::Args)]
pub struct Arguments {
    person: String,
    #[arg(allow_hyphen_values = true)]
    text: String,
}

#[derive(Serialize)]
pub struct GateVerdict {
    gate: Gate,
    verdict: &'static str,
    reason: Option<&'static str>,
}

impl GateVerdict {
    pub fn of((gate, verdict): &(Gate, Verdict)) -> Self {
        Self { gate: *gate, verdict: verdict.word(), reason: verdict.reason() }
    }
}

pub fn run(invocation: &Invocation, arguments: &Arguments) -> Result<Ending> {
    let (config, store) = invocation.config_and_store()?;
    let scope = Scope::new(&store, &config, jiff::ZonedDateTime::now(), fastrand::Rng::new());
    let review = engine::review(&scope, config.party(&arguments.person)?, &arguments.text)?;
    for judged @ (gate, verdict) in &review.verdicts {
        invocation.out.item(&GateVerdict::of(judged), || format!("{gate:<12} {verdict}"))?;
    }
    Ok(Ending::unfinished_if(review.gravest() != Verdict::Pass))
}
