//! `tasks` and `tasks show`: the statement, and one task's history.

use std::io::Write;
use std::ops::Range;

use anyhow::{Result, ensure};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use serde::Serialize;

use super::describe;
use super::invocation::Invocation;
use super::ledger::print_steps;
use super::output::harmless;
use super::spreadsheet::{self, Sheet};
use crate::domain::ids::TaskId;
use crate::domain::task::TaskState;
use crate::domain::when::past;
use crate::store::TaskFilter;
use crate::views::statement::{Choice, Statement, Total};
use crate::views::tasks::{TaskDetail, TaskHistory};
use crate::wording::statement::Wording;

/// When nothing is picked.
const LISTED: usize = 50;

#[derive(clap::Args, Default, PartialEq)]
pub struct Listing {
    /// From the start of a day or month, or from a time: 2026-12-01, today, "2026-12-01 09:30", 8h
    #[arg(long, value_name = "WHEN", value_parser = stretch)]
    since: Option<Range<Timestamp>>,
    /// To the end of a day or month, or up to a time
    #[arg(long, value_name = "WHEN", value_parser = stretch)]
    until: Option<Range<Timestamp>>,
    /// Only in these states, such as executed,need-manual
    #[arg(long, value_delimiter = ',')]
    state: Vec<TaskState>,
    /// Only those that this person asked for: a nickname, a handle or a listed person's id
    #[arg(long, value_name = "NAME")]
    by: Vec<String>,
    /// Only of this workflow
    #[arg(long, value_name = "ID")]
    workflow: Vec<String>,
    /// Only the latest so many [default: 50, or all with any other option]
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
    /// Print only the totals of each workflow and state
    #[arg(long)]
    totals: bool,
    /// Print a table for Excel or Numbers
    #[arg(long)]
    csv: bool,
}

fn stretch(text: &str) -> Result<Range<Timestamp>, &'static str> {
    past::stretch(text, &ZonedDateTime::now()).ok_or(
        "write a day such as 2026-12-01, today or yesterday, a month such as 2026-12, a time such as \"2026-12-01 09:30\", or a length such as 8h",
    )
}

pub fn list(invocation: &Invocation, listing: Listing) -> Result<()> {
    let most = listing.limit.map(|limit| limit as usize).or((listing == Listing::default()).then_some(LISTED));
    let (since, until) = (listing.since.map(|since| since.start), listing.until.map(|until| until.end));
    ensure!(!(listing.csv && invocation.out.json), "--csv and --json cannot go together");
    ensure!(since.zip(until).is_none_or(|(since, until)| since < until), "--until is not after --since");
    let (config, store) = invocation.config_and_store()?;
    let filter = TaskFilter { since, until, states: listing.state, workflows: listing.workflow };
    let choice = Choice { filter, by: listing.by, most };
    let wording = Wording { language: invocation.language(), zone: TimeZone::system() };
    // Printed only at the end, so that a slow reader does not hold the database.
    let (mut out, mut sheet) = (Vec::new(), Sheet::default());
    let Statement { totals, is_cut } = Statement::read(&store, &config, &choice, |task| match listing.csv {
        _ if listing.totals => Ok(()),
        true => sheet.add(&task, &wording),
        false if invocation.out.json => json_line(&mut out, &task),
        false => Ok(writeln!(out, "{}\n", harmless(&in_words(&wording, &task)))?),
    })?;
    match (listing.csv, invocation.out.json, listing.totals) {
        (true, _, true) => out = spreadsheet::totals(&totals)?,
        (true, _, false) => out = sheet.finish(&config)?,
        (_, true, true) => totals.iter().try_for_each(|total| json_line(&mut out, total))?,
        (_, true, false) => {}
        _ if totals.is_empty() => {
            writeln!(out, "{}", wording.none(choice.filter != TaskFilter::default() || !choice.by.is_empty()))?;
        }
        _ => writeln!(out, "{}", harmless(&totals_in_words(&wording, &totals)))?,
    }
    std::io::stdout().write_all(&out)?;
    if let Some(most) = most.filter(|_| is_cut) {
        eprintln!("{}", wording.cut(most));
    }
    Ok(())
}

fn json_line(out: &mut Vec<u8>, value: &impl Serialize) -> Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    Ok(writeln!(out)?)
}

pub fn totals_in_words(wording: &Wording, totals: &[Total]) -> String {
    let line = |total: &Total| wording.total(&total.workflow, total.state, total.tasks, total.amount, total.reported);
    totals.iter().map(line).collect::<Vec<_>>().join("\n")
}

pub fn show(invocation: &Invocation, task: TaskId) -> Result<()> {
    let store = invocation.config_and_store()?.1;
    let history = TaskHistory::read(&store, task)?;
    let wording = Wording { language: invocation.language(), zone: TimeZone::system() };
    invocation.out.item(&history, || {
        let events: String = history.events.iter().map(|event| wording.event(event) + "\n").collect();
        format!("{}\n\n{events}", in_words(&wording, &history.detail))
    })?;
    print_steps(&invocation.out, &store.ledger_of_task(task)?)
}

pub fn in_words(wording: &Wording, task: &TaskDetail) -> String {
    let mut lines = vec![describe::task(wording.language, &task.status)];
    lines.extend(task.fields.iter().map(|(name, value)| format!("{name}: {value}")));
    // It outlives the fields.
    lines.extend(task.amount.filter(|_| task.fields.is_empty()).map(|amount| wording.amount(amount)));
    lines.push(wording.asked(task.asked_at, task.requester.as_deref(), task.part));
    lines.extend(task.lookup.iter().map(|finding| wording.lookup(finding)));
    lines.extend(task.confirmed_at.map(|at| wording.confirmed(at, task.confirmer.as_deref())));
    lines.extend(task.approved_at.map(|at| wording.approved(at, task.approver.as_deref())));
    lines.extend(task.finished_at.map(|at| wording.finished(at)));
    lines.extend(task.refused.map(|excess| wording.refused(excess)));
    lines.extend(wording.answer(task.message.as_deref(), &task.extra));
    lines.extend(task.note.iter().map(|note| wording.note(note)));
    lines.join("\n  ")
}
