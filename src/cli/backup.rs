//! `backup`: a consistent copy of the database, whether or not the daemon is running.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::invocation::{Ending, Invocation};
use super::output::Written;

pub fn run(invocation: &Invocation, file: &Path) -> Result<Ending> {
    let config = invocation.config()?;
    ensure!(crate::store::exists_in(&config.data_dir), "nothing is stored in {} yet", config.data_dir.display());
    ensure!(file.symlink_metadata().is_err(), "{} already exists; name a new file", file.display());
    crate::store::back_up(&config.data_dir, file).with_context(|| format!("cannot write {}", file.display()))?;
    invocation.out.item(&Written { path: file }, || format!("Wrote {}.", file.display()))?;
    Ok(Ending::Done)
}
