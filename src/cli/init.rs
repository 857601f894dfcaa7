//! `init`: a first config, and the recogniser.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;

use super::{Ending, Invocation};
use crate::config::Config;
use crate::system::paths;

const EXAMPLE: &str = include_str!("../../config.example.toml");
const AWAKE: &str = "WeChat can be read only while this computer is awake and unlocked. `keep_awake` stops the \
    display from sleeping while understudy runs, so it will not lock by itself either.";
const NEXT: &str = "Next:
  understudy install          start it now and at each login, in read-only mode
  understudy doctor           see which permissions it still needs
  understudy people suggest   print entries to paste into the config";

#[derive(clap::Args)]
pub struct Arguments {
    /// What your friends call you
    #[arg(long, value_name = "NAME")]
    owner: Option<String>,
    /// The name that the agent signs with
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// Your own iMessage number or address, for alerts and commands
    #[arg(long)]
    handle: Option<String>,
    /// Keep the display awake while the daemon runs
    #[arg(long)]
    keep_awake: bool,
    /// Ask nothing
    #[arg(long)]
    yes: bool,
}

pub fn run(invocation: &Invocation, arguments: Arguments) -> Result<Ending> {
    let path = invocation.config_file()?;
    let written = path.symlink_metadata().is_err();
    if written {
        write_config(&path, arguments, !invocation.out.json)?;
    }
    let kept = if written { "Wrote" } else { "Kept the config that is already at" };
    invocation.out.text(&format!("{kept} {}.", path.display()))?;
    let folder = crate::vision::download::folder(invocation.config()?.model_dir.as_deref());
    let model = super::model::find_or_fetch(&folder).context("the config is ready, but the recogniser is not")?;
    let value = json!({"config": path, "written": written, "model": model});
    invocation.out.item(&value, || format!("The recogniser is at {}.\n\n{NEXT}", model.display()))?;
    Ok(Ending::Done)
}

fn write_config(path: &Path, arguments: Arguments, may_ask: bool) -> Result<()> {
    let may_ask = may_ask && !arguments.yes;
    let answer = |given: Option<String>, question: &str, default: &str| -> Result<String> {
        let mut answer = given.clone().unwrap_or_default();
        if given.is_none() && may_ask {
            eprint!("{question} [{}] ", if default.is_empty() { "none" } else { default });
            std::io::stdin().read_line(&mut answer).context("cannot read your answer")?;
        }
        Ok(if answer.trim().is_empty() { default } else { answer.trim() }.to_owned())
    };
    let user = std::env::var("USER").unwrap_or_else(|_| "Owner".into());
    let owner = answer(arguments.owner, "What do your friends call you?", &user)?;
    let agent = answer(arguments.agent, "Which name should the agent sign with?", "Understudy")?;
    let handle = answer(arguments.handle, "Your own iMessage number (+86…) or address, for alerts?", "")?;
    eprintln!("{AWAKE}");
    let awake = answer(arguments.keep_awake.then(|| "y".into()), "Turn on keep_awake? (y/n)", "n")?;

    let text = fill_in(&owner, &agent, &handle, awake.starts_with(['y', 'Y', '是', '好']));
    let folder = path.parent().context("the config's path has no folder")?;
    Config::parse(text.as_bytes(), folder).context("nothing was written")?;
    paths::create_private_folder(folder)?;
    Ok(paths::open_private(path)?.write_all(text.as_bytes())?)
}

/// The example with the owner's answers, and with its made-up person commented out.
fn fill_in(owner: &str, agent: &str, handle: &str, keep_awake: bool) -> String {
    let quoted = |text: &str| toml::Value::from(text).to_string();
    let (mut table, mut text) = ("", String::new());
    for line in EXAMPLE.lines().skip(1) {
        table = if line.starts_with('[') { line.split_whitespace().next().unwrap_or(line) } else { table };
        let (key, rest) = line.split_once(" = ").unwrap_or((line, ""));
        let value = match (table, key) {
            ("[identity]", "owner") => Some(quoted(owner)),
            ("[identity]", "agent") => Some(quoted(agent)),
            ("[alerts]", "# imessage") if !handle.is_empty() => Some(quoted(handle)),
            ("[wechat]", "keep_awake") => Some(keep_awake.to_string()),
            ("[imessage]", "enabled") => Some((cfg!(target_os = "macos") || !handle.is_empty()).to_string()),
            _ => None,
        };
        let comment = rest.split_once(" #").map(|(_, comment)| format!("  #{comment}")).unwrap_or_default();
        text += &match value {
            Some(value) => format!("{} = {value}{comment}\n", key.trim_start_matches("# ")),
            None if table == "[[people]]" && !line.is_empty() && !line.starts_with('#') => format!("# {line}\n"),
            None => format!("{line}\n"),
        };
    }
    text
}
