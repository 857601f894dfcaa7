//! Scrolling the list and the message pane. How far a turn of the wheel goes is never assumed: some
//! clients move one notch however far it is turned.

use super::driver::{Driver, MOST_NOTCHES};
use super::overlap::Page;
use super::screen::{Row, Screen};
use super::stop::{Result, Stop};
use super::timing::{SCROLLING, STALL};
use super::{rows, search};
use crate::domain::message::Kind;
use crate::domain::notice::ChatProblem;
use crate::domain::text::same_reading;
use crate::system::geometry::Rect;

/// Turns of the wheel in one pass over the list, or back to an end.
const MOST_TURNS: usize = 1500;
/// Turns in a row inside one blank bubble, where the pane looks the same whether or not it moves.
pub const MOST_BLIND_TURNS: usize = 40;
/// The first turn down the list, before it is known how far a notch goes.
const FIRST_NOTCHES: i32 = 2;
/// After one notch up. The second shows whether there is more below.
const NOTCHES_BACK_TO_END: i32 = 2;
/// A turn is at most this many times the one before.
const MOST_GROWTH: i32 = 3;
/// How much of a page a turn aims to move, so that two pages share some rows.
const THIRDS_OF_A_PAGE: i32 = 2;

/// Scrolls a part of the window. Gives the new reading, or `None` if nothing moved.
pub fn scroll(driver: &mut Driver, part: Part, notches: i32) -> Result<Option<Screen>> {
    let fresh = driver.look_to_act()?;
    let before = fresh.screen.clone();
    let turned = fresh.scroll(part.place(&before).ok_or(Stop::disturbed("the window's layout changed"))?, notches);
    driver.pane_scrolled |= matches!(part, Part::Messages) && notches < 0;
    turned?;
    let after = driver.watch(SCROLLING, |screen| part.moved(&before, screen))?;
    Ok(part.moved(&before, &after).then_some(after))
}

/// Like `scroll`, where `None` will be taken for the end. A scroll can be swallowed, so one more notch is
/// tried; not more, since the first may only be drawn late.
pub fn scroll_surely(driver: &mut Driver, part: Part, notches: i32) -> Result<Option<Screen>> {
    scroll(driver, part, notches)?.map_or_else(|| scroll(driver, part, notches.signum()), |page| Ok(Some(page)))
}

/// A client that has stalled does not move either, so a part that seems to be at its end is moved up and down again.
/// Gives what it shows then, which at the true end is the same, or `None` if it does not move up.
pub fn step_up_and_back(driver: &mut Driver, part: Part) -> Result<Option<Screen>> {
    if scroll_surely(driver, part, -1)?.is_none() {
        return Ok(None);
    }
    scroll_surely(driver, part, NOTCHES_BACK_TO_END)?.ok_or_else(|| part.unmoving()).map(Some)
}

pub fn scroll_to_end(driver: &mut Driver, part: Part, direction: i32) -> Result<()> {
    let mut blind_turns = 0;
    for turn in 0..MOST_TURNS {
        // The first long scroll nearly always reaches the list's end. Short of a chat's, messages would be lost.
        let is_doubted = turn != 1 || matches!(part, Part::Messages);
        let step = if is_doubted { scroll_surely } else { scroll };
        match (step(driver, part, direction * MOST_NOTCHES)?, part) {
            (Some(_), _) => blind_turns = 0,
            (None, Part::Messages) if blind_turns < MOST_BLIND_TURNS && Page::of(&driver.look()?).is_blank() => {
                blind_turns += 1
            }
            (None, _) => {
                driver.list_scrolled &= !matches!(part, Part::List);
                return Ok(());
            }
        }
    }
    Err(Stop::disturbed("scrolling reached no end"))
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

    pub fn unmoving(self) -> Stop {
        match self {
            Self::List => Stop::disturbed("the list does not move when it is scrolled"),
            Self::Messages => Stop::Unread(ChatProblem::Gap, "its messages do not move when they are scrolled"),
        }
    }

    /// What lies under the pointer may change its shade, and so read a little differently, without moving.
    pub fn moved(self, before: &Screen, after: &Screen) -> bool {
        let (before, after) = (self.marks(before), self.marks(after));
        let stays = |((old, was), (new, is)): (&(Rect, &str), &(Rect, &str))| {
            (old.top - new.top).abs() <= 1
                && (old.bottom - new.bottom).abs() <= 1
                && (was == is || same_reading(was, is))
        };
        before.len() != after.len() || !before.iter().zip(&after).all(stays)
    }

    fn marks(self, screen: &Screen) -> Vec<(Rect, &str)> {
        let mut marks = Vec::new();
        match self {
            Self::List => marks.extend(screen.chats.iter().map(|row| (row.rect, rows::name(row)))),
            Self::Messages => {
                // A sticker's outline can move by itself, so text tells better.
                let has_text = screen.messages.iter().any(|item| !item.lines.is_empty());
                for item in screen.messages.iter().filter(|item| !has_text || item.kind != Kind::Sticker) {
                    marks.push((item.rect, ""));
                    marks.extend(item.lines.iter().map(|line| (line.rect, line.text.as_str())));
                }
            }
        }
        marks
    }
}

/// Reads the list from its top until `enough` (given all rows so far, and the page in view) or its
/// end. Gives the rows, and whether it was `enough`.
pub fn scroll_list_until(
    driver: &mut Driver,
    mut enough: impl FnMut(&[Row], &[Row]) -> Result<bool>,
) -> Result<(Vec<Row>, bool)> {
    walk_list(driver, |_, all, page| enough(all, page))
}

/// The same, where `enough` may work on the page. It must end the walk if that moves the list.
pub fn walk_list(
    driver: &mut Driver,
    mut enough: impl FnMut(&mut Driver, &[Row], &[Row]) -> Result<bool>,
) -> Result<(Vec<Row>, bool)> {
    // If a long turn skips a page, the list is read again a notch at a time.
    for most_notches in [MOST_NOTCHES, 1] {
        if let Some(read) = read_list(driver, most_notches, &mut enough)? {
            return Ok(read);
        }
    }
    Err(Stop::disturbed("the list changed while it was being read"))
}

/// `None` if two pages share no row.
fn read_list(
    driver: &mut Driver,
    most_notches: i32,
    enough: &mut impl FnMut(&mut Driver, &[Row], &[Row]) -> Result<bool>,
) -> Result<Option<(Vec<Row>, bool)>> {
    scroll_to_end(driver, Part::List, -1)?;
    let mut page = rows::whole(&driver.look()?);
    let (mut all, mut notches) = (page.clone(), most_notches.min(FIRST_NOTCHES));
    for _ in 0..MOST_TURNS {
        if enough(driver, &all, &page)? {
            return Ok(Some((all, true)));
        }
        driver.list_scrolled = true;
        let scrolled = scroll_surely(driver, Part::List, notches)?;
        let (known, seems_to_end) = (all.len(), scrolled.is_none());
        page = rows::whole(&scrolled.map_or_else(|| try_the_end(driver), Ok)?);
        if !rows::append_page(&mut all, page.clone()) {
            return Ok(None);
        }
        if seems_to_end && all.len() == known {
            return Ok(Some((all, false)));
        }
        let moved = (all.len() - known + 1) as i32;
        notches = (notches * (page.len() as i32 * THIRDS_OF_A_PAGE / 3) / moved)
            .clamp(1, (notches * MOST_GROWTH).min(most_notches));
    }
    Err(Stop::disturbed("the list has no end"))
}

/// Gives the page that the list shows once the client has answered. After a mere stall, the rows below would never be read.
fn try_the_end(driver: &mut Driver) -> Result<Screen> {
    if let Some(again) = step_up_and_back(driver, Part::List)? {
        return Ok(again);
    }
    let still = driver.look()?;
    if still.chats.iter().any(|row| row.clipped) {
        driver.watch(STALL, |screen| Part::List.moved(&still, screen))?;
        return Err(Part::List.unmoving());
    }
    // Its rows may just fill the window.
    search::await_answer(driver)?;
    let answered = driver.look()?;
    if Part::List.moved(&still, &answered) { Err(Part::List.unmoving()) } else { Ok(answered) }
}

#[cfg(test)]
mod tests {
    use super::super::screen::{Item, Line, Position};
    use super::*;

    fn pane(sticker_top: i32, text_top: Option<i32>) -> Screen {
        let text = text_top.map(|top| {
            let rect = Rect::sized(10, top, 80, 20);
            let line = Line { text: "好的".into(), confidence: 1.0, rect, wraps: false };
            Item { lines: vec![line], ..Item::new(Position::In, Kind::Text, rect) }
        });
        let sticker = Item::new(Position::In, Kind::Sticker, Rect::sized(10, sticker_top, 96, 96));
        Screen { messages: [sticker].into_iter().chain(text).collect(), ..Screen::default() }
    }

    #[test]
    fn a_sticker_tells_that_the_pane_has_moved_only_where_there_is_no_text() {
        assert!(!Part::Messages.moved(&pane(0, Some(200)), &pane(9, Some(200))));
        assert!(Part::Messages.moved(&pane(0, Some(200)), &pane(9, Some(209))));
        assert!(Part::Messages.moved(&pane(0, None), &pane(9, None)));
    }
}
