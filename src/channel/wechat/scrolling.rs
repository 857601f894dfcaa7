//! Scrolling the list and the message pane.

use super::hands::{DRAWING, Hands, Result, Stop};
use super::rows;
use crate::screen::{Row, Screen};
use crate::system::geometry::Rect;

const MOST_LIST_PAGES: usize = 150;

/// Scrolls a part of the window. Gives the new reading, or `None` if nothing moved.
pub fn scroll(hands: &mut Hands, part: Part, notches: i32) -> Result<Option<Screen>> {
    let sight = hands.look_to_act()?;
    let before = sight.screen.clone();
    sight.scroll(part.place(&before).ok_or(Stop::Disturbed("the window's layout changed"))?, notches)?;
    let after = hands.watch(DRAWING / 2, |screen| part.moved(&before, screen))?;
    Ok(part.moved(&before, &after).then_some(after))
}

/// Like `scroll`, where `None` will be taken for the end. A scroll can be swallowed, so one more notch is
/// tried; not more, since the first may only be drawn late.
fn scroll_surely(hands: &mut Hands, part: Part, notches: i32) -> Result<Option<Screen>> {
    scroll(hands, part, notches)?.map_or_else(|| scroll(hands, part, notches.signum()), |page| Ok(Some(page)))
}

pub fn scroll_to_end(hands: &mut Hands, part: Part, direction: i32) -> Result<()> {
    for turn in 0..60 {
        // The first long scroll nearly always reaches the end, so only that one is worth a second try.
        let step = if turn == 0 { scroll_surely } else { scroll };
        if step(hands, part, direction * 60)?.is_none() {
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
        let Some(screen) = scroll_surely(hands, Part::List, notches)? else { return Ok((all, false)) };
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
