//! The statement as CSV that a spreadsheet opens as it was written.

use std::borrow::Cow;
use std::sync::LazyLock;

use anyhow::Result;
use csv::ByteRecord;

use crate::config::Config;
use crate::domain::pattern::{Pattern, pattern};
use crate::domain::task::Fields;
use crate::views::statement::Total;
use crate::views::tasks::TaskDetail;
use crate::wording::statement::Wording;

const FIXED: [&str; 16] = [
    "task",
    "workflow",
    "group",
    "state",
    "amount",
    "part",
    "requester",
    "asked_at",
    "confirmer",
    "confirmed_at",
    "approver",
    "approved_at",
    "finished_at",
    "runs",
    "message",
    "note",
];
/// The fields' columns come after this many of those.
const BEFORE_THE_FIELDS: usize = 5;
/// An executor may name its extra fields anew each time. Those past this many share one column.
const MOST_EXTRA_COLUMNS: usize = 40;

#[derive(PartialEq)]
enum Column {
    Field(String),
    Extra(String),
    OtherExtras,
}

/// A row has the fixed cells, and then one for each column that was known when it was added.
#[derive(Default)]
pub struct Sheet {
    columns: Vec<Column>,
    rows: Vec<ByteRecord>,
}

impl Sheet {
    pub fn add(&mut self, task: &TaskDetail, wording: &Wording) -> Result<()> {
        let time = |at: Option<_>| Cow::from(at.map(|at| wording.time(at)).unwrap_or_default());
        let fixed: [Cow<str>; FIXED.len()] = [
            task.status.task.to_string().into(),
            as_text(&task.status.workflow),
            as_text(&task.status.group),
            task.status.state.word().into(),
            task.amount.map(|amount| amount.to_string()).unwrap_or_default().into(),
            task.part.to_string().into(),
            text_if_any(task.requester.as_ref()),
            time(Some(task.asked_at)),
            text_if_any(task.confirmer.as_ref()),
            time(task.confirmed_at),
            text_if_any(task.approver.as_ref()),
            time(task.approved_at),
            time(task.finished_at),
            task.status.runs.to_string().into(),
            text_if_any(task.message.as_ref()),
            text_if_any(task.note.as_ref()),
        ];
        let others = self.make_room_for(task);
        let mut row = ByteRecord::with_capacity(
            self.rows.last().map_or(0, |row| row.as_slice().len() + 16),
            FIXED.len() + self.columns.len(),
        );
        fixed.iter().for_each(|cell| row.push_field(cell.as_bytes()));
        for column in &self.columns {
            let cell = match column {
                Column::Field(name) => text_if_any(task.fields.get(name)),
                Column::Extra(name) => text_if_any(task.extra.get(name)),
                Column::OtherExtras if others.is_empty() => Cow::default(),
                Column::OtherExtras => as_text(&serde_json::to_string(&others)?).into_owned().into(),
            };
            row.push_field(cell.as_bytes());
        }
        self.rows.push(row);
        Ok(())
    }

    /// Gives the extra fields that get no column of their own.
    fn make_room_for(&mut self, task: &TaskDetail) -> Fields {
        // A field `amount` that is the amount has its column already.
        for name in task.fields.keys().filter(|name| *name != "amount" || task.amount.is_none()) {
            if !self.columns.iter().any(|column| matches!(column, Column::Field(known) if known == name)) {
                self.columns.push(Column::Field(name.clone()));
            }
        }
        let mut others = Fields::new();
        for (name, value) in &task.extra {
            if self.columns.iter().any(|column| matches!(column, Column::Extra(known) if known == name)) {
                continue;
            }
            if self.columns.iter().filter(|column| matches!(column, Column::Extra(_))).count() < MOST_EXTRA_COLUMNS {
                self.columns.push(Column::Extra(name.clone()));
            } else {
                others.insert(name.clone(), value.clone());
            }
        }
        if !others.is_empty() && !self.columns.contains(&Column::OtherExtras) {
            self.columns.push(Column::OtherExtras);
        }
        others
    }

    /// The fields are in the config's order, followed by any that it no longer has.
    pub fn finish(self, config: &Config) -> Result<Vec<u8>> {
        let configured = || config.workflows.iter().flat_map(|workflow| &workflow.fields);
        let fixed = FIXED
            .iter()
            .enumerate()
            .map(|(at, head)| ((if at < BEFORE_THE_FIELDS { 0 } else { 2 }, 0), head.to_string()));
        let named = self.columns.iter().map(|column| match column {
            Column::Field(name) => (
                (1, configured().position(|field| field.name == *name).unwrap_or(usize::MAX)),
                if FIXED.contains(&name.as_str()) { format!("fields.{name}") } else { name.clone() },
            ),
            Column::Extra(name) => ((3, 0), format!("extra.{name}")),
            Column::OtherExtras => ((4, 0), "extra".to_owned()),
        });
        let mut heads: Vec<_> = fixed.chain(named).enumerate().collect();
        heads.sort_by_key(|(_, (rank, _))| *rank);
        let mut table = table();
        table.write_record(heads.iter().map(|(_, (_, head))| as_text(head).into_owned()))?;
        for row in self.rows {
            table.write_record(heads.iter().map(|(at, _)| row.get(*at).unwrap_or_default()))?;
        }
        Ok(table.into_inner()?)
    }
}

pub fn totals(totals: &[Total]) -> Result<Vec<u8>> {
    let mut table = table();
    table.write_record(["workflow", "state", "tasks", "amount", "reported"])?;
    for Total { workflow, state, tasks, amount, reported } in totals {
        table.serialize((as_text(workflow), state, tasks, amount, reported))?;
    }
    Ok(table.into_inner()?)
}

fn table() -> csv::Writer<Vec<u8>> {
    // Without the mark, Excel reads the system's old encoding.
    csv::WriterBuilder::new().has_headers(false).terminator(csv::Terminator::CRLF).from_writer("\u{FEFF}".into())
}

fn text_if_any(text: Option<&String>) -> Cow<'_, str> {
    text.map(|text| as_text(text)).unwrap_or_default()
}

/// With an apostrophe before whatever a spreadsheet would run as a formula, or turn into another number or a date.
fn as_text(text: &str) -> Cow<'_, str> {
    // In much of Europe, Excel parts cells at a semicolon.
    static FORMULA: LazyLock<Pattern> = LazyLock::new(|| pattern(r#"(^|;)([\s"]*[-=+@－＝＋＠])"#));
    static CONVERTED: LazyLock<Pattern> = LazyLock::new(|| {
        let month = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}";
        pattern(&format!(r"(?i)^[\s(.\p{{Sc}}]*(?:{month}[-/. ]*)?\d(?:[-+\d\s.,/:%)e年月日]|{month}|[ap]m)*$"))
    });
    // Excel shows twelve digits or more as a power of ten, and keeps only fifteen.
    static SHORT_NUMBER: LazyLock<Pattern> = LazyLock::new(|| pattern(r"^(?:0|[1-9][0-9]{0,10})(?:\.[0-9]{1,2})?$"));
    // Most texts need nothing, and one search tells.
    static SUSPECT: LazyLock<Pattern> = LazyLock::new(|| pattern(&format!(r"\p{{Cc}}|{}|{}", *FORMULA, *CONVERTED)));
    if !SUSPECT.is_match(text) || SHORT_NUMBER.is_match(text) {
        return text.into();
    }
    if text.contains(char::is_control) {
        return as_text(&text.replace(char::is_control, " ")).into_owned().into();
    }
    if CONVERTED.is_match(text) { ["'", text].concat().into() } else { FORMULA.replace_all(text, "$1'$2") }
}
