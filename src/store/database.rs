//! The connection: transactions and queries.

use std::cell::RefCell;
use std::collections::BTreeSet;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, Params};

use super::lock::Lock;
use crate::domain::ids::TurnId;
use crate::system::named_row::NamedRow;

const CACHED_STATEMENTS: usize = 128;

pub struct Store {
    pub(super) connection: Connection,
    /// Those begun or saved since the engine last asked.
    pub(super) saved_turns: RefCell<BTreeSet<TurnId>>,
    /// A message was masked, edited or taken back after it had been written.
    pub(super) log_holds_erased_text: std::cell::Cell<bool>,
    /// Only the one process that writes has it.
    lock: Option<Lock>,
}

impl Store {
    pub(super) fn new(connection: Connection, lock: Option<Lock>) -> Self {
        connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        Self { connection, saved_turns: RefCell::default(), log_holds_erased_text: false.into(), lock }
    }

    /// Runs `work` in one transaction, or within the one already open.
    pub fn write<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.connection.is_autocommit() {
            return work();
        }
        let transaction =
            rusqlite::Transaction::new_unchecked(&self.connection, rusqlite::TransactionBehavior::Immediate)?;
        let result = work()?;
        self.check_in_place()?;
        transaction.commit()?;
        if let Some(lock) = &self.lock
            && let Ok(end) = self.ledger_end()
        {
            lock.witness(end);
        }
        self.scrub_erased_text();
        Ok(result)
    }

    /// Fails once the writer's files are no longer where commands and other daemons look for them.
    pub fn check_in_place(&self) -> Result<()> {
        self.lock.as_ref().map_or(Ok(()), Lock::check_in_place)
    }

    /// The id of the ledger's last row, which only ever goes up.
    pub(super) fn ledger_end(&self) -> Result<i64> {
        Ok(self.one("SELECT id FROM ledger ORDER BY id DESC LIMIT 1", [], |row| row.get(0))?.unwrap_or(0))
    }

    /// Like `write`, but within an open transaction a failure undoes `work` alone.
    pub fn write_or_undo<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.write(|| {
            self.connection.execute_batch("SAVEPOINT part")?;
            let result = work();
            if !result.as_ref().is_err_and(is_temporary) {
                self.connection.execute_batch(if result.is_ok() {
                    "RELEASE part"
                } else {
                    "ROLLBACK TO part; RELEASE part"
                })?;
            }
            result
        })
    }

    /// For a test to break the database with.
    #[cfg(feature = "internal")]
    pub fn connection(&mut self) -> &mut Connection {
        &mut self.connection
    }

    /// Returns the new row's id.
    pub(super) fn insert(&self, sql: &str, values: impl Params) -> Result<i64> {
        Ok(self.connection.prepare_cached(sql)?.insert(values)?)
    }

    /// Returns the number of rows changed.
    pub(super) fn run(&self, sql: &str, values: impl Params) -> Result<usize> {
        Ok(self.connection.prepare_cached(sql)?.execute(values)?)
    }

    pub(super) fn all<T>(
        &self,
        sql: &str,
        values: impl Params,
        mut read: impl FnMut(&NamedRow) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut statement = self.connection.prepare_cached(sql)?;
        Ok(statement.query_map(values, |row| read(&NamedRow::new(row)))?.collect::<Result<_, _>>()?)
    }

    pub(super) fn one<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnOnce(&NamedRow) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_row(values, |row| read(&NamedRow::new(row))).optional()?)
    }

    pub(super) fn has_row(&self, sql: &str, values: impl Params) -> Result<bool> {
        Ok(self.one(sql, values, |_| Ok(()))?.is_some())
    }
}

/// Whether `error` is the disk's or the lock's doing, so that the same write may work later.
pub fn is_temporary(error: &anyhow::Error) -> bool {
    use rusqlite::ErrorCode::*;
    let code = error.downcast_ref::<rusqlite::Error>().and_then(rusqlite::Error::sqlite_error_code);
    matches!(
        code,
        Some(DatabaseBusy | DatabaseLocked | DiskFull | SystemIoFailure | OutOfMemory | CannotOpen | ReadOnly)
    )
}
