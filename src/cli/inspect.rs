//! `inspect`: Apple's databases, decoded.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::invocation::{Ending, Invocation};
use super::output::local;
use crate::channel::imessage::database::Messages;
use crate::channel::wechat::notifications;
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
                    let (chat, text) = (row.chats.first().map(|chat| &chat.guid), row.text.clone().unwrap_or_default());
                    let mut value = json!({"rowid": row.rowid, "chat": chat, "from_me": row.from_me, "kind": row.kind, "text": text, "date": row.at});
                    if let Err(damage) = &row.text {
                        value["error"] = damage.as_str().into();
                    }
                    invocation.out.item(&value, || {
                        let words = row.text.clone().map_or_else(|damage| damage, |_| row.words().replace('\n', " ⏎ "));
                        format!(
                            "{}  {}  {}  {}  {words}",
                            row.rowid,
                            chat.map_or("(no chat)", String::as_str),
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
