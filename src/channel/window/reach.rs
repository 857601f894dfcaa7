//! Bringing bubbles that have been read back into view, to act on them.

use super::collect::Collected;
use super::driver::Driver;
use super::navigate::shows;
use super::screen::{Item, Line, Position, Screen};
use super::scrolling::{self, Part};
use super::stop::{Result, Stop};
use super::timing::DRAWING;
use crate::domain::message::{Address, Kind};
use crate::domain::text::same_reading;
use crate::system::geometry::Rect;

/// Few enough never to pass over a bubble.
const NOTCHES_A_TURN: i32 = 2;
const MOST_TURNS: usize = 200;
/// Turns in a row through pages that could be anywhere, as in a run of identical messages.
const MOST_TURNS_LOST: usize = 6;
/// A page fits if at most one in this many of its bubbles reads differently.
const BUBBLES_PER_MISS: usize = 4;

enum Whereabouts {
    InView(Rect),
    Above,
    /// Scrolled past, or no longer as it was read.
    Missed,
    Unknown,
}

/// Calls `act` for each of the transcript's items with these `indices` that can be found again, from the newest back,
/// and returns to the chat's end. `act` gets the index, and a way to find that bubble in any reading.
pub fn each(
    driver: &mut Driver,
    address: &Address,
    collected: &Collected,
    indices: &[usize],
    mut act: impl FnMut(&mut Driver, usize, &dyn Fn(&Screen) -> Option<Rect>) -> Result<()>,
) -> Result<()> {
    let items = &collected.transcript.items;
    let known: Vec<&Item> = items.iter().filter(is_a_bubble).collect();
    let (mut turns, mut lost) = (0, 0);
    for index in (0..items.len()).rev().filter(|index| indices.contains(index)) {
        let wanted = items[..index].iter().filter(is_a_bubble).count();
        loop {
            let at_the_end = turns == 0;
            let locate = |screen: &Screen| whereabouts(&known, wanted, screen, at_the_end);
            let screen = driver.watch(DRAWING, |screen| !matches!(locate(screen), Whereabouts::Unknown))?;
            if !shows(&screen, address) {
                return Err(Stop::disturbed("another chat was opened"));
            }
            match locate(&screen) {
                Whereabouts::InView(_) => {
                    act(driver, index, &|screen| match locate(screen) {
                        Whereabouts::InView(place) if shows(screen, address) => Some(place),
                        _ => None,
                    })?;
                    break;
                }
                Whereabouts::Above => lost = 0,
                Whereabouts::Unknown if !at_the_end && lost < MOST_TURNS_LOST => lost += 1,
                Whereabouts::Unknown | Whereabouts::Missed => break,
            }
            turns += 1;
            if turns > MOST_TURNS || scrolling::scroll_surely(driver, Part::Messages, -NOTCHES_A_TURN)?.is_none() {
                break;
            }
        }
    }
    if turns > 0 { scrolling::scroll_to_end(driver, Part::Messages, 1) } else { Ok(()) }
}

fn is_a_bubble(item: &&Item) -> bool {
    item.side != Position::System
}

fn whereabouts(known: &[&Item], wanted: usize, screen: &Screen, at_the_end: bool) -> Whereabouts {
    let seen: Vec<&Item> = screen.messages.iter().filter(is_a_bubble).collect();
    let Some(first) = first_in_view(known, &seen, at_the_end) else { return Whereabouts::Unknown };
    let Ok(place) = usize::try_from(wanted as isize - first) else { return Whereabouts::Above };
    match seen.get(place).filter(|item| is_like(known[wanted], item)) {
        Some(item) if !item.clipped.any() => Whereabouts::InView(item.rect),
        Some(item) => match item.lines.get(item.lines.len() / 2) {
            Some(line) => Whereabouts::InView(line.rect),
            None if item.clipped.top => Whereabouts::Above,
            None => Whereabouts::Missed,
        },
        None => Whereabouts::Missed,
    }
}

/// Which of `known` the first of `seen` is, if the page fits in one best way. It may reach past either end.
fn first_in_view(known: &[&Item], seen: &[&Item], at_the_end: bool) -> Option<isize> {
    let fit = |first: isize| {
        let facing = |place: isize| known.get(usize::try_from(place).ok()?);
        let pairs = (first..).zip(seen).filter_map(|(place, seen)| Some(is_like(facing(place)?, seen)));
        let (shared, alike) = pairs.fold((0, 0), |(shared, alike), same| (shared + 1, alike + usize::from(same)));
        ((shared - alike) * BUBBLES_PER_MISS <= shared).then_some((alike, first))
    };
    let mut fits: Vec<(usize, isize)> = (1 - seen.len() as isize..known.len() as isize).filter_map(fit).collect();
    fits.sort_unstable();
    let (best, first) = fits.pop()?;
    (at_the_end || fits.last().is_none_or(|(next, _)| *next < best)).then_some(first)
}

fn is_like(known: &Item, seen: &Item) -> bool {
    let is_known = |line: &Line| known.lines.iter().any(|old| same_reading(&old.text, &line.text));
    // A voice message keeps its length when it gains a transcript.
    let length = |item: &Item| -> String {
        item.detail.iter().flat_map(|detail| detail.chars().take_while(char::is_ascii_digit)).collect()
    };
    known.side == seen.side
        && match (known.kind, seen.kind) {
            _ if known.clipped.any() => true,
            (Kind::Text, Kind::Text) if seen.clipped.any() => seen.lines.iter().all(is_known),
            _ if seen.clipped.any() => true,
            (Kind::Text, Kind::Text) => {
                same_reading(known.text.as_deref().unwrap_or_default(), seen.text.as_deref().unwrap_or_default())
            }
            (Kind::Voice, Kind::Voice) => length(known) == length(seen),
            (one, other) => one != Kind::Text && other != Kind::Text,
        }
}
