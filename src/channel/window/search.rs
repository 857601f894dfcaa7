//! Opening a chat through the search field, and leaving that field as it was found.

use super::app::{App, Search};
use super::driver::{Driver, Keys};
use super::results::await_result;
use super::screen::{Screen, SearchResult, Section, State};
use super::search_window::{self, Then};
use super::stop::{Result, Stop};
use super::timing::DRAWING;
use crate::desktop::Key;
use crate::domain::message::Address;
use crate::domain::names::{self, Ambiguity, Likeness};
use crate::domain::notice::ChatProblem;

/// Clicks the one exact result under the right heading. Return is never pressed: it would take
/// the first result, whatever that is.
pub fn open(driver: &mut Driver, address: &Address) -> Result<()> {
    if driver.app.search != Search::Field {
        return without_a_field(driver, address, Then::Open);
    }
    let app = driver.app;
    searching(driver, &address.handle, Then::Open, |driver| {
        await_result(driver, |results| Ok(choose(app, results, address)?), |fresh, result| fresh.click(result.rect))
    })
}

/// Fails as `open` would, but clicks nothing.
pub fn look_up(driver: &mut Driver, address: &Address) -> Result<()> {
    if driver.app.search != Search::Field {
        return without_a_field(driver, address, Then::Leave);
    }
    let app = driver.app;
    searching(driver, &address.handle, Then::Leave, |driver| {
        await_result(driver, |results| Ok(choose(app, results, address)?), |_, _| Ok(()))
    })
}

/// A group is not looked for in a search window, since opening it there would join it.
fn without_a_field(driver: &mut Driver, address: &Address, then: Then) -> Result<()> {
    match driver.app.search {
        Search::Window(letter) if !address.group => search_window::find(driver, letter, &address.handle, then),
        _ => Err(Stop::Doubt(ChatProblem::Missing, format!("it is not in the list: open it in {}", driver.app.name))),
    }
}

/// Searches for a name and clicks nothing. Gives the section in which it was first read.
pub fn try_out(driver: &mut Driver, name: &str) -> Result<Section> {
    if let Search::Window(letter) = driver.app.search {
        return search_window::find(driver, letter, name, Then::Leave).map(|()| Section::Other);
    }
    let is_exact = |result: &&SearchResult| names::compare(&result.name, name) == Likeness::Exact;
    searching(driver, name, Then::Leave, |driver| {
        await_result(driver, |results| Ok(results.iter().find(is_exact)), |_, result| Ok(result.section))
    })
}

/// Gives what the chat's input box holds.
pub fn focus_field(driver: &mut Driver) -> Result<String> {
    let fresh = driver.look_to_act()?;
    let field = fresh.screen.places.search.ok_or(Stop::disturbed("the search field is not in view"))?;
    let input = fresh.screen.input.clone();
    fresh.click(field)?;
    // If the click was swallowed, the name would be pasted into the open chat's input box.
    match is_in_the_field(&driver.watch(DRAWING, is_in_the_field)?) {
        true => Ok(input),
        false => Err(Stop::disturbed("the search field did not take the focus")),
    }
}

fn is_in_the_field(screen: &Screen) -> bool {
    screen.state == State::Search || screen.search_has_the_caret
}

/// Has the client answer two harmless clicks, which shows that it has not stalled with keys of ours queued.
pub fn await_answer(driver: &mut Driver) -> Result<()> {
    let screen = driver.look_or_raise()?;
    if screen.state == State::Search {
        return Err(Stop::disturbed("the search field is in use"));
    }
    // A caret that is there already would answer nothing.
    if screen.search_has_the_caret {
        click_away(driver)?;
    }
    focus_field(driver)?;
    driver.note_answer();
    click_away(driver)
}

/// Enters `query`, and does `work` with the results. They may be a pop-up, which gets keys only until this ends.
fn searching<T>(
    driver: &mut Driver,
    query: &str,
    then: Then,
    work: impl FnOnce(&mut Driver) -> Result<T>,
) -> Result<T> {
    let input = focus_field(driver)?;
    driver.note_answer();
    driver.allow_keys(Keys::AlsoPopUps);
    let outcome = driver.put_on_clipboard(query).and_then(|()| driver.press(Key::Paste)).and_then(|()| {
        let outcome = work(driver);
        if outcome.is_err() || matches!(then, Then::Leave) {
            leave(driver, query, &input)?;
        }
        outcome
    });
    driver.allow_keys(Keys::MainWindowOnly);
    outcome
}

fn choose<'a>(
    app: &App,
    results: &'a [SearchResult],
    address: &Address,
) -> std::result::Result<Option<&'a SearchResult>, Ambiguity> {
    let pick = |section| {
        let listed: Vec<&SearchResult> = results.iter().filter(|result| result.section == section).collect();
        let name = |result: &&'a SearchResult| match section {
            Section::Groups => (app.group_name)(&result.name),
            _ => result.name.as_str(),
        };
        Ok(names::pick(listed.iter().map(name), &address.handle)?.map(|index| listed[index]))
    };
    match (pick(Section::Contacts)?, pick(Section::Groups)?) {
        (Some(_), Some(_)) => Err(Ambiguity::BothKinds),
        (person, group) => Ok(if address.group { group } else { person }),
    }
}

/// Empties the field and moves the focus off it. Escape would also close the open chat.
fn leave(driver: &mut Driver, query: &str, input_before: &str) -> Result<()> {
    let screen = driver.look()?;
    if screen.state != State::Search || screen.input != input_before {
        return Ok(());
    }
    driver.delete_if(|selected| selected == query)?;
    click_away(driver)
}

/// Ends a search that a crash or a lock cut short. A query that is no listed name is the owner's, and stays.
pub fn end_abandoned(driver: &mut Driver, is_listed: impl Fn(&str) -> bool) -> Result<()> {
    let fresh = driver.look_to_act()?;
    let (field, input) = (fresh.screen.places.search, fresh.screen.input.clone());
    fresh.click(field.ok_or(Stop::disturbed("the search field is not in view"))?)?;
    match driver.copy_all()? {
        Some(query) if is_listed(&query) => leave(driver, &query, &input),
        Some(_) => Ok(()),
        None => click_away(driver),
    }
}

pub fn click_away(driver: &mut Driver) -> Result<()> {
    let fresh = driver.look_to_act()?;
    let places = &fresh.screen.places;
    // With no chat open, the pane beside the list is blank. In other apps it may hold a button.
    let blank = places.list.filter(|_| fresh.screen.state == State::Search).map(|list| list.shifted(list.width(), 0));
    let Some(place) = places.input.or(blank) else { return Ok(()) };
    fresh.click(place)?;
    driver.watch(DRAWING, |screen| !is_in_the_field(screen)).map(drop)
}
