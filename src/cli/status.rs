//! `status`: health, and what waits for the owner.

use anyhow::Result;

use super::describe;
use super::invocation::{Ending, Invocation};
use super::output::local;
use crate::views::status::Status;
use crate::wording::alerts::store_fault;

#[derive(serde::Serialize)]
struct Waiting<'a> {
    unfinished: bool,
    waiting_for_config: &'a str,
}

/// Why a running daemon cannot use its config, if it has none.
fn config_awaited(invocation: &Invocation) -> Result<Option<String>> {
    let Some(data_dir) = crate::config::data_dir_in(&invocation.config_file()?) else { return Ok(None) };
    Ok(crate::control::greet(&data_dir)?.and_then(|hello| hello.waiting))
}

pub fn run(invocation: &Invocation) -> Result<Ending> {
    if let Some(why) = config_awaited(invocation)? {
        let waiting = Waiting { unfinished: true, waiting_for_config: &why };
        invocation.out.item(&waiting, || format!("The daemon waits, and starts once the config is mended.\n{why}"))?;
        return Ok(Ending::Unfinished);
    }
    let (config, store) = invocation.config_and_store()?;
    let mut status = Status::read(&store, &config)?.as_of(jiff::Timestamp::now());
    status.take_fault(crate::control::greet(&config.data_dir)?.and_then(|hello| hello.storage));
    invocation.out.text(if crate::control::is_running(&config) {
        "The daemon is running."
    } else {
        "The daemon is not running; this is how it left things."
    })?;
    print(invocation, &status)?;
    Ok(Ending::unfinished_if(status.unfinished))
}

pub fn print(invocation: &Invocation, status: &Status) -> Result<()> {
    invocation.out.item(status, || {
        let mut lines = vec![format!("mode: {}{}", status.mode, if status.paused { ", paused" } else { "" })];
        lines.extend(status.storage.map(|fault| format!("storage: {fault}\n  {}", store_fault(fault))));
        lines.extend(status.paused_people.iter().map(|person| format!("paused: {person}")));
        lines.extend(super::pause::ends(super::pause::language(invocation), status));
        for channel in &status.channels {
            let time = |time: Option<_>| time.map_or_else(|| "never".to_owned(), local);
            lines.push(format!(
                "{}: {} (last knock {}, last sweep {})",
                channel.name,
                channel.health.condition,
                time(channel.last_trigger),
                time(channel.last_scan)
            ));
            lines.extend((!channel.health.detail.is_empty()).then(|| format!("  {}", channel.health.detail)));
        }
        let owed = status.questions;
        lines.extend((owed > 0).then(|| format!("open questions: {owed}; see `understudy questions`")));
        lines.extend(status.turns.iter().map(describe::turn));
        for chat in &status.troubled_chats {
            lines.push(format!(
                "{} on {}: {}: {}\n  once it is the right chat: understudy resolve --reanchor {0}",
                chat.person, chat.channel, chat.problem, chat.detail
            ));
        }
        lines.extend(status.proposals.iter().map(|proposal| {
            format!("proposal {}: {} as {}; see `understudy proposals`", proposal.id, proposal.person, proposal.to)
        }));
        lines.extend(status.tasks.iter().map(describe::task));
        for route in status.routes.iter().filter(|route| route.waiting > 0 || route.fault.is_some()) {
            let fault = route.fault.as_ref().map(|fault| format!("; last try: {fault}")).unwrap_or_default();
            lines.push(format!("alerts by {}: {} not yet pushed{fault}", route.route, route.waiting));
        }
        for alert in &status.alerts {
            let subject: Vec<String> =
                alert.person.clone().into_iter().chain(alert.turn.map(|turn| format!("turn {turn}"))).collect();
            lines.push(format!(
                "alert {} {} [{}]: {}",
                local(alert.at),
                alert.notice,
                subject.join(", "),
                alert.detail
            ));
        }
        lines.join("\n")
    })
}
