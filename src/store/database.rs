//! The connection: transactions and queries.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, Params, Row};

use super::lock::Lock;

const CACHED_STATEMENTS: usize = 128;

pub struct Store {
    pub(super) connection: Connection,
    /// A code was masked after it had been written.
    pub(super) log_holds_a_code: std::cell::Cell<bool>,
    /// Only the one process that writes has it.
    _lock: Option<Lock>,
}

impl Store {
    pub(super) fn new(connection: Connection, lock: Option<Lock>) -> Self {
        connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        Self { connection, log_holds_a_code: false.into(), _lock: lock }
    }

    /// Runs `work` in one transaction, or within the one already open.
    pub fn write<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.connection.is_autocommit() {
            return work();
        }
        let transaction =
            rusqlite::Transaction::new_unchecked(&self.connection, rusqlite::TransactionBehavior::Immediate)?;
        let result = work()?;
        transaction.commit()?;
        self.scrub_masked_codes();
        Ok(result)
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

    /// How many rows this connection has changed so far.
    pub fn changes(&self) -> u64 {
        self.connection.total_changes()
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
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_map(values, read)?.collect::<Result<_, _>>()?)
    }

    pub(super) fn one<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_row(values, read).optional()?)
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
