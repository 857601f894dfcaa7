//! Any program that reads the context as JSON and prints an answer.

use super::{Agent, Failure, Settings};
use crate::domain::answer::Answer;
use crate::domain::context::Context;
use crate::system::process;

pub struct Program(pub Settings);

impl Agent for Program {
    fn draft(&self, context: &Context) -> Result<Answer, Failure> {
        let request = format!("{}\n", serde_json::json!(context));
        let output = run(&self.0.command, request.as_bytes(), &self.0)?;
        if !output.status.success() {
            return Err(Failure::outage(format!("the program ended with {}", output.status)));
        }
        // Unlike a model's, a program's stray output is more likely a trace than a reply.
        super::parse::object_in(&String::from_utf8_lossy(&output.stdout))
            .ok_or(Failure::Unusable("the program printed no JSON object with an action"))
    }
}

pub(super) fn run(words: &[String], input: &[u8], settings: &Settings) -> Result<process::Output, Failure> {
    process::run(&mut process::command(words, &settings.folder), input, settings.timeout()).map_err(|failure| {
        match failure {
            process::Failure::TooMuchOutput => Failure::Unusable("the program printed more than the limit of 1 MB"),
            other => Failure::outage(other),
        }
    })
}
