//! Scrolls the open chat back a page at a time, learning how far a notch of the wheel goes.

use super::hands::{Hands, Result, Stop};
use super::navigate::{self, Part, shows};
use super::overlap::Page;
use super::stitch::Transcript;
use crate::domain::message::Address;
use crate::screen::Screen;

const MOST_PAGES: usize = 120;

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
            let notches = stride.map_or(1, |notch| (transcript.pane_height() / 2 / notch).max(1));
            self.pages += 1;
            let Some(page) = self.older_page(hands, notches)? else {
                transcript.at_top = true;
                break;
            };
            let Some(shift) = transcript.add_older(&page, self.notch.map(|notch| notch * notches)) else {
                return Ok(false);
            };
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
        navigate::scroll_to_end(hands, Part::Messages, 1)?;
        self.pages = 0;
        Ok(true)
    }

    /// Goes back to where the pane no longer repeats itself. A step counts only if another follows,
    /// since the top cuts the last one short.
    fn measure_notch(&self, hands: &mut Hands) -> Result<Option<i32>> {
        let (mut page, mut measured) = (Page::of(&hands.look()?), None);
        for _ in 0..MOST_PAGES {
            let Some(older) = self.older_page(hands, 1)?.as_ref().map(Page::of) else { break };
            if measured.is_some() {
                return Ok(measured);
            }
            (measured, page) = (page.shift_to(&older, None).map(|shift| shift.distance), older);
        }
        Ok(None)
    }

    fn older_page(&self, hands: &mut Hands, notches: i32) -> Result<Option<Screen>> {
        match navigate::turn_page(hands, Part::Messages, -notches)? {
            Some(page) if !shows(&page, self.address) => Err(Stop::Disturbed("another chat was opened")),
            page => Ok(page),
        }
    }
}
