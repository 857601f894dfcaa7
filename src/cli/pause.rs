//! `pause` and `away`, which may end by themselves.

use anyhow::Result;
use jiff::{Timestamp, ZonedDateTime};

use super::invocation::{Ending, Invocation};
use super::output::local;
use crate::domain::language::{Language, say};
use crate::domain::{typed, when};
use crate::engine::Command;
use crate::views::replies::{Absent, Paused};
use crate::views::status::Status;

#[derive(clap::Args)]
pub struct Pause {
    person: Option<String>,
    /// End it after this long, such as 30m or 1h
    #[arg(long = "for", value_name = "LENGTH", value_parser = end_after)]
    until: Option<Timestamp>,
}

#[derive(clap::Args)]
pub struct Away {
    /// Such as "in a meeting until 3pm"; leave it out to see what is set
    text: Vec<String>,
    /// End it after this long, whatever the text says
    #[arg(long = "for", value_name = "LENGTH", value_parser = end_after)]
    until: Option<Timestamp>,
}

fn end_after(text: &str) -> Result<Timestamp, &'static str> {
    when::whole_end(&typed::bare(text), &ZonedDateTime::now())
        .ok_or("it must be a length of time such as 30m, 1h or 2d, above zero and at most 400 days")
}

pub fn pause(invocation: &Invocation, Pause { person, until }: Pause) -> Result<Ending> {
    let (language, is_timed) = (invocation.language(), until.is_some());
    let command = match until {
        Some(until) => Command::PauseUntil { person, until },
        None => Command::Pause { person },
    };
    invocation.order_and_tell(&command, |paused: &Paused| match paused.until.map(local) {
        Some(at) => say!(language, "Paused until {at}.", "已暂停，到 {at} 自动恢复。"),
        None if is_timed => say!(
            language,
            "Paused, but its end cannot be stored now, so it holds until you resume.",
            "已暂停，但现在存不下结束时间，需要你手动恢复。"
        ),
        None => say!(language, "Paused.", "已暂停。"),
    })
}

pub fn away(invocation: &Invocation, Away { text, until }: Away) -> Result<Ending> {
    if !text.is_empty() || until.is_some() {
        return change(invocation, &Command::Away { text: text.join(" "), until });
    }
    let (config, store) = invocation.config_and_store()?;
    let absent = Absent { away: store.away()?.filter(|away| away.until > Timestamp::now()), by_default: false };
    invocation.out.item(&absent, || describe(config.language, &absent)).map(|()| Ending::Done)
}

pub fn back(invocation: &Invocation) -> Result<Ending> {
    change(invocation, &Command::Back)
}

fn change(invocation: &Invocation, command: &Command) -> Result<Ending> {
    invocation.order_and_tell(command, |absent| describe(invocation.language(), absent))
}

/// The lines of `status` that say until when.
pub fn ends(language: Language, status: &Status) -> Vec<String> {
    let all = status.paused_until.map(local).map(|at| say!(language, "paused until {at}", "暂停到 {at}"));
    let people = status
        .paused_people_until
        .iter()
        .map(|(person, end)| say!(language, "{person} is paused until {at}", "{person} 暂停到 {at}", at = local(*end)));
    let away = status.away.clone().map(|away| describe(language, &Absent { away: Some(away), by_default: false }));
    all.into_iter().chain(people).chain(away).collect()
}

fn describe(language: Language, Absent { away, by_default }: &Absent) -> String {
    let Some(away) = away else {
        return say!(language, "You are not marked as away.", "你现在没有标为不在。");
    };
    let (at, text) = (local(away.until), &away.text);
    match by_default {
        true => say!(
            language,
            "Away until {at}, as the text names no time: {text}",
            "内容里没有时间，默认到 {at} 为止：{text}"
        ),
        false => say!(language, "Away until {at}: {text}", "不在，到 {at} 为止：{text}"),
    }
}
