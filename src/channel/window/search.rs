//! Opening a chat through the search field, and leaving that field as it was found.

use std::time::Duration;

use super::app::App;
use super::hands::{Hands, Sight};
use super::screen::{SearchResult, Section, State};
use super::stop::{Result, Stop};
use super::timing::{DRAWING, GLANCE};
use crate::desktop::Key;
use crate::domain::message::Address;
use crate::domain::names::{self, Ambiguity, Likeness};
use crate::domain::notice::ChatProblem;

/// Sections arrive one by one, so results must stand still for this long.
const STILL: Duration = Duration::from_millis(400);
const SEARCHING: Duration = Duration::from_secs(3);

/// Clicks the one exact result under the right heading. Return is never pressed: it would take
/// the first result, whatever that is.
pub fn open(hands: &mut Hands, address: &Address) -> Result<()> {
    let (app, input) = (hands.app, enter(hands, &address.handle)?);
    let outcome =
        await_result(hands, |results| Ok(choose(app, results, address)?), |sight, result| sight.click(result.rect));
    if outcome.is_err() {
        leave(hands, &address.handle, &input)?;
    }
    hands.expect_results(false);
    outcome
}

/// Searches for a name and clicks nothing. Gives the section in which it was first read.
pub fn try_out(hands: &mut Hands, name: &str) -> Result<Section> {
    let input = enter(hands, name)?;
    let is_exact = |result: &&SearchResult| names::compare(&result.name, name) == Likeness::Exact;
    let outcome = await_result(hands, |results| Ok(results.iter().find(is_exact)), |_, result| Ok(result.section));
    leave(hands, name, &input)?;
    hands.expect_results(false);
    outcome
}

/// Gives what the chat's input box holds.
pub fn focus_field(hands: &mut Hands) -> Result<String> {
    let sight = hands.look_to_act()?;
    let field = sight.screen.places.search.ok_or(Stop::disturbed("the search field is not in view"))?;
    let input = sight.screen.input.clone();
    sight.click(field)?;
    // If the click was swallowed, the name would be pasted into the open chat's input box.
    match hands.watch(DRAWING, |screen| screen.state == State::Search)?.state {
        State::Search => Ok(input),
        _ => Err(Stop::disturbed("the search field did not take the focus")),
    }
}

fn enter(hands: &mut Hands, query: &str) -> Result<String> {
    let input = focus_field(hands)?;
    hands.expect_results(true);
    hands.put_on_clipboard(query)?;
    hands.press(Key::Paste).map(|()| input)
}

fn await_result<T>(
    hands: &mut Hands,
    pick: impl Fn(&[SearchResult]) -> Result<Option<&SearchResult>>,
    take: impl FnOnce(Sight, &SearchResult) -> Result<T>,
) -> Result<T> {
    let clock = hands.clock.clone();
    let deadline = clock.elapsed() + SEARCHING;
    let (mut last, mut since, mut answered) = (Vec::new(), clock.elapsed(), false);
    loop {
        let late = clock.elapsed() > deadline;
        // A tooltip is a pop-up too, but a smaller one.
        let floating = hands.pop_ups()?.into_iter().max_by_key(|window| window.bounds.area());
        answered |= floating.is_some() || !last.is_empty();
        let sight = match floating {
            Some(window) => hands.look_at_results(window)?,
            None => hands.look_to_act()?,
        };
        if sight.screen.results != last {
            (last, since) = (sight.screen.results.clone(), clock.elapsed());
        } else if clock.elapsed() >= since + STILL
            && let Some(result) = pick(&last)?
        {
            return take(sight, result);
        }
        match (late, answered) {
            (false, _) => clock.sleep(GLANCE * 3),
            (true, false) => {
                return Err(Stop::Unread(ChatProblem::Missing, "it is not in the list, and search shows nothing"));
            }
            (true, true) => {
                return Err(Stop::Doubt(
                    ChatProblem::Missing,
                    "no chat has this name: it is gone or was renamed".into(),
                ));
            }
        }
    }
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
fn leave(hands: &mut Hands, query: &str, input_before: &str) -> Result<()> {
    let screen = hands.look()?;
    if screen.state != State::Search || screen.input != input_before {
        return Ok(());
    }
    // With nothing selected, Backspace would leave a part of the name, which would pass for the owner's query.
    match hands.select_all()? {
        Some(selected) if selected == query => hands.delete_all()?,
        _ => hands.deselect()?,
    }
    click_away(hands)
}

/// Ends a search that a crash or a lock cut short. A query that is no listed name is the owner's, and stays.
pub fn end_abandoned(hands: &mut Hands, is_listed: impl Fn(&str) -> bool) -> Result<()> {
    let sight = hands.look_to_act()?;
    let (field, input) = (sight.screen.places.search, sight.screen.input.clone());
    sight.click(field.ok_or(Stop::disturbed("the search field is not in view"))?)?;
    match hands.copy_all()? {
        Some(query) if is_listed(&query) => leave(hands, &query, &input),
        Some(_) => Ok(()),
        None => click_away(hands),
    }
}

pub fn click_away(hands: &mut Hands) -> Result<()> {
    let sight = hands.look_to_act()?;
    let places = &sight.screen.places;
    // With no chat open, the pane beside the list is blank.
    let blank = places.list.map(|list| list.shifted(list.width(), 0));
    let Some(place) = places.input.or(blank) else { return Ok(()) };
    sight.click(place)?;
    hands.watch(DRAWING, |screen| screen.state != State::Search).map(drop)
}
