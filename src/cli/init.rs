//! `init`: a first config, and the recogniser.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use serde_json::json;
use toml_edit::{Array, DocumentMut, Value};

use super::invocation::{Ending, Invocation};
use crate::config::{self, Config};
use crate::domain::language::{Language, say};
use crate::domain::text::is_chinese;
use crate::system::paths;
use crate::wording::catalogue::translate;

const EXAMPLE: &str = include_str!("../../config.example.toml");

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
    /// Take alerts and commands in WeChat's File Transfer chat
    #[arg(long)]
    wechat_alerts: bool,
    /// `en` or `zh` [default: the system's]
    #[arg(long, value_parser = Language::of_tag)]
    language: Option<Language>,
    /// Keep the display awake while the daemon runs
    #[arg(long)]
    keep_awake: bool,
    /// Ask nothing
    #[arg(long)]
    yes: bool,
}

struct Answers {
    language: Language,
    owner: String,
    agent: String,
    /// Empty if they have none.
    handle: String,
    keep_awake: bool,
    wechat_alerts: bool,
}

pub fn run(invocation: &Invocation, arguments: Arguments) -> Result<Ending> {
    let path = invocation.config_file()?;
    let is_new = path.symlink_metadata().is_err();
    let found = if is_new { system_language() } else { config::language_in(&path) };
    let language = arguments.language.or(found).unwrap_or(Language::English);
    let spoken = if invocation.out.json { Language::English } else { language };
    let set_up = || {
        if is_new {
            write_config(&path, &ask(arguments, language, spoken, !invocation.out.json)?)?;
        }
        fetch_and_report(invocation, spoken, &path, is_new)
    };
    // An error is otherwise told in the config's language, and there may be no config yet.
    set_up().map_err(|error| match spoken {
        Language::English => error,
        Language::Chinese => anyhow!(translate(spoken, &format!("{error:#}"))),
    })
}

/// The variables that choose a program's language come first, since a Mac's own setting does not heed them.
fn system_language() -> Option<Language> {
    let mut variables = ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().filter_map(|name| std::env::var(name).ok());
    let names_one = |locale: &String| !matches!(locale.split('.').next(), Some("C" | "POSIX" | "UTF-8"));
    let locale = variables.find(|locale| !locale.is_empty()).filter(names_one).or_else(sys_locale::get_locale);
    Language::of_tag(&locale?).ok()
}

fn fetch_and_report(invocation: &Invocation, language: Language, path: &Path, written: bool) -> Result<Ending> {
    let file = path.display();
    invocation.out.text(&match written {
        true => say!(language, "Wrote {file}.", "已写入 {file}。"),
        false => say!(language, "Kept the config that is already at {file}.", "{file} 已有配置，保持不变。"),
    })?;
    let folder = crate::vision::download::folder(invocation.config()?.model_dir.as_deref());
    let model = super::model::find_or_fetch(&folder).context("the config is ready, but the recogniser is not")?;
    invocation.out.item(&json!({"config": path, "written": written, "model": model}), || {
        say!(
            language,
            "The recogniser is at {model}.\n\nNext:
  understudy install          start it now and at each login, in read-only mode
  understudy doctor           see which permissions it still needs
  understudy people suggest   print entries to paste into the config",
            "文字识别模型在 {model}。\n\n接下来：
  understudy install          现在启动，以后每次登录时自动启动（只读模式）
  understudy doctor           查看还缺哪些权限
  understudy people suggest   列出可以粘贴到配置里的条目",
            model = model.display()
        )
    })?;
    Ok(Ending::Done)
}

/// `language` is for the config, and `spoken` for the terminal.
fn ask(arguments: Arguments, language: Language, spoken: Language, may_ask: bool) -> Result<Answers> {
    let may_ask = may_ask && !arguments.yes;
    let answer = |given: Option<String>, question: String, default: &str| -> Result<String> {
        let mut answer = given.clone().unwrap_or_default();
        if given.is_none() && may_ask {
            eprint!(
                "{question} [{}] ",
                if default.is_empty() { say!(spoken, "none", "无") } else { default.to_owned() }
            );
            std::io::stdin().read_line(&mut answer).context("cannot read your answer")?;
        }
        Ok(if answer.trim().is_empty() { default } else { answer.trim() }.to_owned())
    };
    let agrees = |given: bool, question: String| {
        anyhow::Ok(given || answer(None, question, "n")?.starts_with(['y', 'Y', '是', '好', '要', '开']))
    };
    let user = std::env::var("USER").unwrap_or_else(|_| "Owner".into());
    let owner = answer(arguments.owner, say!(spoken, "What do your friends call you?", "朋友们怎么称呼你？"), &user)?;
    let question = say!(spoken, "Which name should the agent sign with?", "助手用什么名字署名？");
    let agent = answer(arguments.agent, question, "Understudy")?;
    let question = say!(
        spoken,
        "Your own iMessage number (+86…) or address, for alerts?",
        "你自己的 iMessage 号码（+86…）或邮箱，用来接收提醒？"
    );
    let handle = answer(arguments.handle, question, "")?;
    let awake = say!(
        spoken,
        "WeChat can be read only while this computer is awake and unlocked. `keep_awake` stops the display from \
         sleeping while understudy runs, so it will not lock by itself either.",
        "只有电脑没有休眠、没有锁屏时才能读取微信。`keep_awake` 会让屏幕在 understudy 运行期间保持常亮，电脑也就不会自动锁屏。"
    );
    eprintln!("{awake}");
    let keep_awake =
        agrees(arguments.keep_awake, say!(spoken, "Turn on keep_awake? (y/n)", "开启 keep_awake 吗？(y/n)"))?;
    let mut wechat_alerts = arguments.wechat_alerts;
    if handle.is_empty() {
        let offer = say!(
            spoken,
            "With `alerts.wechat = true`, alerts go to WeChat's File Transfer chat, and you can answer there. WeChat does \
             not notify you of them, so set `bark` or `ntfy` as well.",
            "设置 `alerts.wechat = true` 后，提醒会发到微信的文件传输助手，你也可以在那里回复。微信不会为这些消息弹通知，所以最好再设置 `bark` 或 `ntfy`。"
        );
        eprintln!("{offer}");
        wechat_alerts = agrees(wechat_alerts, say!(spoken, "Take alerts there? (y/n)", "在那里接收提醒吗？(y/n)"))?;
    }
    Ok(Answers { language, owner, agent, handle, keep_awake, wechat_alerts })
}

fn write_config(path: &Path, answers: &Answers) -> Result<()> {
    let mut text = fill_in(answers)?;
    let folder = path.parent().context("the config's path has no folder")?;
    // Notes that are there already were not written for the agent.
    if folder.join("notes").exists() {
        text = text.replacen("\nfolder", "\n# folder", 1);
    }
    let config = Config::parse(text.as_bytes(), folder).context("nothing was written")?;
    paths::create_private_folder(folder)?;
    if let Some(notes) = config.knowledge.notes.as_ref().map(|notes| notes.folder()) {
        let example = crate::wording::knowledge::example_note(answers.language, &answers.owner, &answers.agent);
        paths::create_private_folder(notes)?;
        paths::open_private(&notes.join("example.md"))?.write_all(example.as_bytes())?;
    }
    Ok(paths::open_private(path)?.write_all(text.as_bytes())?)
}

/// The first line goes where a message has no script to go by, as with a picture.
fn put_first(language: Language, lines: &mut Array) {
    let mut texts: Vec<String> = lines.iter().filter_map(Value::as_str).map(str::to_owned).collect();
    texts.sort_by_key(|text| text.contains(is_chinese) != (language == Language::Chinese));
    for (index, text) in texts.into_iter().enumerate() {
        lines.replace(index, text);
    }
}

/// The example with the owner's answers, and with its made-up person commented out.
fn fill_in(Answers { language, owner, agent, handle, keep_awake, wechat_alerts }: &Answers) -> Result<String> {
    // The first line is for readers of the example.
    let mut example = EXAMPLE.split_once('\n').map_or(EXAMPLE, |(_, rest)| rest).to_owned();
    let mut answers: Vec<(&[&str], Value)> = vec![
        (&["language"], language.word().into()),
        (&["identity", "owner"], owner.into()),
        (&["identity", "agent"], agent.into()),
        (&["wechat", "keep_awake"], (*keep_awake).into()),
        (&["imessage", "enabled"], (cfg!(target_os = "macos") || !handle.is_empty()).into()),
    ];
    if !handle.is_empty() {
        example = example.replacen("# imessage = ", "imessage = ", 1);
        answers.push((&["alerts", "imessage"], handle.into()));
    }
    if *wechat_alerts {
        example = example.replacen("# wechat = true", "wechat = true", 1);
    }
    let mut config: DocumentMut = example.parse()?;
    for (keys, mut answer) in answers {
        let item = keys.iter().fold(config.as_item_mut(), |item, key| &mut item[*key]);
        let value = item.as_value_mut().with_context(|| format!("the example has no {}", keys.join(".")))?;
        *answer.decor_mut() = value.decor().clone();
        *value = answer;
    }
    for key in ["holding_line", "distress_line"] {
        let lines = config["questions"][key].as_array_mut().with_context(|| format!("the example has no {key}"))?;
        put_first(*language, lines);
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
            let (owner, agent, language) = ("老\"周\" #1".into(), "Ada".into(), Language::Chinese);
            let answers =
                Answers { language, owner, agent, handle: handle.into(), keep_awake: true, wechat_alerts: false };
            let text = fill_in(&answers).unwrap();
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
