//! Scrolls the open chat back a page at a time, learning how far a notch of the wheel goes.

use super::hands::{Hands, Result, Stop};
use super::navigate::shows;
use super::overlap::Page;
use super::scrolling::{self, Part};
use super::stitch::Transcript;
use crate::domain::message::Address;
use crate::screen::Screen;

const MOST_PAGES: usize = 120;

enum Turned {
    /// With how far that should be, if the length of a notch is known.
    To(Box<Screen>, Option<i32>),
    AtTop,
    /// The pane looks the same, but so it would if it had moved.
    CannotTell,
}

pub struct Scrollback<'a> {
    address: &'a Address,
    notch: Option<i32>,
    by_single_notches: bool,
    pages: usize,
}

impl<'a> Scrollback<'a> {
    pub fn new(address: &'a Address) -> Self {
        Self { address, notch: None, by_single_notches: false, pages: 0 }
    }

    pub fn has_moved(&self) -> bool {
        self.pages > 0
    }

    pub fn is_exhausted(&self) -> bool {
        self.pages >= MOST_PAGES
    }

    /// Adds older messages to `transcript`, or finds its top. False if the pages do not fit together.
    pub fn extend(&mut self, hands: &mut Hands, transcript: &mut Transcript) -> Result<bool> {
        // An assumed shift is borne out by the pane moving again.
        let mut assumed = false;
        while !self.is_exhausted() {
            let stride = self.notch.filter(|_| !self.by_single_notches);
            let notches = stride.map_or(1, |notch| (transcript.page.pane.height() / 2 / notch).max(1));
            self.pages += 1;
            let shift = match self.turn(hands, &transcript.page, notches)? {
                Turned::To(screen, expected) => transcript.add_older(&screen, expected),
                Turned::AtTop => {
                    transcript.at_top = true;
                    break;
                }
                Turned::CannotTell => None,
            };
            let Some(shift) = shift else { return Ok(false) };
            self.notch.get_or_insert(shift.distance);
            assumed = shift.assumed;
            if !assumed {
                break;
            }
        }
        Ok(!assumed)
    }

    /// Readies a second try from the chat's end, in steps short enough to follow through a run of
    /// identical messages. False if there has been one already.
    pub fn slow_down(&mut self, hands: &mut Hands) -> Result<bool> {
        if std::mem::replace(&mut self.by_single_notches, true) {
            return Ok(false);
        }
        if self.notch.is_none() {
            self.notch = self.measure_notch(hands)?;
        }
        scrolling::scroll_to_end(hands, Part::Messages, 1)?;
        self.pages = 0;
        Ok(true)
    }

    /// Goes back to where the pane no longer repeats itself. A step counts only if another follows,
    /// since the top cuts the last one short.
    fn measure_notch(&self, hands: &mut Hands) -> Result<Option<i32>> {
        let (mut page, mut measured) = (Page::of(&hands.look()?), None);
        for _ in 0..MOST_PAGES {
            let Turned::To(screen, _) = self.turn(hands, &page, 1)? else { break };
            if measured.is_some() {
                return Ok(measured);
            }
            let older = Page::of(&screen);
            (measured, page) = (page.shift_to(&older, None).map(|shift| shift.distance), older);
        }
        Ok(None)
    }

    fn turn(&self, hands: &mut Hands, from: &Page, notches: i32) -> Result<Turned> {
        // A scroll can be swallowed, and the top must not be assumed lightly.
        for notches in [notches, 1] {
            let expected = self.notch.map(|notch| notch * notches);
            match scrolling::scroll(hands, Part::Messages, -notches)? {
                Some(screen) if shows(&screen, self.address) => return Ok(Turned::To(screen.into(), expected)),
                Some(_) => return Err(Stop::Disturbed("another chat was opened")),
                None if from.could_hide(expected) => return Ok(Turned::CannotTell),
                None => {}
            }
        }
        Ok(Turned::AtTop)
    }
}
