//! `link whatsapp`: installs the bridge, pairs it with the owner's phone, and prints its entry for the config.

mod node;
mod pairing;
mod program;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;

use super::invocation::{Ending, Invocation};
use crate::config;
use crate::domain::language::say;
use crate::system::paths;
use node::Node;
use program::Program;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Messenger {
    Whatsapp,
}

pub fn run(invocation: &Invocation, Messenger::Whatsapp: Messenger) -> Result<Ending> {
    let (language, out) = (invocation.language(), &invocation.out);
    let node = Node::find()?;
    let folder = data_folder(invocation)?.join("whatsapp");
    paths::create_private_folder(&folder)?;
    let turn = paths::open_private(&folder.join("linking"))?;
    turn.try_lock().ok().context("`understudy link whatsapp` is already running")?;

    out.text(&say!(
        language,
        "This uses Baileys, an unofficial client. WhatsApp's terms forbid those, and it may ban the account.",
        "这会用到非官方客户端 Baileys。WhatsApp 的条款禁止这类客户端，账号可能被封。"
    ))?;
    let program = Program::within(&folder);
    if !program.is_current(&node) {
        out.text(&say!(language, "Installing the bridge with npm.", "正在用 npm 安装桥接程序。"))?;
        program.install(&node)?;
    }
    program.record(&node)?;
    let pairing::Linked { number, anew } = pairing::pair(invocation, program.pairing(&node))?;

    let entry = entry(&program.command())?;
    let is_entered = invocation.config().is_ok_and(|config| {
        let command = |words: &[String]| words.first().map(|word| paths::resolve(word.as_ref(), &config.folder));
        config.bridges.values().any(|bridge| command(&bridge.command) == Some(program.command()))
    });
    out.item(&json!({"number": number, "anew": anew, "entry": entry}), || {
        let linked = match anew {
            true => say!(language, "Linked to {number}.", "已关联 {number}。"),
            false => say!(language, "The link to {number} still works.", "和 {number} 的关联仍然有效。"),
        };
        let next = match is_entered {
            true => say!(language, "The config has the bridge already:", "配置里已经有这个桥接："),
            false => say!(
                language,
                "Add this at the end of the config. `understudy people suggest` then prints entries for your chats.",
                "把下面的内容加到配置末尾。之后 `understudy people suggest` 会为你的聊天生成条目。"
            ),
        };
        format!("{linked}\n{next}\n\n{entry}")
    })?;
    Ok(Ending::Done)
}

/// The config need not exist yet, nor be right on its other lines.
fn data_folder(invocation: &Invocation) -> Result<PathBuf> {
    let file = invocation.config_file()?;
    match config::data_dir_in(&file) {
        Some(folder) => Ok(folder),
        None if invocation.config_path.is_none() && !file.exists() => Ok(config::default_data_dir()),
        None => Ok(invocation.config()?.data_dir),
    }
}

fn entry(command: &Path) -> Result<String> {
    let command = command.to_str().with_context(|| format!("the path {} is not plain text", command.display()))?;
    let command = toml::Value::from(command);
    Ok(format!(include_str!("entry.toml"), command = command).trim_end().to_owned())
}
