//! Reads the open chat back to its anchor.

use super::hands::{Hands, Result, Stop};
use super::navigate::{self, DRAWING, Part, shows};
use super::rows;
use super::stitch::Transcript;
use crate::domain::anchor::{Alignment, Anchor};
use crate::domain::message::{Address, Side};
use crate::domain::notice::Concern;
use crate::screen::Screen;

/// How far back an anchor is looked for.
pub const MOST_MESSAGES: usize = 200;
const MOST_PAGES: usize = 120;

pub struct Collected {
    /// The chat's end, before any scrolling back.
    pub screen: Screen,
    pub transcript: Transcript,
    /// The transcript's entries from here on follow the anchor.
    pub next: usize,
    pub recalled: Vec<String>,
}

impl Collected {
    pub fn has_news(&self) -> bool {
        self.next < self.transcript.entries().1.len() || !self.recalled.is_empty()
    }
}

/// `unread` is how many incoming messages the list said were new. With no anchor, all that is
/// read counts as following it.
pub fn collect(hands: &mut Hands, address: &Address, anchor: Option<&Anchor>, unread: usize) -> Result<Collected> {
    let screen = at_the_end(hands, address)?;
    let mut transcript = Transcript::new(&screen);
    let mut pages = 0;
    let found = read_back(hands, address, anchor, unread, &mut transcript, &mut pages);
    if pages > 0 && !matches!(found, Err(Stop::OwnerBusy | Stop::Disturbed(_))) {
        navigate::scroll_to_end(hands, Part::Messages, 1)?;
    }
    let (next, recalled) = found?;
    Ok(Collected { screen, transcript, next, recalled })
}

fn at_the_end(hands: &mut Hands, address: &Address) -> Result<Screen> {
    let ended = |screen: &Screen| rows::shows_the_end(screen, &address.handle);
    let mut screen =
        hands.watch(DRAWING / 2, |screen| ended(screen) || rows::on_screen(screen, &address.handle).is_none())?;
    if shows(&screen, address) && !ended(&screen) {
        navigate::scroll_to_end(hands, Part::Messages, 1)?;
        screen = hands.watch(DRAWING, |_| true)?;
    }
    let undrawn = screen.messages.is_empty()
        && rows::on_screen(&screen, &address.handle)
            .is_some_and(|row| !row.preview.is_empty() && !row.preview.starts_with('['));
    match shows(&screen, address) {
        false => Err(Stop::Disturbed("another chat was opened")),
        true if undrawn || screen.messages.last().is_some_and(|last| last.clipped.bottom) => {
            Err(Stop::Disturbed("the chat's end is not in view"))
        }
        true => Ok(screen),
    }
}

fn read_back(
    hands: &mut Hands,
    address: &Address,
    anchor: Option<&Anchor>,
    unread: usize,
    transcript: &mut Transcript,
    pages: &mut usize,
) -> Result<(usize, Vec<String>)> {
    let unconfirmed = |why: &str| Err(Stop::Doubt(Concern::Unconfirmed, why.to_owned()));
    let mut notch: Option<i32> = None;
    loop {
        let entries = transcript.entries().1;
        let incoming = |next: usize| entries[next..].iter().filter(|entry| entry.side == Side::In).count();
        let exhausted = *pages >= MOST_PAGES || entries.len() > MOST_MESSAGES;
        match anchor.map(|anchor| anchor.align(&entries, transcript.at_top)) {
            // One whole bubble is needed for an anchor, even under one taller than the pane.
            None if transcript.at_top || exhausted || incoming(0) >= unread && entries.len() > unread => {
                return Ok((0, Vec::new()));
            }
            // Fewer than the badge counted may mean that the true anchor lies further up.
            Some(Alignment::Found { next, recalled })
                if transcript.at_top || exhausted || incoming(next) >= unread || next > unread + 8 =>
            {
                return Ok((next, recalled));
            }
            Some(Alignment::Mismatch) => {
                return unconfirmed(
                    "the chat of this name does not hold the messages last recorded: it may be someone else, or messages were deleted",
                );
            }
            Some(Alignment::Ambiguous) => {
                return unconfirmed("the messages last recorded appear more than once, so what is new cannot be told");
            }
            _ if exhausted => {
                return Err(Stop::Doubt(
                    Concern::Gap,
                    format!(
                        "the messages last recorded are not among the latest {MOST_MESSAGES}, so some may be missed"
                    ),
                ));
            }
            _ => {}
        }
        let notches = notch.map_or(1, |notch| (transcript.pane_height() / 2 / notch).max(1));
        *pages += 1;
        // A scroll can be swallowed, and the top must not be assumed lightly.
        let page = match navigate::scroll(hands, Part::Messages, -notches)? {
            None => navigate::scroll(hands, Part::Messages, -1)?.map(|page| (page, 1)),
            page => page.map(|page| (page, notches)),
        };
        let Some((page, notches)) = page else {
            transcript.at_top = true;
            continue;
        };
        if !shows(&page, address) {
            return Err(Stop::Disturbed("another chat was opened"));
        }
        let Some(shift) = transcript.add_older(&page, notch.map(|notch| notch * notches)) else {
            return Err(Stop::Doubt(
                Concern::Gap,
                "the pages read while scrolling back do not fit together, so some messages may be missed".into(),
            ));
        };
        notch.get_or_insert((shift / notches).max(1));
    }
}
