//! OpenClaw, through `openclaw agent --json`.

use std::io::Write;

use serde_json::Value;

use super::{Agent, Failure, Settings, command, parse, prompt};
use crate::domain::answer::Answer;
use crate::domain::context::Context;

pub struct OpenClaw(pub Settings);

impl Agent for OpenClaw {
    fn draft(&self, context: &Context) -> Result<Answer, Failure> {
        // A private file keeps the chat out of the process list.
        let mut message = tempfile::NamedTempFile::new().map_err(Failure::outage)?;
        write!(message, "{}\n{}", prompt::instructions(&self.0, context), prompt::data(context))
            .map_err(Failure::outage)?;
        let mut words = if self.0.command.is_empty() { vec!["openclaw".to_owned()] } else { self.0.command.clone() };
        if !words.iter().any(|word| word == "agent") {
            words.push("agent".to_owned());
        }
        // All direct chats share one session by default, which would mix people's contexts.
        // OpenClaw ignores letter case in keys, and ids may hold any character.
        let session = format!("understudy-{}", hex::encode(&context.person.id));
        words.extend(
            ["--json", "--session-key", &session, "--message-file", &message.path().to_string_lossy()]
                .map(str::to_owned),
        );
        let output = command::run(&words, b"", &self.0)?;
        let printed = String::from_utf8_lossy(&output.stdout);
        let starts = std::iter::once(0).chain(printed.match_indices("\n{").map(|(index, _)| index));
        let report = starts.filter_map(|start| serde_json::from_str::<Value>(printed.get(start..)?).ok()).next();
        match report {
            Some(report) if output.status.success() => parse::answer(&reply_in(&report)?),
            None if output.status.success() => Err(Failure::Unusable("OpenClaw printed no JSON")),
            _ => Err(Failure::outage(format!("OpenClaw ended with {}", output.status))),
        }
    }
}

fn reply_in(report: &Value) -> Result<String, Failure> {
    match report["status"].as_str() {
        Some("in_flight") => return Err(Failure::outage("OpenClaw is still working on an earlier request")),
        Some("error" | "timeout") => return Err(Failure::outage("OpenClaw's run failed or timed out")),
        _ if report["ok"] == false => return Err(Failure::outage("OpenClaw reported an error")),
        _ => {}
    }
    let payloads = report["result"]["payloads"].as_array().or(report["payloads"].as_array()).into_iter().flatten();
    if payloads.clone().any(|payload| payload["isError"] == true) {
        return Err(Failure::outage("OpenClaw reported an error"));
    }
    let texts: Vec<&str> = payloads.filter_map(|payload| payload["text"].as_str()).collect();
    Ok(report["final"].as_str().map_or_else(|| texts.join("\n"), str::to_owned))
}
