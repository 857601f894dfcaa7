//! Opening one chat and no other: from a visible row, by scrolling the list, or by search.

use std::time::Duration;

use super::hands::{GLANCE, Hands, Result, Stop};
use super::rows;
use crate::desktop::{Key, Window};
use crate::domain::message::Address;
use crate::domain::names::{self, Ambiguity, Likeness};
use crate::domain::notice::Concern;
use crate::screen::{Row, SURE, Screen, SearchResult, Section, State};
use crate::system::geometry::Rect;

/// How long the client gets to draw the result of an action.
pub const DRAWING: Duration = Duration::from_millis(700);
const MOST_LIST_PAGES: usize = 150;

impl From<Ambiguity> for Stop {
    fn from(ambiguity: Ambiguity) -> Self {
        Self::Doubt(Concern::Ambiguous, ambiguity.to_string())
    }
}

/// Whether the open chat has exactly this name and kind, read beyond doubt.
pub fn shows(screen: &Screen, address: &Address) -> bool {
    let named = screen.title.as_deref().is_some_and(|title| names::compare(title, &address.handle) == Likeness::Exact);
    screen.state == State::Chat && named && screen.group == address.group && screen.title_confidence >= SURE
}

pub enum Opened {
    Already,
    /// With its row as it was just before the click, if it was opened from the list.
    ByUs(Option<Row>),
    /// It is unread, and was to stay so.
    Left,
}

pub struct Approach {
    pub may_mark_read: bool,
    /// False if the whole list has just been read without finding it.
    pub in_list: bool,
}

impl Approach {
    pub const ANY: Self = Self { may_mark_read: true, in_list: true };
}

pub fn open(hands: &mut Hands, address: &Address, approach: Approach) -> Result<Opened> {
    let mut clicked: Option<Option<Row>> = None;
    // A click can be swallowed, so there is a second, but only after a fresh look.
    for _ in 0..3 {
        let screen = if hands.is_visiting() { hands.watch(DRAWING, |_| true)? } else { hands.look_or_raise()? };
        let visible = rows::find(&screen.chats, &address.handle)?.is_some_and(|row| !row.clipped);
        if shows(&screen, address) {
            return Ok(clicked.map_or(Opened::Already, Opened::ByUs));
        }
        if screen.state == State::Search {
            return Err(Stop::Disturbed("the search field is in use"));
        }
        let title = screen.title.as_deref().unwrap_or_default();
        if clicked.is_some() && names::compare(title, &address.handle) != Likeness::Different {
            return Err(wrong_chat(&screen, address));
        }
        let in_list = visible
            || approach.in_list
                && scroll_list_until(hands, |_, page| Ok(rows::find(page, &address.handle)?.is_some()))?.1;
        let before = if in_list {
            let sight = hands.look_to_act()?;
            let Some(row) = rows::find(&sight.screen.chats, &address.handle)?.cloned() else { continue };
            if row.unread && !approach.may_mark_read {
                return Ok(Opened::Left);
            }
            let title = sight.screen.title.clone();
            sight.click(row.rect)?;
            clicked.get_or_insert(Some(row));
            title
        } else {
            search(hands, address)?;
            clicked.get_or_insert(None);
            screen.title
        };
        let after = hands.watch(DRAWING, |screen| shows(screen, address))?;
        // Clicking again would only open that other chat once more.
        if !shows(&after, address)
            && after.title.is_some()
            && after.title != before
            && clicked.iter().flatten().any(|row| names::compare(rows::name(row), &address.handle) == Likeness::Cut)
        {
            return Err(Ambiguity::SamePrefix.into());
        }
    }
    Err(Stop::Disturbed("the chat did not open"))
}

fn wrong_chat(screen: &Screen, address: &Address) -> Stop {
    if screen.group != address.group {
        Stop::Doubt(Concern::Unconfirmed, "the chat of this name is of the other kind, person or group".into())
    } else {
        Stop::Doubt(
            Concern::Unconfirmed,
            "its title cannot be read with confidence; a plainer remark name would help".into(),
        )
    }
}

/// Scrolls a part of the window. Gives the new reading, or `None` if nothing moved.
fn scroll(hands: &mut Hands, part: Part, notches: i32) -> Result<Option<Screen>> {
    let sight = hands.look_to_act()?;
    let before = sight.screen.clone();
    sight.scroll(part.place(&before).ok_or(Stop::Disturbed("the window's layout changed"))?, notches)?;
    let after = hands.watch(DRAWING / 2, |screen| part.moved(&before, screen))?;
    Ok(part.moved(&before, &after).then_some(after))
}

/// Like `scroll`, where `None` will be taken for the end: a scroll can be swallowed, so it is tried twice.
pub fn turn_page(hands: &mut Hands, part: Part, notches: i32) -> Result<Option<Screen>> {
    scroll(hands, part, notches)?.map_or_else(|| scroll(hands, part, notches), |page| Ok(Some(page)))
}

pub fn scroll_to_end(hands: &mut Hands, part: Part, direction: i32) -> Result<()> {
    for _ in 0..60 {
        if scroll(hands, part, direction * 60)?.is_none() {
            hands.list_scrolled &= !matches!(part, Part::List);
            return Ok(());
        }
    }
    Err(Stop::Disturbed("scrolling reached no end"))
}

#[derive(Clone, Copy)]
pub enum Part {
    List,
    Messages,
}

impl Part {
    fn place(self, screen: &Screen) -> Option<Rect> {
        match self {
            Self::List => screen.places.list,
            Self::Messages => screen.places.messages,
        }
    }

    fn moved(self, before: &Screen, after: &Screen) -> bool {
        match self {
            Self::List => before.chats != after.chats,
            Self::Messages => before.messages != after.messages,
        }
    }
}

/// Reads the list from its top until `enough` (given all rows so far, and the page in view) or its
/// end. Gives the rows, and whether it was `enough`.
pub fn scroll_list_until(
    hands: &mut Hands,
    mut enough: impl FnMut(&[Row], &[Row]) -> Result<bool>,
) -> Result<(Vec<Row>, bool)> {
    scroll_to_end(hands, Part::List, -1)?;
    let mut page = rows::whole(&hands.look()?);
    let (mut all, mut notches) = (page.clone(), 2);
    for _ in 0..MOST_LIST_PAGES {
        if enough(&all, &page)? {
            return Ok((all, true));
        }
        hands.list_scrolled = true;
        let Some(screen) = turn_page(hands, Part::List, notches)? else { return Ok((all, false)) };
        let known = all.len();
        page = rows::whole(&screen);
        if !rows::append_page(&mut all, page.clone()) {
            return Err(Stop::Disturbed("the list changed while it was being read"));
        }
        // How far a notch goes differs between systems, so learn it: aim for two thirds of a page.
        let moved = (all.len() - known + 1) as i32;
        notches = (notches * (page.len() as i32 * 2 / 3) / moved).clamp(1, notches * 3);
    }
    Err(Stop::Disturbed("the list has no end"))
}

/// Clicks the one exact result under the right heading. Return is never pressed: it would take
/// the first result, whatever that is.
fn search(hands: &mut Hands, address: &Address) -> Result<()> {
    let known: Vec<_> = hands.other_windows()?.iter().map(|window| window.id).collect();
    let sight = hands.look_to_act()?;
    let (field, input) = (
        sight.screen.places.search.ok_or(Stop::Disturbed("the search field is not in view"))?,
        sight.screen.input.clone(),
    );
    sight.click(field)?;
    // If the click was swallowed, the name would be pasted into the open chat's input box.
    if hands.watch(DRAWING, |screen| screen.state == State::Search)?.state != State::Search {
        return Err(Stop::Disturbed("the search field did not take the focus"));
    }
    hands.put_on_clipboard(&address.handle)?;
    hands.press(Key::Paste)?;
    let outcome = click_result(hands, address, &known);
    if outcome.is_err() {
        leave_search(hands, &input)?;
    }
    outcome
}

fn click_result(hands: &mut Hands, address: &Address, known: &[u32]) -> Result<()> {
    /// Sections arrive one by one, so results must stand still for this long.
    const STILL: Duration = Duration::from_millis(400);
    let clock = hands.clock.clone();
    let deadline = clock.elapsed() + Duration::from_secs(3);
    let (mut last, mut since) = (Vec::new(), clock.elapsed());
    loop {
        let late = clock.elapsed() > deadline;
        let floating: Option<Window> = hands.other_windows()?.into_iter().find(|window| !known.contains(&window.id));
        let sight = match floating {
            Some(window) => hands.look_at_results(window)?,
            None => hands.look_to_act()?,
        };
        if sight.screen.results != last {
            (last, since) = (sight.screen.results.clone(), clock.elapsed());
        } else if clock.elapsed() >= since + STILL
            && let Some(result) = choose(&last, address)?
        {
            return sight.click(result.rect);
        }
        if late {
            return Err(Stop::Doubt(Concern::Missing, "no chat has this name: it is gone or was renamed".into()));
        }
        clock.sleep(GLANCE * 3);
    }
}

fn choose<'a>(
    results: &'a [SearchResult],
    address: &Address,
) -> std::result::Result<Option<&'a SearchResult>, Ambiguity> {
    let pick = |section| {
        let listed: Vec<&SearchResult> = results.iter().filter(|result| result.section == section).collect();
        // A group's result may carry its member count.
        let name = |result: &&'a SearchResult| {
            crate::screen::split_count(&result.name)
                .filter(|_| section == Section::Groups)
                .map_or(result.name.as_str(), |(name, _)| name)
        };
        Ok(names::pick(listed.iter().map(name), &address.handle)?.map(|index| listed[index]))
    };
    match (pick(Section::Contacts)?, pick(Section::Groups)?) {
        (Some(_), Some(_)) => Err(Ambiguity::BothKinds),
        (person, group) => Ok(if address.group { group } else { person }),
    }
}

/// Empties the field and moves the focus off it. Escape would also close the open chat.
fn leave_search(hands: &mut Hands, input_before: &str) -> Result<()> {
    let screen = hands.look()?;
    if screen.state != State::Search || screen.input != input_before {
        return Ok(());
    }
    // With nothing selected, Backspace would leave a part of the name, which would pass for the owner's query.
    if hands.select_all()?.is_some() {
        hands.press(Key::Backspace)?;
    }
    click_away(hands)
}

/// Ends a search that a crash or a lock cut short. A query that is no listed name is the owner's, and stays.
pub fn end_abandoned_search(hands: &mut Hands, is_listed: impl Fn(&str) -> bool) -> Result<()> {
    let sight = hands.look_to_act()?;
    let (field, input) = (sight.screen.places.search, sight.screen.input.clone());
    sight.click(field.ok_or(Stop::Disturbed("the search field is not in view"))?)?;
    match hands.copy_all()? {
        Some(query) if is_listed(&query) => leave_search(hands, &input),
        Some(_) => Ok(()),
        None => click_away(hands),
    }
}

fn click_away(hands: &mut Hands) -> Result<()> {
    let sight = hands.look_to_act()?;
    let places = &sight.screen.places;
    // With no chat open, the pane beside the list is blank.
    let blank = places.list.map(|list| list.shifted(list.width(), 0));
    let Some(place) = places.input.or(blank) else { return Ok(()) };
    sight.click(place)?;
    hands.watch(DRAWING, |screen| screen.state != State::Search).map(drop)
}

/// Opens again the chat that was open before our visit, unless that would mark it read.
pub fn go_home(hands: &mut Hands) -> Result<()> {
    let Some(home) = hands.home() else { return Ok(()) };
    let screen = hands.look()?;
    if screen.title.as_ref() == Some(&home) {
        return Ok(());
    }
    if rows::on_screen(&screen, &home).is_none() {
        scroll_list_until(hands, |_, page| Ok(rows::find(page, &home) != Ok(None)))?;
    }
    for _ in 0..2 {
        let sight = hands.look_to_act()?;
        let Some(row) = rows::on_screen(&sight.screen, &home).filter(|row| !row.unread) else { break };
        sight.click(row.rect)?;
        if hands.watch(DRAWING, |screen| screen.title.as_ref() == Some(&home))?.title != screen.title {
            break;
        }
    }
    Ok(())
}
