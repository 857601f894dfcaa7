//! Keeping the display from sleeping.

use super::process::{Failure, Program, Running};

/// The display stays awake until this is dropped.
pub struct KeepAwake {
    _tool: Running,
}

pub fn keep_if(wanted: bool) -> Option<KeepAwake> {
    wanted.then(keep)?.inspect_err(|failure| tracing::warn!(%failure, "cannot keep the display awake")).ok()
}

/// It lasts while `cat` does, which ends with its input, and so with us however we end.
fn keep() -> Result<KeepAwake, Failure> {
    let tool = if cfg!(target_os = "macos") {
        Program::tool("/usr/bin/caffeinate", ["-d", "-i", "/bin/cat"])
    } else {
        Program::tool("systemd-inhibit", ["--what=idle", "--who=understudy", "--why=Reading chats", "cat"])
    };
    Ok(KeepAwake { _tool: tool.start()? })
}
