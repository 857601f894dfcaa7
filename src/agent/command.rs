//! Any program that reads the context as JSON and prints an answer.

use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;

use super::draft::Agent;
use super::{parse, stderr};
use crate::domain::answer::{Answer, Failure};
use crate::domain::context::Context;
use crate::system::process::{self, Program};

#[derive(Debug, Clone)]
pub struct Command {
    pub words: Vec<String>,
    pub timeout: Duration,
    /// The config's folder.
    pub folder: PathBuf,
}

impl Command {
    pub async fn run(&self, input: &[u8]) -> Result<process::Output, Failure> {
        let (program, mut complained) = (Program::configured(&self.words, &self.folder), Vec::new());
        let ended = program.run_noting(input, self.timeout, &mut complained).await;
        stderr::tell_any_listener(&complained);
        ended.map_err(|failure| match failure {
            process::Failure::TooMuchOutput => Failure::Unusable("the program printed more than the limit of 1 MB"),
            other => Failure::outage(other),
        })
    }
}

#[async_trait]
impl Agent for Command {
    async fn draft(&self, context: &Context) -> Result<Answer, Failure> {
        let output = self.run((serde_json::to_string(context).map_err(Failure::outage)? + "\n").as_bytes()).await?;
        if !output.status.success() {
            return Err(Failure::outage(format!("the program ended with {}", output.status)));
        }
        // Unlike a model's, a program's stray output is more likely a trace than a reply.
        parse::json_answer(&String::from_utf8_lossy(&output.stdout))?
            .ok_or(Failure::Unusable("the program printed no JSON object with an action"))
    }
}
