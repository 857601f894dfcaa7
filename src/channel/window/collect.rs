//! Reads the open chat back to its anchor.

use std::collections::BTreeMap;

use super::chat_end::{self, Return};
use super::driver::Driver;
use super::rewrites::Rewritten;
use super::screen::{Item, Position, Screen};
use super::scrollback::Scrollback;
use super::scrolling::Part;
use super::stitch::{self, Transcript};
use super::stop::{Result, Stop};
use crate::domain::anchor::{Alignment, Anchor};
use crate::domain::media::Attachment;
use crate::domain::message::{Address, Side};
use crate::domain::notice::ChatProblem;

/// How far back an anchor is looked for.
pub const MOST_MESSAGES: usize = 200;
/// An anchor with this many more messages above it than the badge counted is taken to be the true one.
const SPARE_MESSAGES: usize = 8;
/// How often a chat is read in a row because a message came meanwhile.
const MOST_READINGS: usize = 3;
const MISMATCH: &str =
    "the chat of this name does not hold the messages last recorded: it may be someone else, or messages were deleted";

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
    /// Its end looked otherwise once the reading was over.
    pub may_be_behind: bool,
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
    for _ in 0..MOST_READINGS {
        let (mut scrollback, mut end) = (Scrollback::new(address), None);
        let collected = read_from_the_end(driver, anchor, unread, anchored, &mut scrollback, &mut end);
        let must_return = scrollback.has_moved() && !matches!(collected, Err(Stop::OwnerBusy | Stop::Disturbed(_)));
        let Some(end) = end.filter(|_| must_return) else { return collected };
        let Return { changed_meanwhile, has_changed } = chat_end::return_to(driver, &end)?;
        if !(changed_meanwhile && scrollback.has_guessed) {
            return collected.map(|collected| Collected { may_be_behind: has_changed, ..collected });
        }
    }
    Err(Stop::Unread(ChatProblem::Gap, "messages keep coming while it is read, and the older ones cannot be counted"))
}

/// Tries again in short steps if the pages do not fit together. Leaves in `end` the screen that the last try began with.
fn read_from_the_end(
    driver: &mut Driver,
    anchor: Option<&Anchor>,
    unread: usize,
    anchored: fn(&str) -> String,
    scrollback: &mut Scrollback,
    end: &mut Option<Screen>,
) -> Result<Collected> {
    loop {
        let screen = chat_end::show(driver, scrollback.address)?;
        // A message that came during the first try has spoilt the measure of a notch.
        if end.replace(screen.clone()).is_some_and(|before| Part::Messages.moved(&before, &screen)) {
            scrollback.notch = None;
        }
        let mut transcript = Transcript::new(driver.app, &screen);
        (transcript.anchored, scrollback.has_guessed) = (anchored, false);
        if let Some((next, recalled)) = read_back(driver, anchor, unread, &mut transcript, scrollback)? {
            let (notch, pictures) = (scrollback.notch, BTreeMap::new());
            return Ok(Collected { screen, transcript, next, recalled, notch, pictures, may_be_behind: false });
        }
        if !scrollback.slow_down(driver)? {
            let why = "the pages read while scrolling back do not fit together, so some messages may be missed";
            return Err(Stop::Unread(ChatProblem::Gap, why));
        }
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
            return Err(Part::Messages.unmoving());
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
                return Err(if is_stuck {
                    Part::Messages.unmoving()
                } else {
                    Stop::Unread(ChatProblem::Unconfirmed, MISMATCH)
                });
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
