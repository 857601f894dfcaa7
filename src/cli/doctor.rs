//! `doctor`: what works, and the remedy for what does not.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::invocation::{Ending, Invocation};
use super::report;
use crate::config::Config;
use crate::domain::diagnosis::{BEFORE_STDERR, Inquiry};
use crate::domain::health::{Check, Condition, Health};
use crate::domain::language::{Language, say};
use crate::wording::alerts::labelled;
use crate::wording::catalogue::translate;
use crate::wording::trial;
use crate::wording::words::Word;

const CONDITION_WIDTH: usize = 16;
const NO_DAEMON: &str =
    "it is not running, so these are this terminal's permissions, not its own: run `understudy install`";

#[derive(clap::Args)]
pub struct Arguments {
    /// Also send a message to your own chat (WeChat's File Transfer), which reaches nobody else, to find the send key
    #[arg(long, conflicts_with = "rehearse")]
    send_test: bool,
    /// Instead, try each thing that it does in each app's window. It sends one message, to your own chat
    #[arg(long)]
    rehearse: bool,
    /// Write a zip file for a bug report: versions, geometry, timings, and frames with all text and pictures covered
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

#[derive(Serialize)]
pub(super) struct CheckLine<'a> {
    check: &'a str,
    ok: bool,
    condition: Condition,
    detail: &'a str,
}

pub fn run(invocation: &Invocation, arguments: &Arguments) -> Result<Ending> {
    let config = match invocation.config() {
        Ok(config) => Arc::new(config),
        Err(error) => {
            print(invocation, &Check { check: "config".into(), health: Health::failing(error) })?;
            return Ok(Ending::Failed);
        }
    };
    let flags = [
        ("--send-test", arguments.send_test),
        ("--rehearse", arguments.rehearse),
        ("--report", arguments.report.is_some()),
    ];
    for (flag, given) in flags {
        ensure!(!given || config.has_a_window(), "{flag} needs [wechat] or an app to be enabled");
    }
    // A report that cannot be written is found out before anything is sent.
    arguments.report.as_deref().map(report::check_destination).transpose()?;
    if config.has_a_window() {
        invocation.out.text(&say!(
            config.language,
            "Leave the keyboard and mouse alone for a moment.",
            "请暂时不要动键盘和鼠标。"
        ))?;
    }
    let mut checks = Vec::new();
    if !arguments.rehearse {
        let (findings, by_daemon) =
            crate::control::inquire(&config, Inquiry::Doctor { send_test: arguments.send_test })?;
        let daemon =
            by_daemon.then_some("it made these checks itself").ok_or(Health::new(Condition::NotRunning, NO_DAEMON));
        checks = [vec![Check::new("daemon", daemon)], findings.checks].concat();
        checks.iter().try_for_each(|check| print(invocation, check))?;
    }
    if arguments.rehearse || arguments.report.is_some() {
        checks.extend(rehearse(invocation, &config, arguments)?);
    }
    Ok(Ending::unfinished_if(checks.iter().any(|check| check.health.condition != Condition::Ok)))
}

fn rehearse(invocation: &Invocation, config: &Arc<Config>, arguments: &Arguments) -> Result<Vec<Check>> {
    let inquiry = Inquiry::Rehearsal { act: arguments.rehearse, frames: arguments.report.is_some() };
    let (findings, by_daemon) = crate::control::inquire(config, inquiry)?;
    let rehearsal = findings.rehearsal.unwrap_or_default();
    let checks: Vec<Check> =
        findings.checks.into_iter().chain(rehearsal.steps.iter().map(|step| step.check.clone())).collect();
    ensure!(!checks.is_empty(), "the running daemon has no window to drive; `understudy status` says why");
    if arguments.rehearse {
        checks.iter().try_for_each(|check| print(invocation, check))?;
        if !by_daemon {
            let why = translate(config.language, NO_DAEMON);
            invocation.out.text(&say!(config.language, "The daemon took no part: {why}", "后台服务没有参与：{why}"))?;
        }
    }
    if let Some(file) = &arguments.report {
        let archive = report::archive(&rehearsal, by_daemon)?;
        std::fs::write(file, archive).with_context(|| format!("cannot write {}", file.display()))?;
        invocation.out.text(&say!(
            config.language,
            "Wrote {file}. Look at its pictures before you share it.",
            "已写入 {file}。分享之前请先看一下里面的图片。",
            file = file.display()
        ))?;
    }
    Ok(checks)
}

fn print(invocation: &Invocation, check: &Check) -> Result<()> {
    let line = CheckLine::of(check);
    invocation.out.item(&line, || line.told(invocation.language()))
}

impl<'a> CheckLine<'a> {
    pub(super) fn of(Check { check, health: Health { condition, detail } }: &'a Check) -> Self {
        Self { check, ok: *condition == Condition::Ok, condition: *condition, detail }
    }

    pub(super) fn told(&self, language: Language) -> String {
        let (condition, check) = (self.condition.said_in(language), translate(language, self.check));
        let (detail, stderr) = self.detail.split_once(BEFORE_STDERR).unwrap_or((self.detail, ""));
        let found = if detail.is_empty() { check } else { labelled(language, &check, &translate(language, detail)) };
        let line = format!("{condition}{} {found}", " ".repeat(CONDITION_WIDTH.saturating_sub(condition.width())));
        if stderr.is_empty() { line } else { format!("{line}\n  {}", trial::stderr(language, stderr)) }
    }
}
