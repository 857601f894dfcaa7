//! What `doctor` says of the notes and calendars.

use std::sync::Arc;

use jiff::ZonedDateTime;

use crate::config::Config;
use crate::domain::health::{Check, Condition, Health};
use crate::domain::knowledge::Fault;
use crate::knowledge::{Notes, Survey};
use crate::store::Store;
use crate::system::runtime;

pub async fn examine(config: Arc<Config>, now: ZonedDateTime) -> Vec<Check> {
    let calendars = &config.knowledge.calendars;
    let is_unused = calendars.audience().0.is_empty();
    let calendar = |(number, found): (usize, Result<usize, String>)| {
        let found = found.map_err(Health::failing).and_then(|count| match is_unused {
            true => Err(Health::new(Condition::Degraded, "it can be read, but nobody is named in knowledge.busy_for")),
            false => Ok(format!("{count} busy times lie ahead")),
        });
        Check::new(&format!("calendar {number}"), found)
    };
    let calendars: Vec<Check> = (1..).zip(calendars.examine(&now).await).map(calendar).collect();
    let notes = runtime::blocking(move || config.knowledge.notes.as_ref().map(|notes| of_notes(notes, &config))).await;
    [notes.unwrap_or_default(), calendars].concat()
}

pub fn of_notes(notes: &Notes, config: &Config) -> Vec<Check> {
    let passed_on = Store::open_to_read(&config.data_dir).and_then(|store| store.ids_passed_on());
    let Survey { in_use, for_everyone, others, faults } = notes.survey(&passed_on.unwrap_or_default());
    let mut found = Ok(format!("{in_use} in use, of which {for_everyone} for everyone"));
    if others > 0 {
        found = found.map(|counts| format!("{counts}; {others} other files are neither Markdown nor text"));
    }
    let mut checks = Vec::new();
    for fault in faults {
        match fault {
            Fault::Folder { why } => found = Err(Health::failing(format!("`{}`: {why}", notes.folder().display()))),
            Fault::Note { source, why } => {
                checks.push(Check { check: format!("note `{source}`"), health: Health::failing(why) })
            }
            Fault::Calendar { .. } | Fault::More { .. } => {}
        }
    }
    for source in notes.with_secrets() {
        let why = "it holds a key or password, which the agent gets, but a reply that repeats it is blocked";
        checks.push(Check { check: format!("note `{source}`"), health: Health::new(Condition::Degraded, why) });
    }
    [vec![Check::new("notes", found)], checks].concat()
}
