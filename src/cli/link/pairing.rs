//! Shows the bridge's QR codes until the phone has scanned one.

use std::io::{BufRead, BufReader, IsTerminal, Write};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::json;

use crate::cli::invocation::Invocation;
use crate::domain::language::say;

#[derive(Deserialize)]
pub struct Linked {
    pub number: String,
    /// A code was scanned, rather than the old login kept.
    pub anew: bool,
}

/// What `bridges/whatsapp/src/pair.ts` prints.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Step {
    Code { code: String, picture: String },
    Scanned,
    Linked(Linked),
    Failed { reason: Fault },
    Broken { error: String },
}

#[derive(Debug, Deserialize, thiserror::Error)]
#[serde(rename_all = "lowercase")]
enum Fault {
    #[error("no code was scanned in time; run this again for new ones")]
    Expired,
    #[error("WhatsApp cannot be reached; check the network, and run this again")]
    Unreachable,
    #[error("the messenger refuses this version of the bridge; upgrade it")]
    Outdated,
    #[error("the messenger refuses this account; look at it on your phone")]
    Refused,
    #[error("the bridge cannot write to its folder")]
    Storage,
}

pub fn pair(invocation: &Invocation, mut command: Command) -> Result<Linked> {
    let mut pairing = command.stdout(Stdio::piped()).spawn().context("the bridge program ended")?;
    let linked = pairing.stdout.take().context("the bridge program ended").and_then(|steps| follow(invocation, steps));
    let _ = pairing.kill();
    pairing.wait()?;
    linked
}

fn follow(invocation: &Invocation, steps: impl std::io::Read) -> Result<Linked> {
    let language = invocation.language();
    for line in BufReader::new(steps).lines() {
        match serde_json::from_str(&line?)? {
            Step::Code { code, picture } => {
                invocation.out.item(&json!({"code": code}), || {
                    say!(
                        language,
                        "\nOn your phone, open WhatsApp > Settings > Linked devices > Link a device, and scan this:",
                        "\n在手机上打开 WhatsApp > 设置 > 已关联的设备 > 关联新设备，然后扫描："
                    )
                })?;
                if !invocation.out.json {
                    draw(&picture)?;
                }
            }
            Step::Scanned => invocation.out.text(&say!(
                language,
                "Scanned. Keep WhatsApp open on the phone while it sends the list of your chats.",
                "已扫描。手机正在发送聊天列表，请保持 WhatsApp 打开。"
            ))?,
            Step::Linked(linked) => return Ok(linked),
            Step::Failed { reason } => bail!(reason),
            Step::Broken { error } => bail!(error),
        }
    }
    bail!("the bridge program ended")
}

/// Its blocks are the light parts, so a terminal is told to draw white on black whatever its theme.
fn draw(picture: &str) -> Result<()> {
    let mut out = std::io::stdout().lock();
    let (on, off) = if out.is_terminal() { ("\x1b[97;40m", "\x1b[0m") } else { ("", "") };
    Ok(picture.lines().try_for_each(|line| writeln!(out, "{on}{line}{off}"))?)
}
