//! A program that reads the order as JSON. No shell is involved, and no value is an argument.

use std::time::Duration;

use super::report;
use crate::domain::task::run::{Order, Outcome, Status};
use crate::system::process::{Failure, Program};

pub async fn run(program: Program, order: &Order, deadline: Duration) -> Outcome {
    let input = serde_json::to_string(order).unwrap_or_default() + "\n";
    match program.run(input.as_bytes(), deadline).await {
        Ok(output) => report::outcome(
            &output.stdout,
            (!output.status.success()).then(|| format!("it ended with {}", output.status)),
        ),
        Err(failure @ Failure::NotStarted { .. }) => Outcome::because(Status::Failed, failure),
        Err(failure) => Outcome::because(Status::Manual, failure),
    }
}
