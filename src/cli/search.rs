//! `search`: stored messages, by their words.

use anyhow::Result;
use jiff::tz::TimeZone;

use super::invocation::{Ending, Invocation};
use super::output::local;
use crate::domain::recall::Query;
use crate::domain::text::shorten;
use crate::store::{Patience, Store};
use crate::views::history::one_line;
use crate::views::search::{SearchLine, USUAL_HITS, parties_to_search, search};

const LONGEST_SHOWN: usize = 600;
const LONGEST_NEIGHBOUR: usize = 80;

#[derive(clap::Args)]
pub struct Arguments {
    /// Words or a whole question; no character in it has a special meaning
    #[arg(allow_hyphen_values = true)]
    text: String,
    /// A person's or group's id or name [default: everyone]
    person: Option<String>,
    /// How many of the best matches to show
    #[arg(long, default_value_t = USUAL_HITS)]
    limit: u32,
}

pub fn run(invocation: &Invocation, Arguments { text, person, limit }: &Arguments) -> Result<Ending> {
    let ((config, store), query) = (invocation.config_and_store()?, Query::typed(text));
    let parties = parties_to_search(&store, &config, person.as_deref())?;
    let found = search(&store, &parties, text, *limit as usize, Patience::Endless, &TimeZone::system())?;
    for line in &found.messages {
        let described = describe(&store, &query, line)?;
        invocation.out.item(line, || described)?;
    }
    if found.messages.is_empty() {
        invocation.out.text(crate::wording::search::nothing_found(invocation.language()).as_str())?;
    }
    Ok(Ending::Done)
}

fn describe(store: &Store, query: &Query, line: &SearchLine) -> Result<String> {
    let mut rows = vec![format!("{} ({})", line.person, line.entry.channel)];
    for entry in line.entries() {
        let Some(mut record) = store.message(entry.id)? else { continue };
        let (mark, longest) = if entry.id == line.entry.id { ('>', LONGEST_SHOWN) } else { (' ', LONGEST_NEIGHBOUR) };
        record.message.text = shorten(query.passage(&entry.text).as_ref().unwrap_or(&entry.text), longest);
        let about = if entry.approximate { '~' } else { ' ' };
        rows.push(format!("{mark} {about}{} {:<5} {}", local(record.message.at), entry.author, one_line(&record)));
    }
    Ok(rows.join("\n") + "\n")
}
