//! The allow-list: people and groups, each handle belonging to exactly one.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, bail, ensure};

use super::file::{Entry, File};
use crate::channel::{imessage, wechat};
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
            let on_screen = address.channel == wechat::NAME;
            let handle = if on_screen { names::skeleton(&address.handle) } else { address.handle.clone() };
            match owners.insert((&address.channel, handle), &party.id) {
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
        name: entry.name.iter().chain(&entry.wechat.0).next().unwrap_or(&entry.id).trim().to_owned(),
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
    for (bridge, handles) in &entry.bridges {
        ensure!(file.bridges.contains_key(bridge), "there is no [bridges.{bridge}]");
        handles.0.iter().try_for_each(|handle| add(bridge, handle.trim().to_owned()))?;
    }
    ensure!(!addresses.is_empty(), "it has no `wechat`, `imessage` or `bridges` handle");
    Ok(addresses)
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
