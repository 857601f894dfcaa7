//! `doctor`: what works, and the remedy for what does not.

use anyhow::Result;
use serde_json::json;

use super::{Ending, Invocation};
use crate::daemon::inquiry::Inquiry;
use crate::domain::health::{Check, Condition, Health};

#[derive(clap::Args)]
pub struct Arguments {
    /// Also send a message to WeChat's File Transfer chat, which reaches nobody else, to find the send key
    #[arg(long)]
    send_test: bool,
}

pub fn run(invocation: &Invocation, &Arguments { send_test }: &Arguments) -> Result<Ending> {
    let config = match invocation.config() {
        Ok(config) => config,
        Err(error) => {
            print(invocation, &Check { check: "config".into(), health: Health::failing(error) })?;
            return Ok(Ending::Failed);
        }
    };
    anyhow::ensure!(!send_test || config.wechat.is_some(), "--send-test needs [wechat] to be enabled");
    if config.wechat.is_some() {
        invocation.out.text("Leave the keyboard and mouse alone for a moment.")?;
    }
    let (findings, by_daemon) = crate::control::inquire(&config, Inquiry::Doctor { send_test })?;
    let absent = "it is not running, so these are this terminal's permissions, not its own: run `understudy install`";
    let daemon = by_daemon.then_some("it made these checks itself").ok_or(Health::new(Condition::NotRunning, absent));
    let checks = [vec![Check::new("daemon", daemon)], findings.checks].concat();
    checks.iter().try_for_each(|check| print(invocation, check))?;
    Ok(Ending::unfinished_if(checks.iter().any(|check| check.health.condition != Condition::Ok)))
}

fn print(invocation: &Invocation, Check { check, health: Health { condition, detail } }: &Check) -> Result<()> {
    let value = json!({"check": check, "ok": *condition == Condition::Ok, "condition": condition, "detail": detail});
    invocation.out.item(&value, || format!("{condition:<16} {check}: {detail}").trim_end_matches([':', ' ']).to_owned())
}
