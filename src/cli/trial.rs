//! `try`: what would become of an imagined message, with nothing stored or sent.

use anyhow::Result;
use jiff::{Timestamp, ZonedDateTime};
use serde::Serialize;
use serde_json::Value;

use super::check_draft::{GateVerdict, said};
use super::describe;
use super::doctor::CheckLine;
use super::invocation::{Ending, Invocation};
use super::output::local;
use crate::domain::answer::Answer;
use crate::domain::context::Context;
use crate::domain::gates::Verdict;
use crate::domain::health::{Check, Condition};
use crate::domain::intent::Intent;
use crate::domain::language::{Language, say};
use crate::domain::lifecycle::Wait;
use crate::domain::question::Matter;
use crate::domain::trial::{Checked, Consultation, Fate, Imagined, Report};
use crate::engine::Trial;
use crate::store::Sandbox;
use crate::wording::alerts::labelled;
use crate::wording::catalogue::translate;
use crate::wording::words::Word;
use crate::wording::{questions, story, trial as wording};

#[derive(clap::Args)]
pub struct Arguments {
    person: String,
    /// What they might write
    #[arg(allow_hyphen_values = true)]
    text: String,
    /// By default, the channel last used with this person
    #[arg(long)]
    channel: Option<String>,
    /// In a group, the member who writes it
    #[arg(long)]
    sender: Option<String>,
}

#[derive(Serialize)]
struct Line<'a> {
    person: &'a str,
    channel: &'a str,
    intent: Option<Intent>,
    #[serde(flatten)]
    fate: FateLine<'a>,
    otherwise: Option<FateLine<'a>>,
    agent: Option<&'a str>,
    request: Option<&'a Context>,
    answer: Option<&'a Answer>,
    #[serde(flatten)]
    draft: DraftLine<'a>,
    refused: Vec<DraftLine<'a>>,
    failures: Vec<FailureLine<'a>>,
    item: Option<ItemLine<'a>>,
    holding_line: Option<&'a str>,
    warnings: Vec<CheckLine<'a>>,
}

#[derive(Serialize)]
struct FateLine<'a> {
    outcome: &'static str,
    why: Option<&'a str>,
    waiting: Option<Wait>,
    until: Option<Timestamp>,
}

#[derive(Default, Serialize)]
struct DraftLine<'a> {
    draft: Option<&'a str>,
    verdicts: Vec<GateVerdict>,
}

#[derive(Serialize)]
struct FailureLine<'a> {
    agent: &'a str,
    why: String,
    stderr: Option<&'a str>,
}

#[derive(Serialize)]
struct ItemLine<'a> {
    kind: Matter,
    question: Option<&'a str>,
}

pub fn run(invocation: &Invocation, Arguments { person, text, channel, sender }: Arguments) -> Result<Ending> {
    let (config, store) = invocation.config_and_store()?;
    let now = ZonedDateTime::now();
    config.knowledge.calendars.load(&now);
    let person = config.party_called(&person)?.id.clone();
    let mut warnings: Vec<Check> =
        config.knowledge.notes.iter().flat_map(|notes| crate::outside::check_notes(notes, &config)).collect();
    warnings.retain(|check| check.health.condition != Condition::Ok);
    let trial = Trial::new(config, Imagined { person: person.clone(), channel, sender, text }, now)?;
    let report = crate::outside::try_here(trial, Sandbox::of(store)?)?;
    let line = Line::of(&person, &report, &warnings);
    invocation.out.item(&line, || tell(invocation.language(), &line, &report).join("\n"))?;
    Ok(Ending::unfinished_if(report.shows_a_fault()))
}

impl<'a> Line<'a> {
    fn of(person: &'a str, report: &'a Report, warnings: &'a [Check]) -> Self {
        let last = report.consultations.last();
        let answer = last.and_then(|last| last.result.as_ref()?.as_ref().ok());
        let mut refused: Vec<DraftLine> = report.drafts.iter().map(DraftLine::of).collect();
        let is_refused = |(_, verdict): &(_, Verdict)| matches!(verdict, Verdict::Redraft(_));
        // After a refused draft, the agent may fail or give up.
        let stands = matches!(report.fate, Fate::Blocked(_))
            || report.drafts.last().is_some_and(|last| !last.verdicts.iter().any(is_refused));
        let failure = |Consultation { agent, result, stderr, .. }: &'a Consultation| {
            Some(FailureLine { agent, why: result.as_ref()?.as_ref().err()?.to_string(), stderr: stderr.as_deref() })
        };
        Self {
            person,
            channel: &report.channel,
            intent: report.intent,
            fate: FateLine::of(report.obstacle.as_ref().unwrap_or(&report.fate)),
            otherwise: report.obstacle.as_ref().map(|_| FateLine::of(&report.fate)),
            agent: last.map(|last| last.agent.as_str()),
            request: last.map(|last| &last.request),
            answer,
            draft: refused.pop_if(|_| stands).unwrap_or_default(),
            refused,
            failures: report.consultations.iter().filter_map(failure).collect(),
            item: report.item.as_ref().map(|item| ItemLine { kind: item.matter, question: item.text.as_deref() }),
            holding_line: report.holding_line.as_deref(),
            warnings: warnings.iter().map(CheckLine::of).collect(),
        }
    }
}

impl<'a> FateLine<'a> {
    fn of(fate: &'a Fate) -> Self {
        let line = Self { outcome: fate.word(), why: None, waiting: None, until: None };
        match fate {
            Fate::Held(why) | Fate::Blocked(why) => Self { why: Some(why), ..line },
            Fate::Waits(wait, until) => Self { waiting: Some(*wait), until: *until, ..line },
            Fate::Ignored | Fate::Ends(_) => line,
        }
    }
}

impl<'a> DraftLine<'a> {
    fn of(Checked { draft, verdicts }: &'a Checked) -> Self {
        Self { draft: Some(draft), verdicts: verdicts.iter().map(GateVerdict::of).collect() }
    }
}

fn tell(language: Language, line: &Line, report: &Report) -> Vec<String> {
    let who = story::who(language, line.person, line.channel);
    let mut lines = vec![line.intent.map_or(who.clone(), |intent| labelled(language, &who, intent.said_in(language)))];
    if let Some((agent, request)) = line.agent.zip(line.request) {
        lines.push(say!(language, "\nThe request to agent {agent}:", "\n给助手 {agent} 的请求："));
        lines.extend(request_in_brief(request));
    }
    for FailureLine { agent, why, stderr } in &line.failures {
        let why = translate(language, why);
        lines.push(say!(language, "\nAgent {agent} failed: {why}", "\n助手 {agent} 出错：{why}"));
        lines.extend(stderr.map(|end| wording::stderr(language, end)));
    }
    for (number, Checked { draft, verdicts }) in report.drafts.iter().enumerate() {
        let is_refused = number < line.refused.len();
        lines.push(match is_refused {
            true => say!(language, "\nRefused draft: {draft}", "\n没通过检查的草稿：{draft}"),
            false => say!(language, "\nDraft: {draft}", "\n草稿：{draft}"),
        });
        lines.extend(verdicts.iter().filter(|(_, verdict)| !is_refused || *verdict != Verdict::Pass).map(
            |(gate, verdict)| format!("  {}", labelled(language, gate.said_in(language), &said(language, *verdict))),
        ));
    }
    let reading = line.answer.and_then(|answer| answer.reading.as_ref());
    lines.extend(reading.map(|reading| describe::reading(language, reading)));
    lines.extend(ending(language, report));
    lines.extend(line.warnings.iter().map(|warning| warning.told(language)));
    lines
}

fn ending(language: Language, report: &Report) -> Vec<String> {
    let fate = |fate: &Fate| {
        let until = FateLine::of(fate).until.map(local).map(|time| say!(language, ", until {time}", "，到 {time}"));
        wording::fate(language, fate, !report.consultations.is_empty()) + &until.unwrap_or_default()
    };
    let first = fate(report.obstacle.as_ref().unwrap_or(&report.fate));
    let otherwise = report.obstacle.as_ref().map(|_| fate(&report.fate));
    let item = report.item.as_ref().map(|item| questions::question(language, item));
    let lines = [
        Some(say!(language, "\nFor a real message, {first}.", "\n如果是真消息：{first}。")),
        otherwise.map(|fate| say!(language, "But for that, {fate}.", "若非如此：{fate}。")),
        item.map(|item| say!(language, "You would get an item: {item}", "你会收到一条待办：{item}")),
        report
            .holding_line
            .as_ref()
            .map(|line| say!(language, "Their holding line: {line}", "给对方的预设回复：{line}")),
        Some(say!(language, "Nothing was stored or sent.", "没有保存或发送任何内容。")),
    ];
    lines.into_iter().flatten().collect()
}

/// A line for each field that holds something, and for each entry of a list.
fn request_in_brief(request: &Context) -> Vec<String> {
    let entry = |entry: &Value| match (&entry["at"], entry["sender"].as_str().or(entry["author"].as_str())) {
        (Value::String(at), Some(who)) => format!("{at} {who}: {}", on_one_line(&entry["text"])),
        _ => on_one_line(entry),
    };
    let Ok(Value::Object(fields)) = serde_json::to_value(request) else { return Vec::new() };
    let field = |(name, value): (&String, &Value)| match value {
        Value::Array(entries) => {
            entries.iter().fold(format!("  {name}:"), |list, next| format!("{list}\n    {}", entry(next)))
        }
        _ => format!("  {name}: {}", on_one_line(value)),
    };
    fields.iter().filter(|(_, value)| holds_something(value)).map(field).collect()
}

fn on_one_line(value: &Value) -> String {
    let mut value = value.clone();
    value.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, field| holds_something(field)));
    describe::details(&value).replace('\n', " ⏎ ")
}

fn holds_something(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::String(text) => !text.is_empty(),
        Value::Array(entries) => !entries.is_empty(),
        Value::Object(fields) => fields.values().any(holds_something),
        Value::Bool(_) | Value::Number(_) => true,
    }
}
