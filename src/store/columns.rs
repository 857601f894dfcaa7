//! How the domain's values are kept in columns.

use jiff::Timestamp;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Result, ToSql};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::domain::amount::Amount;
use crate::domain::health::Condition;
use crate::domain::history::Author;
use crate::domain::ids::{
    AlertId, AttemptId, ChatId, FactId, FollowUpId, InstructionId, MessageId, ProposalId, QuestionId, TaskId, TurnId,
};
use crate::domain::intent::{Intent, Respect};
use crate::domain::lifecycle::{Actor, Outcome, Reason, State, Wait};
use crate::domain::media::Media;
use crate::domain::message::{Address, Kind};
use crate::domain::notice::{ChatProblem, Notice};
use crate::domain::policy::{Mode, Relationship};
use crate::domain::redact::Private;
use crate::domain::send::SendStatus;
use crate::domain::task::TaskState;
use crate::system::named_row::NamedRow;

macro_rules! stored_as_word {
    ($($name:ty),+) => {$(
        impl rusqlite::ToSql for $name {
            fn to_sql(&self, column: rusqlite::types::Assign) -> rusqlite::Result<()> {
                self.word().to_sql(column)
            }
        }

        impl rusqlite::types::FromSql for $name {
            fn column_result(value: rusqlite::types::ValueRef) -> rusqlite::types::FromSqlResult<Self> {
                value.as_str()?.parse().map_err(|error: String| rusqlite::types::FromSqlError::Other(error.into()))
            }
        }
    )+};
}

pub(super) use stored_as_word;

macro_rules! stored_as_integer {
    ($($name:ident),+) => {$(
        impl ToSql for $name {
            fn to_sql(&self, column: Assign) -> Result<()> {
                self.0.to_sql(column)
            }
        }

        impl FromSql for $name {
            fn column_result(value: ValueRef) -> FromSqlResult<Self> {
                value.as_i64().map(Self)
            }
        }
    )+};
}

stored_as_integer!(AlertId, AttemptId, ChatId, FactId, FollowUpId, QuestionId, MessageId, ProposalId, TaskId, TurnId);
stored_as_integer!(InstructionId);

stored_as_word!(
    Actor,
    Author,
    ChatProblem,
    Condition,
    Intent,
    Kind,
    Media,
    Mode,
    Notice,
    Outcome,
    Private,
    TaskState,
    Reason,
    Relationship,
    Respect,
    SendStatus,
    State,
    Wait
);

impl ToSql for Amount {
    fn to_sql(&self, column: Assign) -> Result<()> {
        self.to_string().to_sql(column)
    }
}

impl FromSql for Amount {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        Self::exact(value.as_str()?).map_err(|error| FromSqlError::Other(error.into()))
    }
}

pub struct Millis(pub Timestamp);

impl ToSql for Millis {
    fn to_sql(&self, column: Assign) -> Result<()> {
        self.0.as_millisecond().to_sql(column)
    }
}

impl FromSql for Millis {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        Timestamp::from_millisecond(value.as_i64()?).map(Self).map_err(|error| FromSqlError::Other(error.into()))
    }
}

pub struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, column: Assign) -> Result<()> {
        serde_json::to_string(&self.0)
            .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?
            .to_sql(column)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(|error| FromSqlError::Other(error.into()))
    }
}

pub fn time(row: &NamedRow, column: &str) -> Result<Timestamp> {
    Ok(row.get::<_, Millis>(column)?.0)
}

pub fn maybe_time(row: &NamedRow, column: &str) -> Result<Option<Timestamp>> {
    Ok(row.get::<_, Option<Millis>>(column)?.map(|millis| millis.0))
}

pub fn maybe_json<T: DeserializeOwned>(row: &NamedRow, column: &str) -> Result<Option<T>> {
    Ok(row.get::<_, Option<Json<T>>>(column)?.map(|json| json.0))
}

/// From a row joined with `chats`.
pub fn address(row: &NamedRow) -> Result<Address> {
    Ok(Address { channel: row.get("channel")?, handle: row.get("handle")?, group: row.get("is_group")? })
}
