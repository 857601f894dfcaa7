//! The allow-list: people and groups, each handle belonging to exactly one.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, bail, ensure};

use super::file::{Entry, File};
use crate::channel::{imessage, telegram, wechat};
use crate::domain::limits::Limits;
use crate::domain::message::Address;
use crate::domain::names;
use crate::domain::policy::{Mode, Party};

pub fn gather(file: &File) -> Result<Vec<Party>> {
    let entries = file.people.iter().map(|entry| (entry, false)).chain(file.groups.iter().map(|entry| (entry, true)));
    let describe = |entry: &Entry, group| format!("{} `{}`", if group { "group" } else { "person" }, entry.id);
    let parties: Vec<Party> = entries
        .map(|(entry, group)| party(entry, group, file).with_context(|| describe(entry, group)))
        .collect::<Result<_>>()?;
    let (mut ids, mut owners) = (HashSet::new(), HashMap::new());
    for party in &parties {
        ensure!(ids.insert(&party.id), "the id `{}` is used twice", party.id);
        for address in &party.addresses {
            let is_an_app =
                super::described::is_known(file, &address.channel) && !file.bridges.contains_key(&address.channel);
            let on_screen = address.channel == wechat::NAME || is_an_app;
            let handle = if on_screen { names::skeleton(&address.handle) } else { address.handle.clone() };
            match owners.insert((&address.channel, handle), &party.id) {
                Some(other) if is_an_app => bail!(
                    "`{other}` and `{}` have {} names that cannot be told apart on screen; rename one",
                    party.id,
                    address.channel
                ),
                Some(other) if on_screen => bail!(
                    "`{other}` and `{}` have WeChat names that cannot be told apart on screen; give one a remark name (备注)",
                    party.id
                ),
                Some(other) => bail!("one {} handle is listed for both `{other}` and `{}`", address.channel, party.id),
                None => {}
            }
        }
    }
    Ok(parties)
}

fn party(entry: &Entry, group: bool, file: &File) -> Result<Party> {
    ensure!(!entry.id.trim().is_empty() && !entry.id.contains(char::is_control), "the id must be a word on one line");
    let mode = file.mode.unwrap_or(Mode::ReadOnly).for_chat(entry.mode);
    let first = entry.agent.as_deref().unwrap_or("default");
    let fallback = entry.fallback.as_deref().or_else(|| file.agents.get(first)?.fallback.as_deref());
    let agents: Vec<String> = std::iter::once(first).chain(fallback).map(str::to_owned).collect();
    if let Some(missing) = agents
        .iter()
        .find(|name| !file.agents.contains_key(*name))
        .filter(|name| mode != Mode::ReadOnly || *name != "default")
    {
        bail!("there is no [agents.{missing}] to write its drafts");
    }
    ensure!(group || entry.mention.is_empty(), "`mention` is only for groups");
    ensure!(entry.mention.iter().all(|mention| !mention.trim().is_empty()), "a `mention` is empty");
    Ok(Party {
        id: entry.id.clone(),
        group,
        addresses: addresses(entry, group, file)?,
        profile: entry.profile.clone(),
        relationship: entry.relationship,
        mode,
        limits: Limits::default().with(file.limits).with(entry.limits),
        agents,
        mention: entry.mention.clone(),
        call: entry.call.clone(),
        name: entry
            .name
            .iter()
            .chain(&entry.wechat.0)
            .chain(entry.apps.values().flat_map(|names| &names.0))
            .next()
            .unwrap_or(&entry.id)
            .trim()
            .to_owned(),
        proactive: entry.proactive,
        never_call: entry.never_call.clone(),
    })
}

fn addresses(entry: &Entry, group: bool, file: &File) -> Result<Vec<Address>> {
    let mut addresses = Vec::new();
    let mut add = |channel: &str, handle: String| {
        ensure!(!handle.is_empty(), "one of its {channel} handles is empty");
        let address = Address { channel: channel.to_owned(), handle, group };
        if !addresses.contains(&address) {
            addresses.push(address);
        }
        Ok(())
    };
    for name in &entry.wechat.0 {
        ensure!(
            name.trim().is_empty() || !names::skeleton(name).is_empty(),
            "a WeChat name of only emoji cannot be read; give it a remark name (备注)"
        );
        add(wechat::NAME, name.trim().to_owned())?;
    }
    for typed in &entry.imessage.0 {
        add(imessage::NAME, if group { typed.trim().to_owned() } else { imessage_handle(typed, file)? })?;
    }
    for user in &entry.telegram.0 {
        let settings = file.telegram.as_ref().context("there is no [telegram]")?;
        ensure!(!group, "a Telegram bot can answer for you only in private chats");
        ensure!(Some(*user) != settings.owner, "telegram.owner is you, so it cannot also be listed");
        add(telegram::NAME, user.0.to_string())?;
    }
    for (app, names) in &entry.apps {
        ensure!(super::described::is_known(file, app), "there is no [apps.{app}]");
        for name in &names.0 {
            let is_legible = name.trim().is_empty() || !names::skeleton(name).is_empty();
            ensure!(is_legible, "a name of only emoji cannot be read; rename the chat");
            add(app, name.trim().to_owned())?;
        }
    }
    for (bridge, handles) in &entry.bridges {
        let settings = file.bridges.get(bridge).with_context(|| format!("there is no [bridges.{bridge}]"))?;
        for typed in handles.0.iter().map(|typed| typed.trim()) {
            let is_checked = settings.phone_numbers && !typed.is_empty();
            add(bridge, if is_checked { number_or_id(typed, group, bridge)? } else { typed.to_owned() })?;
        }
    }
    ensure!(!addresses.is_empty(), "it has no `wechat`, `imessage`, `telegram`, `apps` or `bridges` handle");
    Ok(addresses)
}

/// An address that holds a number is that number, so that nobody is listed twice.
fn number_or_id(typed: &str, group: bool, bridge: &str) -> Result<String> {
    let plain = typed.to_lowercase();
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|c| c.is_ascii_digit());
    match plain.split_once('@') {
        Some((id, "g.us")) if id.splitn(2, '-').all(is_digits) => {
            ensure!(group, "its {bridge} handle is a group's id, so it belongs under [[groups]]");
            Ok(plain.clone())
        }
        Some((id, "lid")) if is_digits(id) && !group => Ok(plain.clone()),
        Some((id, "c.us" | "s.whatsapp.net")) if is_digits(id) => phone_number(&format!("+{id}"), group, bridge),
        _ => phone_number(typed, group, bridge),
    }
}

fn phone_number(typed: &str, group: bool, bridge: &str) -> Result<String> {
    ensure!(!group, "its {bridge} handle must be the group's id, which `understudy people suggest` prints");
    let number = imessage::handle::normalise(typed, None);
    ensure!(
        !typed.contains('@')
            && number
                .strip_prefix('+')
                .is_some_and(|digits| digits.len() > 6 && digits.bytes().all(|c| c.is_ascii_digit())),
        "its {bridge} handle must be a phone number that starts with + and the country code"
    );
    Ok(number)
}

pub fn imessage_handle(typed: &str, file: &File) -> Result<String> {
    let region = file.imessage.as_ref().and_then(|settings| settings.region);
    let handle = imessage::handle::normalise(typed, region);
    let local_number = handle.len() > 6 && handle.chars().all(|c| c.is_ascii_digit());
    ensure!(
        !local_number || region.is_some(),
        "an iMessage number has no country code: start it with + and the code, or set imessage.region"
    );
    Ok(handle)
}
