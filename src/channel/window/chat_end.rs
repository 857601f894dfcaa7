//! Brings the open chat's end into view. Messages below the pane's edge would never be read.

use super::driver::{Driver, MOST_NOTCHES};
use super::navigate::shows;
use super::overlap::Page;
use super::rows::{self, End};
use super::screen::{Item, Position, Screen};
use super::scrolling::{Part, scroll, scroll_to_end, step_up_and_back};
use super::stitch::is_too_short_to_scroll;
use super::stop::{Result, Stop};
use super::timing::{DRAWING, SCROLLING, STALL};
use crate::domain::message::Address;
use crate::domain::notice::ChatProblem;

const MOST_SCROLLS_TO_THE_END: usize = 6;
/// No gap between two messages is as tall as one of these.
const PARTS_OF_A_PANE: i32 = 8;
const NO_END: &str = "the chat's end does not come into view";
const UNKNOWN_SIDE: &str = "a name is in neither `own_colour` nor `their_colour`, so who wrote what cannot be told";

pub fn show(driver: &mut Driver, address: &Address) -> Result<Screen> {
    let end = |screen: &Screen| rows::end(screen, &address.handle);
    let mut screen = driver
        .watch(SCROLLING, |screen| end(screen) > End::NotShown || rows::on_screen(screen, &address.handle).is_none())?;
    // A scrolled pane can end on an older message that begins as the last one does.
    let may_be_scrolled = driver.pane_scrolled && !is_too_short_to_scroll(&screen);
    if shows(&screen, address) && !screen.doubtful && (end(&screen) != End::Shown || may_be_scrolled) {
        screen = go_there(driver)?;
    }
    let undrawn = rows::on_screen(&screen, &address.handle).is_some_and(|row| {
        let tells_of_a_message =
            !row.preview.is_empty() && !row.preview.starts_with('[') && !rows::shows_a_draft(driver.app, &row);
        tells_of_a_message && !screen.messages.iter().any(|item| rows::may_be_previewed(&row, item))
    });
    match shows(&screen, address) {
        false => Err(Stop::disturbed("another chat was opened")),
        true if screen.sides_are_unknown => Err(Stop::Unread(ChatProblem::Gap, UNKNOWN_SIDE)),
        true if screen.doubtful => Err(Stop::covered()),
        true if undrawn || screen.messages.iter().any(|item| item.clipped.bottom) => {
            Err(Stop::Unread(ChatProblem::Gap, NO_END))
        }
        true => Ok(screen),
    }
}

/// What a return to the chat's end finds there. A message may have come, or the pane may have stuck on the way.
pub struct Return {
    /// It may have changed while the pane was scrolled back.
    pub changed_meanwhile: bool,
    pub has_changed: bool,
}

pub fn return_to(driver: &mut Driver, end: &Screen) -> Result<Return> {
    let differs = |screen: &Screen| Part::Messages.moved(end, screen);
    let differs_at_first = scroll(driver, Part::Messages, MOST_NOTCHES)?.as_ref().is_none_or(differs);
    scroll_to_end(driver, Part::Messages, 1)?;
    let has_changed = differs(&driver.look()?);
    driver.pane_scrolled = has_changed;
    Ok(Return { changed_meanwhile: differs_at_first && has_changed, has_changed })
}

/// A chat begins with a time, or in some apps with empty room.
fn seems_to_begin_in_view(screen: &Screen) -> bool {
    let page = Page::of(screen);
    let has_room_above = |item: &Item| item.rect.top - page.pane.top > page.pane.height() / PARTS_OF_A_PANE;
    !page.is_cut_above()
        && screen.messages.first().is_none_or(|first| first.side == Position::System || has_room_above(first))
}

fn go_there(driver: &mut Driver) -> Result<Screen> {
    for _ in 0..MOST_SCROLLS_TO_THE_END {
        scroll_to_end(driver, Part::Messages, 1)?;
        let reached = driver.watch(DRAWING, |_| true)?;
        if reached.doubtful || is_too_short_to_scroll(&reached) {
            return Ok(reached);
        }
        let again = match step_up_and_back(driver, Part::Messages)? {
            Some(again) => again,
            None => explain_stillness(driver, &reached)?,
        };
        // Some clients move one notch however far the wheel is turned.
        if !Part::Messages.moved(&reached, &again) && scroll(driver, Part::Messages, 1)?.is_none() {
            driver.pane_scrolled = false;
            return Ok(again);
        }
    }
    Err(Stop::Unread(ChatProblem::Gap, NO_END))
}

/// The pane has moved neither way. That is right only if it holds the whole chat, or would look the same.
fn explain_stillness(driver: &mut Driver, still: &Screen) -> Result<Screen> {
    let page = Page::of(still);
    if !seems_to_begin_in_view(still) && !page.is_blank() && !page.could_hide(None) {
        let later = driver.watch(STALL, |screen| Part::Messages.moved(still, screen))?;
        if page.is_cut_above() || Part::Messages.moved(still, &later) {
            return Err(Part::Messages.unmoving());
        }
    }
    // If it has only stalled, this undoes the turns that it has yet to make.
    scroll_to_end(driver, Part::Messages, 1)?;
    driver.look()
}
