//! The summary of a chat as far as no agent has written it: an excerpt of the latest messages.

use super::budget::cut;
use super::history::{Author, Record};
use super::intent::is_a_transcript;
use super::message::Kind;

const LINES: usize = 6;
const LONGEST_LINE: usize = 60;

pub fn excerpt<'a>(records: impl DoubleEndedIterator<Item = &'a Record>) -> String {
    let start = |text: &str| cut(text, LONGEST_LINE).replace('\n', " ");
    let line = |Record { author, message, .. }: &Record| match message.kind {
        Kind::Text => format!("{author}: {}", start(&message.text)),
        kind if is_a_transcript(message) => format!("{author}: [{kind}] {}", start(&message.text)),
        kind => format!("{author}: [{kind}]"),
    };
    let mut latest: Vec<String> = records.rev().take(LINES).map(line).collect();
    latest.reverse();
    latest.join(" / ")
}

pub fn is_excerpt(summary: &str) -> bool {
    Author::ALL.iter().any(|author| summary.starts_with(&format!("{author}: ")))
}

/// The `stored` summary, brought up to date if the owner has written in the chat `since`. The excerpt is made anew
/// each time, so that it keeps nothing of a message that has been erased.
pub fn up_to_date(stored: Option<String>, since: &[Record]) -> Option<String> {
    let spoken = || since.iter().filter(|record| record.message.kind.is_spoken());
    if !spoken().any(|record| record.author == Author::Owner && record.turn.is_none() && !record.message.history) {
        return stored;
    }
    let written = stored.filter(|stored| !stored.is_empty() && !is_excerpt(stored));
    Some(written.into_iter().chain([excerpt(spoken())]).collect::<Vec<_>>().join("\n"))
}
