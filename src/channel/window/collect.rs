//! Reads the open chat back to its anchor.

use std::collections::BTreeMap;

use super::driver::Driver;
use super::navigate::shows;
use super::rewrites::Rewritten;
use super::rows::{self, End};
use super::screen::{Item, Position, Screen};
use super::scrollback::Scrollback;
use super::scrolling::{self, Part};
use super::stitch::{self, Transcript};
use super::stop::{Result, Stop};
use super::timing::{DRAWING, SCROLLING};
use crate::domain::anchor::{Alignment, Anchor};
use crate::domain::media::Attachment;
use crate::domain::message::{Address, Side};
use crate::domain::notice::ChatProblem;

/// How far back an anchor is looked for.
pub const MOST_MESSAGES: usize = 200;
/// An anchor with this many more messages above it than the badge counted is taken to be the true one.
const SPARE_MESSAGES: usize = 8;
const MOST_SCROLLS_TO_THE_END: usize = 6;
const MISMATCH: &str =
    "the chat of this name does not hold the messages last recorded: it may be someone else, or messages were deleted";
const NO_END: &str = "the chat's end does not come into view";
const UNKNOWN_SIDE: &str = "a name is in neither `own_colour` nor `their_colour`, so who wrote what cannot be told";

pub struct Collected {
    /// The chat's end, before any scrolling back.
    pub screen: Screen,
    pub transcript: Transcript,
    /// The transcript's entries from here on follow the anchor.
    pub next: usize,
    pub recalled: Vec<String>,
    /// How far a notch of the wheel went, if that was measured.
    pub notch: Option<i32>,
    /// Those that have been cut from the frame, by their items' indices.
    pub pictures: BTreeMap<usize, Attachment>,
}

impl Collected {
    /// The index of the transcript's first item that follows the anchor.
    pub fn start(&self) -> usize {
        self.next.checked_sub(1).map_or(0, |last| self.transcript.entries().0[last] + 1)
    }

    /// The items that are not recorded yet.
    pub fn new_items(&self) -> impl Iterator<Item = &Item> {
        let is_new =
            |index: &usize| self.transcript.rewritten.as_ref().is_none_or(|found| !found.recorded.contains_key(index));
        (self.start()..self.transcript.items.len()).filter(is_new).map(|index| &self.transcript.items[index])
    }

    pub fn has_news(&self) -> bool {
        self.next < self.transcript.entries().1.len() || !self.recalled.is_empty()
    }
}

/// `unread` is how many incoming messages the list said were new. With no anchor, all that is
/// read counts as following it.
pub fn collect(driver: &mut Driver, address: &Address, anchor: Option<&Anchor>, unread: usize) -> Result<Collected> {
    collect_as(driver, address, anchor, unread, stitch::anchored)
}

/// The same, for an anchor that keeps of each text what `anchored` gives.
pub fn collect_as(
    driver: &mut Driver,
    address: &Address,
    anchor: Option<&Anchor>,
    unread: usize,
    anchored: fn(&str) -> String,
) -> Result<Collected> {
    let mut scrollback = Scrollback::new(address);
    let mut read = || loop {
        let screen = at_the_end(driver, address)?;
        let mut transcript = Transcript::new(driver.app, &screen);
        transcript.anchored = anchored;
        if let Some((next, recalled)) = read_back(driver, anchor, unread, &mut transcript, &mut scrollback)? {
            let (notch, pictures) = (scrollback.notch, BTreeMap::new());
            return Ok(Collected { screen, transcript, next, recalled, notch, pictures });
        }
        if !scrollback.slow_down(driver)? {
            let why = "the pages read while scrolling back do not fit together, so some messages may be missed";
            return Err(Stop::Unread(ChatProblem::Gap, why));
        }
    };
    let collected = read();
    if scrollback.has_moved() && !matches!(collected, Err(Stop::OwnerBusy | Stop::Disturbed(_))) {
        scrolling::scroll_to_end(driver, Part::Messages, 1)?;
    }
    collected
}

fn at_the_end(driver: &mut Driver, address: &Address) -> Result<Screen> {
    let end = |screen: &Screen| rows::end(screen, &address.handle);
    let mut screen = driver
        .watch(SCROLLING, |screen| end(screen) > End::NotShown || rows::on_screen(screen, &address.handle).is_none())?;
    // A swallowed turn of the wheel can end a scroll early. Only one that moves nothing at all has found the end.
    let (mut scrolls, mut may_go_on) = (0, true);
    while may_go_on && shows(&screen, address) && !screen.doubtful && end(&screen) != End::Shown {
        if scrolls == MOST_SCROLLS_TO_THE_END {
            return Err(Stop::Unread(ChatProblem::Gap, NO_END));
        }
        scrolling::scroll_to_end(driver, Part::Messages, 1)?;
        let before = std::mem::replace(&mut screen, driver.watch(DRAWING, |_| true)?);
        (scrolls, may_go_on) = (scrolls + 1, Part::Messages.moved(&before, &screen));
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

/// `None` if the pages do not fit together.
fn read_back(
    driver: &mut Driver,
    anchor: Option<&Anchor>,
    unread: usize,
    transcript: &mut Transcript,
    scrollback: &mut Scrollback,
) -> Result<Option<(usize, Vec<String>)>> {
    let unconfirmed = |why: &str| Err(Stop::Doubt(ChatProblem::Unconfirmed, why.to_owned()));
    loop {
        let entries = transcript.entries().1;
        let incoming = |next: usize| entries[next..].iter().filter(|entry| entry.side == Side::In).count();
        // The true anchor may lie further up if less follows this one than the badge counted, or if little of it
        // is in view. The badge alone is not enough: the owner clears it by answering.
        let may_lie_higher = |next: usize| {
            incoming(next) < unread && next <= unread + SPARE_MESSAGES
                || anchor.is_some_and(|anchor| anchor.may_be_repeated(&entries, next))
        };
        let exhausted = scrollback.is_exhausted() || entries.len() > MOST_MESSAGES;
        // A chat begins with a time.
        let is_stuck =
            scrollback.top_is_assumed && transcript.items.first().is_some_and(|first| first.side != Position::System);
        if is_stuck && incoming(0) < unread {
            return Err(Stop::unmoving());
        }
        let alignment = anchor.map(|anchor| anchor.align(&entries, transcript.at_top));
        if driver.app.rewrites
            && matches!(alignment, Some(Alignment::NeedMore | Alignment::Mismatch))
            && let Some(found) = anchor
                .and_then(|anchor| Rewritten::find(anchor, &transcript.items, transcript.entries(), transcript.at_top))
            && (transcript.at_top || exhausted || !found.kept.may_be_repeated(&entries, found.next))
        {
            return Ok(Some((transcript.rewritten.insert(found).next, Vec::new())));
        }
        match alignment {
            // One whole bubble is needed for an anchor, even under one taller than the pane.
            None if transcript.at_top || exhausted || incoming(0) >= unread && entries.len() > unread => {
                return Ok(Some((0, Vec::new())));
            }
            Some(Alignment::Found { next, recalled }) if transcript.at_top || exhausted || !may_lie_higher(next) => {
                return Ok(Some((next, recalled)));
            }
            Some(Alignment::Mismatch) if scrollback.top_is_assumed => {
                return Err(if is_stuck { Stop::unmoving() } else { Stop::Unread(ChatProblem::Unconfirmed, MISMATCH) });
            }
            Some(Alignment::Mismatch) => return unconfirmed(MISMATCH),
            Some(Alignment::Ambiguous) => {
                return unconfirmed("the messages last recorded appear more than once, so what is new cannot be told");
            }
            _ if exhausted => {
                return Err(Stop::Doubt(
                    ChatProblem::Gap,
                    format!(
                        "the messages last recorded are not among the latest {MOST_MESSAGES}, so some may be missed"
                    ),
                ));
            }
            _ => {}
        }
        if !scrollback.extend(driver, transcript)? {
            return Ok(None);
        }
    }
}
