//! `people suggest`: recent chats, as entries to paste into the config.

use anyhow::Result;
use serde::Serialize;

use super::invocation::{Ending, Invocation};
use crate::config::Config;
use crate::domain::diagnosis::Inquiry;
use crate::domain::message::Address;
use crate::domain::names;

const MOST_A_CHANNEL: usize = 20;
const ADVICE: &str = "# Paste the entries that you want at the end of the config, and fill in each profile.
# For one person on several channels, keep one entry with all their handles. A group belongs under [[groups]].";
const ON_WECHAT: &str = "# Give each WeChat contact a unique remark name (备注) first: anyone can take a nickname.";

#[derive(Serialize)]
struct Suggestion<'a> {
    channel: &'a str,
    handle: &'a str,
    group: bool,
    /// The name may not tell this chat from another.
    unclear: bool,
    entry: &'a str,
}

pub fn run(invocation: &Invocation) -> Result<Ending> {
    let config = std::sync::Arc::new(invocation.config()?);
    let (findings, _) = crate::control::inquire(&config, Inquiry::RecentChats)?;
    invocation.out.text(ADVICE)?;
    if config.wechat.is_some() {
        invocation.out.text(ON_WECHAT)?;
    }
    let is_known = |chat: &Address| {
        let other_kind = Address { group: !chat.group, ..chat.clone() };
        config.party_at(chat).or(config.party_at(&other_kind)).is_some()
            || config.alerts.imessage.as_ref() == Some(&chat.handle)
    };
    for channel in config.channels() {
        let mut ids = (1..).map(|number| format!("{channel}-{number}")).filter(|id| config.party(id).is_err());
        let chats: Vec<&Address> = findings.chats.iter().filter(|chat| chat.channel == channel).collect();
        for chat in chats.iter().filter(|chat| !is_known(chat)).take(MOST_A_CHANNEL) {
            let alike = |other: &&&Address| names::skeleton(&other.handle) == names::skeleton(&chat.handle);
            let on_screen = config.is_a_window(channel);
            let unclear = on_screen && (chats.iter().filter(alike).count() > 1 || !names::is_whole(&chat.handle));
            let name = findings.names.iter().find(|(named, _)| named == *chat).map(|(_, name)| name.as_str());
            let entry = entry(chat, name, &ids.next().unwrap_or_default(), &config, unclear);
            let suggestion = Suggestion { channel, handle: &chat.handle, group: chat.group, unclear, entry: &entry };
            invocation.out.item(&suggestion, || format!("\n{entry}"))?;
        }
    }
    for check in &findings.checks {
        invocation.out.error(&anyhow::anyhow!("{}: {}", check.check, check.health));
    }
    Ok(Ending::unfinished_if(!findings.checks.is_empty()))
}

fn entry(chat: &Address, name: Option<&str>, id: &str, config: &Config, unclear: bool) -> String {
    let agent = &config.identity.agent;
    let (table, last) = match chat.group {
        true => ("groups", format!("mention = {}", toml::Value::from(format!("@{agent}")))),
        false => ("people", "relationship = \"acquaintance\"".to_owned()),
    };
    let handle = toml::Value::from(chat.handle.as_str());
    let key = toml_edit::Key::new(&chat.channel);
    let key = match () {
        () if config.bridges.contains_key(&chat.channel) => format!("bridges.{key}"),
        () if config.apps.contains_key(&chat.channel) => format!("apps.{key}"),
        () => key.to_string(),
    };
    let name = name.map(|name| format!("name = {}\n", toml::Value::from(name.replace(char::is_control, " "))));
    let (id, name) = (toml::Value::from(id), name.unwrap_or_default());
    let entry = format!("[[{table}]]\nid = {id}\n{name}{key} = {handle}\nprofile = \"\"\n{last}");
    if unclear {
        format!(
            "# This name is cut short, holds an emoji or is like another: give it a remark name.\n# {}",
            entry.replace('\n', "\n# ")
        )
    } else {
        entry
    }
}
