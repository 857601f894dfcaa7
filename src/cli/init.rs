//! `init`: a first config, and the recogniser.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;
use toml_edit::{DocumentMut, Value};

use super::invocation::{Ending, Invocation};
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

    let text = fill_in(&owner, &agent, &handle, awake.starts_with(['y', 'Y', '是', '好']))?;
    let folder = path.parent().context("the config's path has no folder")?;
    Config::parse(text.as_bytes(), folder).context("nothing was written")?;
    paths::create_private_folder(folder)?;
    Ok(paths::open_private(path)?.write_all(text.as_bytes())?)
}

/// The example with the owner's answers, and with its made-up person commented out.
fn fill_in(owner: &str, agent: &str, handle: &str, keep_awake: bool) -> Result<String> {
    // The first line is for readers of the example.
    let mut example = EXAMPLE.split_once('\n').map_or(EXAMPLE, |(_, rest)| rest).to_owned();
    let mut answers: Vec<(&str, &str, Value)> = vec![
        ("identity", "owner", owner.into()),
        ("identity", "agent", agent.into()),
        ("wechat", "keep_awake", keep_awake.into()),
        ("imessage", "enabled", (cfg!(target_os = "macos") || !handle.is_empty()).into()),
    ];
    if !handle.is_empty() {
        example = example.replacen("# imessage = ", "imessage = ", 1);
        answers.push(("alerts", "imessage", handle.into()));
    }
    let mut config: DocumentMut = example.parse()?;
    for (table, key, mut answer) in answers {
        let value = config[table][key].as_value_mut().with_context(|| format!("the example has no {table}.{key}"))?;
        *answer.decor_mut() = value.decor().clone();
        *value = answer;
    }
    let mut ending = DocumentMut::new();
    ending["people"] = config.remove("people").context("the example has no person")?;
    ending.set_trailing(config.trailing().clone());
    let commented = |line: &str| format!("{}{line}", if line.starts_with(['#', '\n']) { "" } else { "# " });
    config.set_trailing(ending.to_string().split_inclusive('\n').map(commented).collect::<String>());
    Ok(config.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_answers_go_in_and_every_comment_stays() {
        for handle in ["", "me@example.com"] {
            let text = fill_in("老\"周\" #1", "Ada", handle, true).unwrap();
            let config = Config::parse(text.as_bytes(), "/home".as_ref()).unwrap();
            assert_eq!((config.identity.owner.as_str(), config.identity.agent.as_str()), ("老\"周\" #1", "Ada"));
            assert_eq!(config.alerts.imessage.unwrap_or_default(), handle);
            assert!(config.parties.is_empty() && config.wechat.unwrap().keep_awake);
            assert!(text.contains("\n# [[people]]\n# id = \"lin\""), "{text}");
            assert_eq!(text.lines().count(), EXAMPLE.lines().count() - 1);
            for (written, example) in text.lines().zip(EXAMPLE.lines().skip(1)) {
                assert!(example.rsplit_once('#').is_none_or(|(_, comment)| written.ends_with(comment)), "{written}");
            }
        }
    }
}
