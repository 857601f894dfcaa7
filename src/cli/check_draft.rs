//! `check-draft`: every gate's verdict on a text, with nothing sent or stored.

use anyhow::Result;
use serde::Serialize;

use super::invocation::{Ending, Invocation};
use crate::domain::gates::{Gate, Verdict};
use crate::domain::language::{Language, say};
use crate::engine::{self, Scope};
use crate::wording::alerts::labelled;
use crate::wording::catalogue::translate;
use crate::wording::words::Word;

#[derive(clap::Args)]
pub struct Arguments {
    person: String,
    #[arg(allow_hyphen_values = true)]
    text: String,
    /// Judge the text as the reply to this message
    #[arg(long, value_name = "MESSAGE", allow_hyphen_values = true)]
    asked: Option<String>,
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

pub fn said(language: Language, verdict: Verdict) -> String {
    let why = translate(language, verdict.reason().unwrap_or_default());
    match verdict {
        Verdict::Pass => say!(language, "pass", "通过"),
        Verdict::Hold(_) => say!(language, "hold ({why})", "等你批准（{why}）"),
        Verdict::Redraft(_) => say!(language, "redraft ({why})", "重写（{why}）"),
        Verdict::Block(_) => say!(language, "block ({why})", "拦下（{why}）"),
    }
}

pub fn run(invocation: &Invocation, arguments: &Arguments) -> Result<Ending> {
    let (config, store) = invocation.config_and_store()?;
    let scope = Scope::new(&store, &config, jiff::ZonedDateTime::now(), fastrand::Rng::new());
    let party = config.party(&arguments.person)?;
    let review = match &arguments.asked {
        Some(asked) => engine::review_after(&scope, party, &arguments.text, asked)?,
        None => engine::review(&scope, party, &arguments.text)?,
    };
    for judged @ (gate, verdict) in &review.verdicts {
        invocation.out.item(&GateVerdict::of(judged), || match config.language {
            Language::English => format!("{gate:<12} {verdict}"),
            language => labelled(language, gate.said_in(language), &said(language, *verdict)),
        })?;
    }
    Ok(Ending::unfinished_if(review.gravest() != Verdict::Pass))
}
