//! A program that reads the order as JSON. No shell is involved, and no value is an argument.

use super::{Order, Outcome, Settings, Status, report};
use crate::system::process::{self, Failure};

pub fn run(settings: &Settings, order: &Order) -> Outcome {
    let input = format!("{}\n", serde_json::json!(order));
    match process::run_tethered(
        &mut process::command(&settings.command, &settings.folder),
        input.as_bytes(),
        settings.timeout(),
    ) {
        Ok(output) => report::outcome(
            &output.stdout,
            (!output.status.success()).then(|| format!("it ended with {}", output.status)),
        ),
        Err(failure @ Failure::NotStarted { .. }) => Outcome::because(Status::Failed, failure),
        Err(failure) => Outcome::because(Status::Manual, failure),
    }
}
