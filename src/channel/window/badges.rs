//! Marking a chat unread again, once we have opened it and left it for the owner.

use super::driver::Driver;
use super::menu::{self, Action, Outcome};
use super::navigate::{go_home, is_named};
use super::record::{Badge, ChatState};
use super::round::Round;
use super::rows;
use super::screen::Screen;
use super::scrolling::scroll_list_until;
use super::stop::{Result, Stop};
use super::timing::DRAWING;
use crate::domain::message::Address;

/// For one message, tries and all. However a client takes the mark, it cannot keep us opening and marking a chat.
const MOST_MARKINGS: u32 = 5;
const CHATS_A_VISIT: usize = 6;

/// At the start of a scan: forgets the marks that the owner has no need of.
pub fn take_stock(driver: &mut Driver, round: &mut Round, screen: &Screen) {
    note_those_taken(driver, round);
    let owners = if driver.is_visiting() { driver.home() } else { screen.title.clone() };
    for (chat, state) in round.chats.iter().zip(&mut round.states).filter(|(_, state)| state.badge == Badge::Taken) {
        if chat.left_for_owner == Some(false) || is_named(owners.as_deref(), &chat.address) {
            state.badge = Badge::Untouched;
        }
    }
}

/// At the end of a scan.
pub fn still_taken(driver: &mut Driver, round: &mut Round) -> Vec<Address> {
    note_those_taken(driver, round);
    let taken = round.chats.iter().zip(&round.states).filter(|(_, state)| is_owed(state));
    taken.map(|(chat, _)| chat.address.clone()).collect()
}

fn is_owed(state: &ChatState) -> bool {
    state.badge == Badge::Taken && !state.due
}

fn note_those_taken(driver: &mut Driver, round: &mut Round) {
    for address in std::mem::take(&mut driver.badges_taken) {
        let Some(index) = round.index_of(&address) else { continue };
        let state = &mut round.states[index];
        if std::mem::replace(&mut state.badge, Badge::Taken) == Badge::GivenBack {
            state.old_unread = None;
        }
    }
}

/// Only the owner's return is an error: a mark that fails keeps no chat from being read.
pub fn give_back(driver: &mut Driver, round: &mut Round) -> Result<()> {
    note_those_taken(driver, round);
    // What has only now been recorded has not been judged.
    let is_due = |index: &usize| {
        round.chats[*index].left_for_owner == Some(true)
            && is_owed(&round.states[*index])
            && !round.has_recorded(*index)
    };
    for index in (0..round.chats.len()).filter(is_due).take(CHATS_A_VISIT).collect::<Vec<_>>() {
        let (address, state) = (&round.chats[index].address, &mut round.states[index]);
        let may_try = driver.menus.is_worth_trying(Action::MarkUnread, driver.clock.elapsed());
        if !may_try || state.absent || state.markings >= MOST_MARKINGS {
            state.badge = Badge::Untouched;
            continue;
        }
        match mark_unread(driver, address, state) {
            Ok(()) => {}
            Err(Stop::OwnerBusy) => return Err(Stop::OwnerBusy),
            Err(stop) => tracing::debug!(%stop, "could not mark a chat unread"),
        }
        state.markings += 1;
    }
    Ok(())
}

fn mark_unread(driver: &mut Driver, chat: &Address, state: &mut ChatState) -> Result<()> {
    let (name, now) = (chat.handle.as_str(), driver.clock.local());
    go_home(driver)?;
    if rows::on_screen(&driver.look_to_act()?.screen, name).is_none() {
        scroll_list_until(driver, |_, page| Ok(rows::find(page, name) != Ok(None)))?;
    }
    // A row that has changed holds news, which is read first. The open chat would keep no mark.
    let find = |screen: &Screen| {
        let row = rows::on_screen(screen, name).filter(|row| !row.unread && !state.has_changed(row, &now))?;
        (!is_named(screen.title.as_deref(), chat)).then(|| rows::place_for_menu(&row))
    };
    match menu::choose(driver, Action::MarkUnread, find)? {
        Outcome::Chosen => {}
        Outcome::Gone | Outcome::NoMenu => return Ok(()),
        Outcome::NoEntry | Outcome::NotTried => {
            state.badge = Badge::Untouched;
            return Ok(());
        }
    }
    let marked = |screen: &Screen| rows::on_screen(screen, name).filter(|row| row.unread);
    // Only a dot or a 1 is taken for ours, and the rest of the row must stay as it was. Anything more is a message.
    if let Some(row) = marked(&driver.watch(DRAWING, |screen| marked(screen).is_some())?) {
        (state.badge, state.old_unread) = (Badge::GivenBack, Some(row.unread_count.unwrap_or(0).min(1)));
    }
    Ok(())
}
