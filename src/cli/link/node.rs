//! The owner's Node.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

const OLDEST: u32 = 20;
const INTRODUCE: &str = "JSON.stringify({version:process.versions.node,binary:process.execPath})";

#[derive(Deserialize)]
pub struct Node {
    version: String,
    /// The program itself, which needs no PATH as a version manager's stand-in would.
    pub binary: PathBuf,
    /// Where PATH had it. Homebrew keeps that place across an upgrade, and not the other.
    #[serde(skip)]
    pub found_at: PathBuf,
}

impl Node {
    pub fn find() -> Result<Self> {
        let found_at = which::which("node").ok().with_context(|| {
            format!("the WhatsApp bridge needs Node {OLDEST} or later, and there is none in PATH; install it (on a Mac: `brew install node`)")
        })?;
        let found_at = std::path::absolute(found_at)?;
        let mut command = Command::new(&found_at);
        let said = command.args(["-p", INTRODUCE]).stdin(Stdio::null()).output().ok();
        let node = said.and_then(|said| serde_json::from_slice::<Self>(&said.stdout).ok());
        let node = node.with_context(|| format!("{} does not run as Node does", found_at.display()))?;
        ensure!(
            node.version.split('.').next().and_then(|major| major.parse().ok()) >= Some(OLDEST),
            "the WhatsApp bridge needs Node {OLDEST} or later, and {} is version {}",
            found_at.display(),
            node.version
        );
        Ok(Self { found_at, ..node })
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.binary);
        command.stdin(Stdio::null());
        command
    }
}
