//! What a service manager is asked to run.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::files::text;

/// A job has none of the shell's variables, so it is given this PATH.
pub const PATH: &str = "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin";

pub struct Job {
    /// This program.
    pub binary: PathBuf,
    pub config: PathBuf,
    /// From the request to stop until the kill.
    pub grace: Duration,
}

impl Job {
    /// The daemon keeps its own bounded log, so standard error is left for what ends it.
    pub(super) fn arguments(&self, program: &Path) -> Result<Vec<String>> {
        Ok([text(program)?, "run", "--quiet", "--config", text(&self.config)?].map(str::to_owned).into())
    }
}
