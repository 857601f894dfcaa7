//! The bridge's program. Its source is in this binary; its packages, one of them GPL, are fetched by the owner's npm.

use std::fs::Permissions;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::node::Node;
use crate::system::paths;

macro_rules! embedded {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/bridges/whatsapp/", $name)))),*]
    };
}

const SOURCE: &[(&str, &str)] = embedded!(
    ".npmrc" "package.json" "package-lock.json" "start" "tsconfig.json"
    "src/bridge.ts" "src/connection.ts" "src/content.ts" "src/credentials.ts" "src/directory.ts"
    "src/forgetting.ts" "src/inbox.ts" "src/listening.ts" "src/lock.ts" "src/main.ts" "src/media.ts"
    "src/origin.ts" "src/outbox.ts" "src/pair.ts" "src/protocol.ts" "src/quiet.ts" "src/recent.ts" "src/service.ts"
    "src/shelf.ts" "src/tap.ts" "src/time.ts"
);
const LINES_OF_A_COMPLAINT: usize = 12;

pub struct Program {
    folder: PathBuf,
}

impl Program {
    /// The login lies beside it, and outlasts it.
    pub fn within(parent: &Path) -> Self {
        Self { folder: parent.join("program") }
    }

    pub fn command(&self) -> PathBuf {
        self.folder.join("start")
    }

    pub fn pairing(&self, node: &Node) -> Command {
        let mut command = node.command();
        command.arg(self.folder.join("dist/src/pair.js")).arg(self.folder.with_file_name("state"));
        command
    }

    pub fn is_current(&self, node: &Node) -> bool {
        let is_in_place = |(name, text): &(&str, &str)| {
            std::fs::read(self.folder.join(name)).is_ok_and(|bytes| bytes == text.as_bytes())
        };
        SOURCE.iter().all(is_in_place) && self.load(node).is_ok()
    }

    /// It is built beside the old one, which a failure so leaves working.
    pub fn install(&self, node: &Node) -> Result<()> {
        let (new, old) = (Self { folder: self.folder.with_extension("new") }, self.folder.with_extension("old"));
        [&new.folder, &old].into_iter().try_for_each(|left| paths::remove(left))?;
        new.build(node).inspect_err(|_| drop(paths::remove(&new.folder)))?;
        let swap = || {
            if self.folder.exists() {
                std::fs::rename(&self.folder, &old)?;
            }
            std::fs::rename(&new.folder, &self.folder)
        };
        swap().with_context(|| format!("cannot write {}", self.folder.display()))?;
        paths::remove(&old)
    }

    /// Tells its command where Node is.
    pub fn record(&self, node: &Node) -> Result<()> {
        let lines = [&node.binary, &node.found_at].map(|path| [path.as_os_str().as_bytes(), b"\n"].concat());
        self.write("node", &lines.concat())
    }

    fn build(&self, node: &Node) -> Result<()> {
        let npm = which::which("npm").ok().context("the WhatsApp bridge needs npm, and there is none in PATH")?;
        paths::create_private_folder(&self.folder.join("src"))?;
        SOURCE.iter().try_for_each(|(name, text)| self.write(name, text.as_bytes()))?;
        std::fs::set_permissions(self.command(), Permissions::from_mode(0o700))?;
        self.record(node)?;
        let mut install = Command::new(std::path::absolute(npm)?);
        install.args(["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]);
        self.run(&mut install).context("npm could not fetch the bridge's packages")?;
        self.run(node.command().args(["node_modules/typescript/bin/tsc", "--noCheck", "--noResolve"]))
            .and_then(|()| self.load(node))
            .context("the bridge could not be built")
    }

    /// That module imports all that the bridge needs, and starts nothing.
    fn load(&self, node: &Node) -> Result<()> {
        self.run(node.command().arg("dist/src/bridge.js"))
    }

    fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.folder.join(name);
        std::fs::write(&path, bytes).with_context(|| format!("cannot write {}", path.display()))
    }

    fn run(&self, command: &mut Command) -> Result<()> {
        let output = command.current_dir(&self.folder).stdin(Stdio::null()).output()?;
        let said = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
        let complaint = said.lines().take(LINES_OF_A_COMPLAINT).collect::<Vec<_>>().join("\n");
        ensure!(output.status.success(), "{}\n{complaint}", output.status);
        Ok(())
    }
}
