//! `demo`: the conversation beside each message's steps, and then the owner's digest.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use unicode_width::UnicodeWidthStr;

use super::invocation::{Ending, Invocation};
use super::statement::{in_words, totals_in_words};
use crate::domain::history::Author;
use crate::domain::language::Language;
use crate::domain::lifecycle::State;
use crate::domain::limits::DAY;
use crate::domain::message::Kind;
use crate::domain::task::TaskState;
use crate::engine::Scope;
use crate::sim::demo;
use crate::sim::stage::Eyes;
use crate::store::Store;
use crate::views::digest::digest;
use crate::views::history::one_line;
use crate::views::ledger::{signals_seen, task_states};
use crate::views::statement::{Choice, Statement};
use crate::views::turns::TurnStatus;
use crate::wording::{self, statement::Wording};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Scenario {
    /// Friends on WeChat and iMessage
    Chats,
    /// A refund desk in a group: amounts, a request taken back, an approval and the statement
    Refund,
}

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(long, value_enum, default_value = "chats")]
    scenario: Scenario,
    /// Save each frame that the daemon captured in this folder
    #[arg(long, value_name = "FOLDER")]
    frames: Option<PathBuf>,
}

pub fn run(invocation: &Invocation, arguments: &Arguments) -> Result<Ending> {
    invocation.out.text("The real pipeline, reading a simulated WeChat window from its pixels.\n")?;
    let play = if arguments.scenario == Scenario::Refund { demo::play_refund } else { demo::play };
    let (mut stage, tally) = play(Eyes::Pixels, arguments.frames.is_some())?;
    invocation.out.text(&conversation(stage.scope()?.store)?)?;
    if arguments.scenario == Scenario::Refund {
        invocation.out.text(&format!("\n{}", owners_statement(&stage.scope()?)?))?;
    }
    invocation.out.text(&format!("\n{}", owners_digest(&stage.scope()?)?))?;
    if let Some(folder) = &arguments.frames {
        std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
        for (number, frame) in stage.world.lock().frames.iter().flatten().enumerate() {
            frame.save(&folder.join(format!("frame-{number:03}.png")))?;
        }
    }
    invocation.out.item(&tally, || {
        let counts = format!(
            "{} messages received, {} replies sent, {} doubled, {} misaddressed",
            tally.received, tally.sent, tally.duplicates, tally.misaddressed
        );
        let unlisted = "One sender was not listed: that chat was never opened, and nothing of it was stored.";
        let more =
            tally.executions.map_or(unlisted.to_owned(), |runs| format!("Runs that the executor counted: {runs}."));
        format!("\nThe WeChat client counted {counts}.\n{more}")
    })?;
    Ok(
        if tally.duplicates + tally.misaddressed > 0
            || tally.sent == 0
            || tally.executions.is_some_and(|runs| runs != 1)
        {
            Ending::Failed
        } else {
            Ending::Done
        },
    )
}

fn conversation(store: &Store) -> Result<String> {
    let (mut lines, records) = (Vec::new(), store.latest_messages(100)?);
    if let Some((oldest, newest)) = records.iter().min_by_key(|record| record.message.at).zip(records.last())
        && let weeks @ 1.. = newest.message.at.duration_since(oldest.message.at).as_hours() / (7 * 24)
    {
        let (person, channel) = (store.party_of_message(oldest.id)?.unwrap_or_default(), &oldest.address.channel);
        let found = format!("said {weeks} weeks ago, and recalled when it is asked about");
        lines.push(beside(&format!("{person} on {channel}: {}", one_line(oldest)), &found));
    }
    for record in records {
        if record.author == Author::Owner && record.address.group && !record.message.history {
            lines.push(beside(&format!("the owner: {}", one_line(&record)), "only the owner's own account approves"));
            continue;
        }
        let Some(turn) = record.turn.map(|turn| TurnStatus::read(store, turn)).transpose()? else { continue };
        let (ledger, question) = (store.ledger_of(turn.turn)?, store.question_of(turn.turn)?);
        let states: Vec<&str> =
            ledger.iter().map(|row| row.step.as_str()).filter(|step| step.parse::<State>().is_ok()).collect();
        let steps = states.join(" > ") + &turn.outcome.map(|outcome| format!(" ({outcome})")).unwrap_or_default();
        match (record.author, question) {
            (Author::Them, _) => {
                // A group's message names its sender.
                let chat =
                    if record.address.group { String::new() } else { format!("{} on {}: ", turn.person, turn.channel) };
                lines.push(beside(&(chat + &one_line(&record)), &steps));
            }
            (_, Some(question)) if record.message.kind == Kind::Note => {
                lines.push(beside(&format!("the owner answers: {} {}", question.code, record.message.text), &steps));
            }
            (_, question) => {
                let text = store.attempts_of(turn.turn)?.pop().map(|attempt| attempt.text).unwrap_or_default();
                let signals = format!("read back: {}", signals_seen(&ledger).join(", "));
                lines.push(beside(&format!("  ↳ {}", text.replace('\n', "\n    ")), &signals));
                if let Some(question) = question.filter(|_| turn.request_id.is_none()) {
                    let asked = format!("  ? {} {} goes to the owner", question.matter, question.code);
                    lines.push(beside(&asked, "it stays open until the owner settles it"));
                }
            }
        }
    }
    for task in store.latest_tasks(10)? {
        let mut states: Vec<&str> = task_states(store, task.id)?.into_iter().map(TaskState::word).collect();
        states.dedup();
        lines.push(beside(&format!("task {}", task.id), &states.join(" > ")));
    }
    Ok(lines.join("\n"))
}

/// Two columns, of which the left may have several lines.
fn beside(left: &str, right: &str) -> String {
    let rows = left.lines().zip(std::iter::once(right).chain(std::iter::repeat("")));
    let row = |(left, right): (&str, &str)| {
        format!("{left}{}│ {right}", " ".repeat(48_usize.saturating_sub(left.width()))).trim_end().to_owned()
    };
    rows.map(row).collect::<Vec<_>>().join("\n")
}

fn owners_statement(scope: &Scope) -> Result<String> {
    let (wording, mut text) =
        (Wording { language: Language::English, zone: scope.local.time_zone().clone() }, String::new());
    let statement = Statement::read(scope.store, scope.config, &Choice::default(), |task| {
        Ok(writeln!(text, "{}", in_words(&wording, &task))?)
    })?;
    Ok(format!("The owner's statement:\n{text}{}", totals_in_words(&wording, &statement.totals)))
}

fn owners_digest(scope: &Scope) -> Result<String> {
    let digest = digest(scope.store, scope.config, scope.now() - DAY)?;
    Ok(format!("The owner's digest:\n{}", wording::digest::for_a_phone(Language::English, &digest, scope.now())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_shows_a_question_its_answer_going_out_and_the_digest() {
        let (mut stage, tally) = demo::play(Eyes::Perfect, false).unwrap();
        assert_eq!((tally.received, tally.sent, tally.duplicates, tally.misaddressed), (6, 5, 0, 0));
        let scope = stage.scope().unwrap();
        let shown = format!("{}\n{}", conversation(scope.store).unwrap(), owners_digest(&scope).unwrap());
        println!("{shown}");
        let [asked, promised] = [1, 2].map(|id| scope.store.question(crate::domain::ids::QuestionId(id)).unwrap().code);
        let parts = [
            "said 3 weeks ago".into(),
            format!("? question {asked} goes to the owner"),
            "[voice] 我订的是哪家来着？".into(),
            "↳ 你在 iMessage 里说订了湖滨小馆".into(),
            format!("the owner answers: {asked} 周六下午有空"),
            "↳ 老周：周六下午有空".into(),
            format!("\nSam: owed {promised}"),
            "\n林小雨: ".into(),
        ];
        let places = parts.map(|part| shown.find(&part).unwrap_or_else(|| panic!("no {part}")));
        assert!(places.is_sorted());
    }
}
