//! Reading what an executor reports.

use crate::domain::task::run::{Outcome, Status};
use crate::domain::text::shorten;

const LONGEST_MESSAGE: usize = 200;

/// `fault` is the executor's own sign of failure, which a claim of success cannot outweigh.
pub fn outcome(report: &[u8], fault: Option<String>) -> Outcome {
    // A script may log before it reports.
    let last_line = report.trim_ascii_end().rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
    match (serde_json::from_slice::<Outcome>(report).or_else(|_| serde_json::from_slice(last_line)), fault) {
        (Err(_) | Ok(Outcome { status: Status::Executed, .. }), Some(fault)) => Outcome::because(Status::Manual, fault),
        (Err(_), None) => Outcome::because(Status::Manual, "it reported no JSON object with a known status"),
        (Ok(outcome), _) => {
            let line = outcome.message.unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
            Outcome { message: Some(shorten(&line, LONGEST_MESSAGE)).filter(|line| !line.is_empty()), ..outcome }
        }
    }
}
