//! Choosing an entry in the menu of a bubble or a row, and leaving no menu open.

use super::driver::Driver;
pub use super::labels::Action;
use super::screen::{Line, Screen, State};
use super::search;
use super::stop::Result;
use crate::system::geometry::Rect;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// The entry was clicked. Whether the client did as asked is for the caller to see.
    Chosen,
    /// What was to be right-clicked is not in view, or moved just then.
    Gone,
    NoMenu,
    /// No one row had a listed label beyond doubt.
    NoEntry,
    /// The app has no label for this, or its menus have lately had none.
    NotTried,
}

/// Right-clicks what `find` finds in a fresh reading, and chooses the entry for `action`. On `Ok`, no menu is open.
pub fn choose(driver: &mut Driver, action: Action, find: impl Fn(&Screen) -> Option<Rect>) -> Result<Outcome> {
    if !driver.menus.is_worth_trying(action, driver.clock.elapsed()) {
        return Ok(Outcome::NotTried);
    }
    let outcome = tidily(driver, |driver| {
        let fresh = driver.look_to_act()?;
        let Some(place) = find(&fresh.screen) else { return Ok(Outcome::Gone) };
        let click = fresh.right_click(place)?;
        let Some(menu) = driver.await_menu(click)? else { return Ok(Outcome::NoMenu) };
        // A message that came just before the click has put something else under the pointer. A row must still be
        // found, but a bubble may be lit beyond recognition.
        let now = driver.look().ok().and_then(|screen| find(&screen));
        if now.map_or(action == Action::MarkUnread, |now| !now.contains(place.centre())) {
            return Ok(Outcome::Gone);
        }
        Ok(if driver.click_entry(menu, action)? { Outcome::Chosen } else { Outcome::NoEntry })
    })?;
    match outcome {
        Outcome::Chosen => driver.menus.note_hit(action),
        Outcome::NoMenu | Outcome::NoEntry => driver.menus.note_miss(action, driver.clock.elapsed()),
        Outcome::Gone | Outcome::NotTried => {}
    }
    tracing::debug!(%action, ?outcome, "menu");
    Ok(outcome)
}

/// The rows of the menu that `choose` would open, and whether it would find an entry there. Nothing is chosen.
pub fn read(
    driver: &mut Driver,
    action: Action,
    find: impl Fn(&Screen) -> Option<Rect>,
) -> Result<Option<(Vec<Line>, bool)>> {
    tidily(driver, |driver| {
        let fresh = driver.look_to_act()?;
        let Some(place) = find(&fresh.screen) else { return Ok(None) };
        let click = fresh.right_click(place)?;
        Ok(driver.await_menu(click)?.map(|menu| (menu.rows().to_vec(), menu.offers(&driver.menus.labels, action))))
    })
}

/// Does `work` with no menu open before it, and none after, however it ends.
fn tidily<T>(driver: &mut Driver, work: impl FnOnce(&mut Driver) -> Result<T>) -> Result<T> {
    put_away(driver)?;
    let (outcome, closed) = (work(driver), put_away(driver));
    outcome.and_then(|outcome| closed.map(|()| outcome))
}

/// Closes a menu that is open, or that a stalled client may yet open.
///
/// Where Escape will not do, the search field is clicked. No menu reaches that far, a click outside closes any, and
/// the client takes its input in order: so once the field has the focus, none is open or still to come.
pub fn put_away(driver: &mut Driver) -> Result<()> {
    if driver.escape_from_menu()? {
        return Ok(());
    }
    driver.dismiss_menu(|driver| {
        if driver.look()?.state == State::Search {
            return Ok(());
        }
        // The click that closes a menu may go no further.
        search::focus_field(driver).or_else(|_| search::focus_field(driver))?;
        search::click_away(driver)
    })
}
