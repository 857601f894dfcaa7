//! `inspect`: Apple's databases, decoded.

use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::invocation::{Ending, Invocation};
use super::output::local;
use crate::channel::imessage::database::Messages;
use crate::channel::wechat::notifications;
use crate::domain::message::Kind;
use crate::system::foreign_db::ForeignDb;

#[derive(clap::Subcommand)]
pub enum Arguments {
    /// Decode a notification store
    Notifications {
        db: PathBuf,
        /// Only this application's records, by its bundle id
        #[arg(long, value_name = "ID")]
        app: Option<String>,
    },
    /// Decode every message in a chat.db
    Imessage { db: PathBuf },
}

#[derive(Serialize)]
struct MessageLine<'a> {
    rowid: i64,
    chat: Option<&'a str>,
    from_me: bool,
    kind: Kind,
    text: Option<&'a str>,
    date: Option<Timestamp>,
    /// Why the body cannot be decoded.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
}

pub fn run(invocation: &Invocation, arguments: &Arguments) -> Result<Ending> {
    match arguments {
        Arguments::Notifications { db, app } => {
            for record in ForeignDb::new(db).read(|connection| notifications::read(connection, app.as_deref()))? {
                let about = record.title.as_ref().or(record.error.as_ref()).map_or("", String::as_str);
                invocation.out.item(&record, || {
                    format!(
                        "{}  {}  {}  {about}",
                        record.delivered.map(local).unwrap_or_default(),
                        record.uuid,
                        record.app
                    )
                })?;
            }
        }
        Arguments::Imessage { db } => {
            let (mut database, mut after) = (ForeignDb::new(db), Some(i64::MIN));
            while let Some(rowid) = after {
                let rows = database.read(|connection| Messages::new(connection)?.after(rowid, 1000))?;
                after = rows.last().map(|row| row.rowid);
                for row in rows {
                    let line = MessageLine {
                        rowid: row.rowid,
                        chat: row.chats.first().map(|chat| chat.guid.as_str()),
                        from_me: row.from_me,
                        kind: row.kind,
                        text: row.text.as_ref().ok().and_then(Option::as_deref),
                        date: row.at,
                        error: row.text.as_ref().err().map(String::as_str),
                    };
                    invocation.out.item(&line, || {
                        let words = row.text.clone().map_or_else(|damage| damage, |_| row.words().replace('\n', " ⏎ "));
                        format!(
                            "{}  {}  {}  {}  {words}",
                            row.rowid,
                            line.chat.unwrap_or("(no chat)"),
                            if row.from_me { "out" } else { "in" },
                            row.kind
                        )
                    })?;
                }
            }
        }
    }
    Ok(Ending::Done)
}
