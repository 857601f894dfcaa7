//! Changes to try out, which never reach the file.

use anyhow::Result;
use rusqlite::{Transaction, TransactionBehavior};

use super::{Store, is_temporary};

/// In bytes. A database up to this size is copied, so that a daemon beside it never waits.
const QUICK_TO_COPY: i64 = 32 << 20;

pub struct Sandbox(Store);

impl Sandbox {
    /// `store` is one that was opened to read.
    pub fn of(store: Store) -> Result<Self> {
        let sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
        let is_small = store.connection.query_row(sql, [], |row| row.get::<_, i64>(0))? <= QUICK_TO_COPY;
        let store = if is_small { store.scratch_copy()? } else { store };
        // Changed pages stay in memory, so not even the write-ahead log sees them.
        store.connection.execute_batch("PRAGMA query_only = OFF; PRAGMA cache_spill = OFF")?;
        Ok(Self(store))
    }

    /// Undoes all that `work` does. A daemon may be waiting to write meanwhile, so it must call nothing slow.
    pub fn run<T>(&mut self, work: impl Fn(&Store) -> Result<T>) -> Result<T> {
        match self.undone(&work) {
            // The daemon is too busy to share the file, or it cannot be written at all.
            Err(error) if is_temporary(&error) => {
                self.0 = self.0.scratch_copy()?;
                self.undone(&work)
            }
            done => done,
        }
    }

    fn undone<T>(&self, work: impl Fn(&Store) -> Result<T>) -> Result<T> {
        let transaction = Transaction::new_unchecked(&self.0.connection, TransactionBehavior::Immediate)?;
        let result = work(&self.0)?;
        transaction.rollback()?;
        Ok(result)
    }
}
