//! The statement as CSV that a spreadsheet opens as it was written.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::LazyLock;

use regex::Regex;

use crate::config::Config;
use crate::domain::task::Fields;
use crate::domain::text::pattern;
use crate::views::statement::Total;
use crate::views::tasks::TaskDetail;
use crate::wording::statement::Wording;

const FIRST: [&str; 5] = ["task", "workflow", "group", "state", "amount"];
const LAST: [&str; 11] = [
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
/// An executor may name its extra fields anew each time. Those past this many share one column.
const MOST_EXTRA_COLUMNS: usize = 40;

pub fn tasks(out: &mut impl Write, tasks: &[TaskDetail], config: &Config, wording: &Wording) -> io::Result<()> {
    let fields = field_names(tasks, config);
    let extra: BTreeSet<&String> = tasks.iter().flat_map(|task| task.extra.keys()).collect();
    let first_shared = extra.iter().nth(MOST_EXTRA_COLUMNS).copied();
    let extra: Vec<&String> = extra.into_iter().take(MOST_EXTRA_COLUMNS).collect();

    let is_taken = |name: &str| FIRST.contains(&name) || LAST.contains(&name);
    let mut heads: Vec<String> = FIRST.map(String::from).into();
    heads.extend(fields.iter().map(|name| if is_taken(name) { format!("fields.{name}") } else { name.to_string() }));
    heads.extend(LAST.map(String::from));
    heads.extend(extra.iter().map(|name| format!("extra.{name}")).chain(first_shared.map(|_| "extra".into())));
    let mut table = Table::begin(out, &heads)?;
    for task in tasks {
        let time = |at: Option<_>| at.map(|at| wording.time(at));
        table.value(Some(task.status.task))?;
        table.texts([Some(&task.status.workflow), Some(&task.status.group)])?;
        table.value(Some(task.status.state))?;
        table.value(task.amount)?;
        table.texts(fields.iter().map(|name| task.fields.get(*name)))?;
        table.value(Some(task.part))?;
        for (who, at) in [
            (&task.requester, Some(task.asked_at)),
            (&task.confirmer, task.confirmed_at),
            (&task.approver, task.approved_at),
        ] {
            table.texts([who.as_ref()])?;
            table.value(time(at))?;
        }
        table.value(time(task.finished_at))?;
        table.value(Some(task.status.runs))?;
        table.texts([task.message.as_ref(), task.note.as_ref()])?;
        table.texts(extra.iter().map(|name| task.extra.get(*name)))?;
        if let Some(first) = first_shared {
            let rest: Fields = task.extra.clone().split_off(first);
            table.texts([Some(&serde_json::to_string(&rest)?)])?;
        }
        table.end_row()?;
    }
    table.0.flush()
}

/// In the config's order, and then any that it no longer has. A field `amount` that is the amount has its column already.
fn field_names<'a>(tasks: &'a [TaskDetail], config: &Config) -> Vec<&'a str> {
    let names_of = |task: &'a TaskDetail| {
        task.fields.keys().map(String::as_str).filter(move |name| *name != "amount" || task.amount.is_none())
    };
    let mut names: Vec<&str> = tasks.iter().flat_map(names_of).collect::<BTreeSet<_>>().into_iter().collect();
    let configured = || config.workflows.iter().flat_map(|workflow| &workflow.fields);
    names.sort_by_key(|name| configured().position(|field| field.name == *name).unwrap_or(usize::MAX));
    names
}

pub fn totals(out: &mut impl Write, totals: &[Total]) -> io::Result<()> {
    let mut table = Table::begin(out, &["workflow", "state", "tasks", "amount", "reported"].map(String::from))?;
    for total in totals {
        table.texts([Some(&total.workflow.to_owned())])?;
        table.value(Some(total.state))?;
        table.value(Some(total.tasks))?;
        table.value(total.amount)?;
        table.value(total.reported)?;
        table.end_row()?;
    }
    table.0.flush()
}

struct Table<W: Write>(csv::Writer<W>);

impl<W: Write> Table<W> {
    fn begin(mut out: W, heads: &[String]) -> io::Result<Self> {
        // Without the mark, Excel reads the system's old encoding.
        out.write_all("\u{FEFF}".as_bytes())?;
        let mut table = Self(csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(out));
        table.texts(heads.iter().map(Some))?;
        table.end_row().map(|()| table)
    }

    /// A number, a time or a word of ours, which the spreadsheet is welcome to read as such.
    fn value(&mut self, value: Option<impl ToString>) -> io::Result<()> {
        self.0.write_field(value.map(|value| value.to_string()).unwrap_or_default()).map_err(as_io)
    }

    fn texts<'a>(&mut self, texts: impl IntoIterator<Item = Option<&'a String>>) -> io::Result<()> {
        let mut write = |text: Option<&String>| self.0.write_field(as_text(text.map_or("", String::as_str)).as_bytes());
        texts.into_iter().try_for_each(&mut write).map_err(as_io)
    }

    fn end_row(&mut self) -> io::Result<()> {
        self.0.write_record(None::<&[u8]>).map_err(as_io)
    }
}

/// A reader that has had enough must still be known by the kind of the error.
fn as_io(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}

/// With an apostrophe before whatever a spreadsheet would run as a formula, or turn into another number or a date.
fn as_text(text: &str) -> Cow<'_, str> {
    // In much of Europe, Excel parts cells at a semicolon.
    static FORMULA: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(^|;)([\s"]*[-=+@－＝＋＠])"#));
    static CONVERTED: LazyLock<Regex> = LazyLock::new(|| {
        let month = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}";
        pattern(&format!(r"(?i)^[\s(.\p{{Sc}}]*(?:{month}[-/. ]*)?\d(?:[-+\d\s.,/:%)e年月日]|{month}|[ap]m)*$"))
    });
    // Excel shows twelve digits or more as a power of ten, and keeps only fifteen.
    static SHORT_NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:0|[1-9][0-9]{0,10})(?:\.[0-9]{1,2})?$"));
    if text.contains(char::is_control) {
        return Cow::Owned(as_text(&text.replace(char::is_control, " ")).into_owned());
    }
    if CONVERTED.is_match(text) && !SHORT_NUMBER.is_match(text) {
        return Cow::Owned(format!("'{text}"));
    }
    FORMULA.replace_all(text, "$1'$2")
}
