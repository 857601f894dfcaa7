//! Brings the open chat's end into view. Messages below the pane's edge would never be read.

use super::driver::Driver;
use super::navigate::shows;
use super::overlap::Page;
use super::rows::{self, End};
use super::screen::{Position, Screen};
use super::scrolling::{NOTCHES_BACK_TO_END, Part, scroll, scroll_surely, scroll_to_end};
use super::stitch::Transcript;
use super::stop::{Result, Stop};
use super::timing::{DRAWING, SCROLLING, STALL};
use crate::domain::message::Address;
use crate::domain::notice::ChatProblem;

const MOST_SCROLLS_TO_THE_END: usize = 6;
const NO_END: &str = "the chat's end does not come into view";
const UNKNOWN_SIDE: &str = "a name is in neither `own_colour` nor `their_colour`, so who wrote what cannot be told";

pub fn show(driver: &mut Driver, address: &Address) -> Result<Screen> {
    let end = |screen: &Screen| rows::end(screen, &address.handle);
    let mut screen = driver
        .watch(SCROLLING, |screen| end(screen) > End::NotShown || rows::on_screen(screen, &address.handle).is_none())?;
    // A scrolled pane can end on an older message that begins as the last one does.
    let may_be_scrolled = driver.pane_scrolled && !is_too_short_to_scroll(driver, &screen);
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

/// After scrolling back from `end`. False if the pane is not as it was: a message has come, or it has stuck on the way.
pub fn return_to(driver: &mut Driver, end: &Screen) -> Result<bool> {
    scroll_to_end(driver, Part::Messages, 1)?;
    driver.pane_scrolled = Part::Messages.moved(end, &driver.look()?);
    Ok(!driver.pane_scrolled)
}

fn is_too_short_to_scroll(driver: &Driver, screen: &Screen) -> bool {
    Transcript::new(driver.app, screen).at_top
}

/// A client that has stalled does not move either. One that moves up, and down again to the same place, has not.
fn go_there(driver: &mut Driver) -> Result<Screen> {
    for _ in 0..MOST_SCROLLS_TO_THE_END {
        scroll_to_end(driver, Part::Messages, 1)?;
        let reached = driver.watch(DRAWING, |_| true)?;
        if reached.doubtful || is_too_short_to_scroll(driver, &reached) {
            return Ok(reached);
        }
        if scroll_surely(driver, Part::Messages, -1)?.is_none() {
            return explain_stillness(driver);
        }
        let again = scroll_surely(driver, Part::Messages, NOTCHES_BACK_TO_END)?.ok_or_else(Stop::unmoving)?;
        // Some clients move one notch however far the wheel is turned.
        if !Part::Messages.moved(&reached, &again) && scroll(driver, Part::Messages, 1)?.is_none() {
            driver.pane_scrolled = false;
            return Ok(again);
        }
    }
    Err(Stop::Unread(ChatProblem::Gap, NO_END))
}

/// The pane moves neither way. If the client has only stalled, it will scroll up later, so the end stays in doubt.
fn explain_stillness(driver: &mut Driver) -> Result<Screen> {
    let still = driver.look()?;
    let page = Page::of(&still);
    // A chat begins with a time, and may just fill the pane.
    let is_whole = !page.is_cut_above() && still.messages.first().is_none_or(|first| first.side == Position::System);
    if is_whole || page.is_blank() || page.could_hide(None) {
        return Ok(still);
    }
    driver.watch(STALL, |screen| Part::Messages.moved(&still, screen))?;
    Err(Stop::unmoving())
}
