//! Opening one chat and no other: from a visible row, by scrolling the list, or by search.

use super::driver::Driver;
use super::screen::{Row, SURE, Screen, State};
use super::scrolling::scroll_list_until;
use super::stop::{Result, Stop};
use super::timing::{DRAWING, STALL};
use super::{rows, search};
use crate::domain::message::Address;
use crate::domain::names::{self, Ambiguity, Likeness};
use crate::domain::notice::ChatProblem;

/// Whether the open chat has exactly this name and kind, read beyond doubt.
pub fn shows(screen: &Screen, address: &Address) -> bool {
    let named = is_named(screen.title.as_deref(), address);
    screen.state == State::Chat && named && screen.group == address.group && screen.title_confidence >= SURE
}

pub fn is_named(title: Option<&str>, chat: &Address) -> bool {
    title.is_some_and(|title| names::compare(title, &chat.handle) == Likeness::Exact)
}

pub enum Opened {
    Already,
    /// With its row as it was just before the click, if it was opened from the list.
    ByUs(Option<Row>),
    /// It is unread, and was to stay so.
    Left,
    /// Only search finds it, and a result does not show whether it is unread.
    LeftUnseen,
}

pub struct Approach {
    pub may_mark_read: bool,
    /// False if the whole list has just been read without finding it.
    pub in_list: bool,
}

impl Approach {
    pub const ANY: Self = Self { may_mark_read: true, in_list: true };
}

pub fn open(driver: &mut Driver, address: &Address, approach: Approach) -> Result<Opened> {
    let mut clicked: Option<Option<Row>> = None;
    // A click can be swallowed, so there is a second, but only after a fresh look.
    for patience in [DRAWING, DRAWING, STALL] {
        let screen = if driver.is_visiting() { driver.watch(DRAWING, |_| true)? } else { driver.look_or_raise()? };
        let visible = rows::find(&screen.chats, &address.handle)?.is_some_and(|row| !row.clipped);
        if shows(&screen, address) {
            // A chat opens at its end.
            driver.pane_scrolled &= clicked.is_none();
            return Ok(clicked.map_or(Opened::Already, Opened::ByUs));
        }
        if screen.state == State::Search {
            return Err(Stop::disturbed("the search field is in use"));
        }
        let title = screen.title.as_deref().unwrap_or_default();
        // Its row is now the selected one, so another click would only close it.
        let is_selected = rows::on_screen(&screen, &address.handle).is_some_and(|row| row.shaded)
            && clicked
                .iter()
                .flatten()
                .any(|row| !row.shaded && names::compare(rows::name(row), &address.handle) == Likeness::Exact);
        if clicked.is_some() && (is_selected || names::compare(title, &address.handle) != Likeness::Different) {
            return Err(wrong_chat(&screen, address));
        }
        let in_list = visible
            || approach.in_list
                && scroll_list_until(driver, |_, page| Ok(rows::find(page, &address.handle)?.is_some()))?.1;
        let before = if in_list {
            let fresh = driver.look_to_act()?;
            let Some(row) = rows::find(&fresh.screen.chats, &address.handle)?.cloned() else { continue };
            if row.unread && !approach.may_mark_read {
                return Ok(Opened::Left);
            }
            let title = fresh.screen.title.clone();
            fresh.click(row.rect)?;
            driver.badges_taken.extend(row.unread.then(|| address.clone()));
            clicked.get_or_insert(Some(row));
            title
        } else if !approach.may_mark_read {
            return search::look_up(driver, address).map(|()| Opened::LeftUnseen);
        } else {
            search::open(driver, address)?;
            clicked.get_or_insert(None);
            screen.title
        };
        let after =
            driver.watch(patience, |screen| shows(screen, address) || patience == STALL && screen.title != before)?;
        // Clicking again would only open that other chat once more.
        if !shows(&after, address)
            && after.title.is_some()
            && after.title != before
            && clicked.iter().flatten().any(|row| names::compare(rows::name(row), &address.handle) == Likeness::Cut)
        {
            return Err(Ambiguity::SamePrefix.into());
        }
    }
    Err(Stop::Unread(ChatProblem::Gap, "it does not open when it is clicked"))
}

fn wrong_chat(screen: &Screen, address: &Address) -> Stop {
    if screen.title.is_some() && screen.group != address.group {
        Stop::Doubt(ChatProblem::Unconfirmed, "the chat of this name is of the other kind, person or group".into())
    } else {
        Stop::Unread(
            ChatProblem::Unconfirmed,
            "its title cannot be read with confidence; a plainer remark name would help",
        )
    }
}

/// Opens again the chat that was open before our visit, unless that would mark it read.
pub fn go_home(driver: &mut Driver) -> Result<()> {
    let Some(home) = driver.home() else { return Ok(()) };
    let screen = driver.look()?;
    if screen.title.as_ref() == Some(&home) {
        return Ok(());
    }
    if rows::on_screen(&screen, &home).is_none() {
        scroll_list_until(driver, |_, page| Ok(rows::find(page, &home) != Ok(None)))?;
    }
    for patience in [DRAWING, STALL] {
        let fresh = driver.look_to_act()?;
        let Some(row) = rows::on_screen(&fresh.screen, &home).filter(|row| !row.unread) else { break };
        fresh.click(row.rect)?;
        if driver.watch(patience, |screen| screen.title.as_ref() == Some(&home))?.title != screen.title {
            break;
        }
    }
    Ok(())
}
