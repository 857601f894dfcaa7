//! Asking the agents about an imagined message, in this process.

use std::sync::Arc;

use anyhow::Result;

use super::wiring::{Real, Wiring};
use crate::agent;
use crate::domain::trial::{Consultation, Report};
use crate::engine::{Candidate, Step, Trial};
use crate::store::Sandbox;
use crate::system::clock::SystemClock;
use crate::system::runtime;

pub fn try_here(mut trial: Trial, mut sandbox: Sandbox) -> Result<Report> {
    let wiring = Real::new(Arc::new(SystemClock::default()));
    loop {
        let candidates = match sandbox.run(|store| trial.replay(store))? {
            Step::Ask(candidates) => candidates,
            Step::Done(report) => return Ok(*report),
        };
        let mut round = Vec::new();
        for Candidate { agent: name, context } in candidates {
            let agent = wiring.agent(trial.config(), &name);
            let (result, stderr) = agent.map(|agent| runtime::wait(agent::overheard(agent.draft(&context)))).unzip();
            let has_failed = matches!(result, Some(Err(_)));
            round.push(Consultation { agent: name, request: context, result, stderr: stderr.flatten() });
            if !has_failed {
                break;
            }
        }
        trial.take(round);
    }
}
