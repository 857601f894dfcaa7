//! A program that reads its input as JSON. No shell is involved, and no value is an argument.

use std::time::Duration;

use serde::Serialize;

use super::report::{Ending, Reply};
use crate::system::process::{Failure, Program};

pub async fn call(program: Program, input: &impl Serialize, deadline: Duration) -> Reply {
    let (input, mut stderr) = (serde_json::to_string(input).unwrap_or_default() + "\n", Vec::new());
    let ending = match program.run_noting(input.as_bytes(), deadline, &mut stderr).await {
        Ok(output) => Ending::Answered {
            fault: (!output.status.success()).then(|| format!("it ended with {}", output.status)),
            answer: output.stdout,
        },
        Err(failure @ Failure::NotStarted { .. }) => Ending::NotReached(failure.to_string()),
        Err(failure) => Ending::BrokeOff(failure.to_string()),
    };
    Reply { ending, stderr }
}
