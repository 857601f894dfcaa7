//! Opening the own chat and no other. Anyone can take its name, but nobody else has ever spoken in it.

use serde::{Deserialize, Serialize};

use super::prints::{is_an_alert, print};
use crate::channel::window::app::App;
use crate::channel::window::collect::{Collected, collect_as};
use crate::channel::window::driver::Driver;
use crate::channel::window::navigate::{self, Approach, Opened};
use crate::channel::window::rows;
use crate::channel::window::screen::{Item, Position, Row};
use crate::channel::window::scrolling::{self, Part};
use crate::channel::window::stop::{Result, Stop};
use crate::domain::anchor::Anchor;
use crate::domain::message::{Address, Side};
use crate::domain::names::{self, Likeness};
use crate::domain::notice::ChatProblem;
use crate::domain::own_chat::PROOF;
use crate::domain::text::letters;

/// The chat that was found to be the owner's own.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Known {
    pub name: String,
    /// Of prints.
    pub anchor: Anchor,
}

/// The own chat, open and read to its end.
pub struct Recognised {
    pub address: Address,
    pub collected: Collected,
    /// The anchor was found, so what follows it is new.
    pub is_aligned: bool,
}

pub fn is_named_so(app: &App, row: &Row) -> bool {
    app.own_chat_names.iter().any(|name| names::compare(rows::name(row), name) != Likeness::Different)
}

fn address(app: &App, name: &str) -> Address {
    Address { channel: app.channel.to_owned(), handle: name.to_owned(), group: false }
}

fn someone_elses(app: &App) -> Stop {
    let why = format!("the chat named {} holds someone else's messages: give that person a remark name", app.own_chat);
    Stop::Doubt(ChatProblem::Ambiguous, why)
}

/// In the list only: search files the real one under features, and would find just a namesake.
pub fn find_in_list(driver: &mut Driver) -> Result<Address> {
    let app = driver.app;
    let (all, _) = scrolling::scroll_list_until(driver, |_, _| Ok(false))?;
    scrolling::scroll_to_end(driver, Part::List, -1)?;
    let mut found = Vec::new();
    for name in app.own_chat_names {
        found.extend(rows::find(&all, name)?.map(|_| name));
    }
    let (problem, remedy) = match found[..] {
        [name] => return Ok(address(app, name)),
        [] => (ChatProblem::Missing, "send it anything from your phone"),
        _ => (ChatProblem::Ambiguous, "give whoever has taken its name a remark name"),
    };
    Err(Stop::Doubt(problem, format!("the list must show one {}: {remedy}", app.own_chat)))
}

pub fn recognise(driver: &mut Driver, known: Option<&Known>) -> Result<Recognised> {
    // An empty anchor fits any chat, so it does not tell a namesake from the real one.
    let proven = known.filter(|known| known.anchor != Anchor::new(true));
    let address = match proven {
        Some(known) if is_in_list(driver, &known.name)? => address(driver.app, &known.name),
        _ => find_in_list(driver)?,
    };
    open(driver, &address)?;
    if let Some(known) = known {
        match read(driver, &address, Some(&known.anchor), 0) {
            Ok(collected) => return Ok(Recognised { address, collected, is_aligned: true }),
            Err(Stop::Doubt(ChatProblem::Unconfirmed | ChatProblem::Gap, _)) => {}
            Err(Stop::Unread(ChatProblem::Unconfirmed, _)) => {}
            Err(stop @ Stop::Unread(..)) if !ends_in_proof(&driver.look()?.messages) => return Err(stop),
            Err(Stop::Unread(..)) => {}
            Err(stop) => return Err(stop),
        }
    }
    if proven.is_some() && find_in_list(driver)? != address {
        return Err(Stop::disturbed("the list changed while it was being read"));
    }
    let collected = adopt(driver, &address, known.is_some())?;
    Ok(Recognised { address, collected, is_aligned: false })
}

fn is_in_list(driver: &mut Driver, name: &str) -> Result<bool> {
    Ok(rows::find(&driver.look_or_raise()?.chats, name)?.is_some()
        || scrolling::scroll_list_until(driver, |_, page| Ok(rows::find(page, name)?.is_some()))?.1)
}

/// What the owner writes leaves no unread mark, so a chat that has one is not even opened.
fn open(driver: &mut Driver, address: &Address) -> Result<()> {
    match navigate::open(driver, address, Approach { may_mark_read: false, in_list: true })? {
        Opened::Already | Opened::ByUs(_) => Ok(()),
        Opened::Left => Err(someone_elses(driver.app)),
        Opened::LeftUnseen => Err(Stop::disturbed("the list changed while it was being read")),
    }
}

/// Without an anchor. A chat that takes the place of a known one must show more than its name.
fn adopt(driver: &mut Driver, address: &Address, replaces_another: bool) -> Result<Collected> {
    let end = read(driver, address, None, 0)?;
    if ends_in_proof(&end.transcript.items) {
        return Ok(end);
    }
    let whole = read_far_back(driver, address)?;
    if replaces_another && !whole.transcript.items.iter().any(|item| item.text.as_deref().is_some_and(is_an_alert)) {
        let name = driver.app.own_chat;
        let why = format!("{name} does not hold the messages last seen there: send it the word {PROOF}");
        return Err(Stop::Doubt(ChatProblem::Unconfirmed, why));
    }
    Ok(whole)
}

fn ends_in_proof(items: &[Item]) -> bool {
    let last = items.last().filter(|item| item.side == Position::Out).and_then(|item| item.text.as_deref());
    last.is_some_and(|text| letters(text).eq_ignore_ascii_case(PROOF))
}

/// To the chat's top, or as far as an anchor is ever looked for.
pub fn read_far_back(driver: &mut Driver, address: &Address) -> Result<Collected> {
    read(driver, address, None, 1)
}

/// It reads back until it has met `incoming` messages of someone else's, and fails if it meets any.
fn read(driver: &mut Driver, address: &Address, anchor: Option<&Anchor>, incoming: usize) -> Result<Collected> {
    let screen = driver.look()?;
    let is_incoming = |item: &Item| item.side == Position::In && !item.clipped.any();
    if navigate::shows(&screen, address) && !screen.doubtful && screen.messages.iter().any(is_incoming) {
        return Err(someone_elses(driver.app));
    }
    let collected = collect_as(driver, address, anchor, incoming, print)?;
    if collected.transcript.entries().1.iter().any(|entry| entry.side == Side::In) {
        return Err(someone_elses(driver.app));
    }
    Ok(collected)
}
