//! Scrolls the open chat back a page at a time, measuring how far a notch of the wheel goes.

use super::driver::{Driver, MOST_NOTCHES};
use super::navigate::shows;
use super::overlap::{Basis, Page};
use super::screen::Screen;
use super::scrolling::{self, MOST_BLIND_TURNS, Part};
use super::stitch::Transcript;
use super::stop::{Result, Stop};
use super::timing::STALL;
use crate::domain::message::Address;

/// Enough for the messages that are looked through, in a client that moves one notch a turn.
const MOST_TURNS: usize = 600;
/// A turn aims to move the pane by its height over this, so that two pages share some lines.
const TURNS_A_PANE: i32 = 2;
/// More than the one notch down that it undoes, so that it ends against the top.
const NOTCHES_BACK_TO_TOP: i32 = 2;

enum Turned {
    To {
        screen: Box<Screen>,
        /// How far that should be, if it is known.
        expected: Option<i32>,
        /// False if an earlier turn may have landed together with this one.
        at_once: bool,
    },
    AtTop,
    /// The pane looks the same, but so it would if it had moved.
    CannotTell,
}

pub struct Scrollback<'a> {
    pub address: &'a Address,
    pub notch: Option<i32>,
    by_single_notches: bool,
    /// The last turn of several notches that could be measured went all the way. Some clients move one notch a turn.
    turns_go_in_full: bool,
    turns: usize,
    blind_turns: usize,
    /// The pane moved neither way: the whole chat is in view, or the client was not listening.
    pub top_is_assumed: bool,
    /// Some pages were joined in a way that holds only if no message came meanwhile.
    pub has_guessed: bool,
}

impl<'a> Scrollback<'a> {
    pub fn new(address: &'a Address) -> Self {
        Self {
            address,
            notch: None,
            by_single_notches: false,
            turns_go_in_full: false,
            turns: 0,
            blind_turns: 0,
            top_is_assumed: false,
            has_guessed: false,
        }
    }

    pub fn has_moved(&self) -> bool {
        self.turns > 0 && !self.top_is_assumed
    }

    pub fn is_exhausted(&self) -> bool {
        self.turns >= MOST_TURNS
    }

    /// Adds older messages to `transcript`, or finds its top. False if the pages do not fit together.
    pub fn extend(&mut self, driver: &mut Driver, transcript: &mut Transcript) -> Result<bool> {
        // An assumed shift is borne out by the pane moving again.
        let mut assumed = false;
        while !self.is_exhausted() {
            let stride = self.notch.filter(|_| !self.by_single_notches);
            let notches =
                stride.map_or(1, |notch| (transcript.page.pane.height() / TURNS_A_PANE / notch).clamp(1, MOST_NOTCHES));
            self.turns += 1;
            let (shift, at_once) = match self.turn(driver, &transcript.page, notches)? {
                Turned::To { screen, expected, at_once } => (transcript.add_older(&screen, expected), at_once),
                Turned::AtTop => {
                    transcript.at_top = true;
                    break;
                }
                Turned::CannotTell => return Ok(false),
            };
            let Some(shift) = shift else { return Ok(false) };
            self.has_guessed |= !shift.is_certain;
            self.notch = self.notch.or((at_once && shift.basis == Basis::Measured).then_some(shift.distance));
            if at_once && notches > 1 && shift.basis == Basis::Measured {
                self.turns_go_in_full = shift.is_as_expected;
            }
            assumed = shift.basis == Basis::Repeating;
            // A turn that fell short by just one repeat looks the same, and would add a message.
            if assumed && (!at_once || notches > 1 && !self.turns_go_in_full) {
                return Ok(false);
            }
            if !assumed {
                break;
            }
        }
        Ok(!assumed)
    }

    /// Readies a second try from the chat's end, in steps short enough to follow through a run of
    /// identical messages. False if there has been one already.
    pub fn slow_down(&mut self, driver: &mut Driver) -> Result<bool> {
        if std::mem::replace(&mut self.by_single_notches, true) {
            return Ok(false);
        }
        if self.notch.is_none() {
            self.notch = self.measure_notch(driver)?;
        }
        scrolling::scroll_to_end(driver, Part::Messages, 1)?;
        self.turns = 0;
        Ok(true)
    }

    /// Goes back to where the pane no longer repeats itself. A step counts only if another follows,
    /// since the top cuts the last one short.
    fn measure_notch(&mut self, driver: &mut Driver) -> Result<Option<i32>> {
        let (mut page, mut measured) = (Page::of(&driver.look()?), None);
        for _ in 0..MOST_TURNS {
            let Turned::To { screen, at_once, .. } = self.turn(driver, &page, 1)? else { break };
            if measured.is_some() {
                return Ok(measured);
            }
            let older = Page::of(&screen);
            measured = page
                .shift_to(&older, None)
                .filter(|shift| at_once && shift.basis == Basis::Measured)
                .map(|shift| shift.distance);
            page = older;
        }
        Ok(None)
    }

    fn turn(&mut self, driver: &mut Driver, from: &Page, notches: i32) -> Result<Turned> {
        let expected = self.notch.map(|notch| notch * notches);
        if let Some(screen) = self.scroll(driver, -notches)? {
            self.blind_turns = 0;
            return Ok(Turned::To { screen, expected, at_once: true });
        }
        if from.is_blank() && self.blind_turns < MOST_BLIND_TURNS {
            self.blind_turns += 1;
            return Ok(Turned::To { screen: driver.look()?.into(), expected, at_once: true });
        }
        if from.could_hide(expected) {
            return Ok(Turned::CannotTell);
        }
        // A scroll can be swallowed or drawn late, and then the pane may move by both turns.
        let both = self.notch.map(|notch| notch * (notches + 1));
        match self.scroll(driver, -1)? {
            Some(screen) => Ok(Turned::To { screen, expected: both, at_once: false }),
            None if from.could_hide(self.notch) => Ok(Turned::CannotTell),
            None => self.prove_the_top(driver, from),
        }
    }

    /// A client that has stalled does not move either. One that moves down, and back to the same place, has not.
    fn prove_the_top(&mut self, driver: &mut Driver, from: &Page) -> Result<Turned> {
        let top = driver.look()?;
        if self.scroll(driver, 1)?.is_some() {
            let is_back =
                self.scroll(driver, -NOTCHES_BACK_TO_TOP)?.is_some_and(|screen| Page::of(&screen).lies_as(from));
            return Ok(if is_back { Turned::AtTop } else { Turned::CannotTell });
        }
        if self.turns == 1 && !from.is_cut_above() {
            self.top_is_assumed = true;
            return Ok(Turned::AtTop);
        }
        driver.watch(STALL, |screen| Part::Messages.moved(&top, screen))?;
        Err(Part::Messages.unmoving())
    }

    fn scroll(&self, driver: &mut Driver, notches: i32) -> Result<Option<Box<Screen>>> {
        match scrolling::scroll(driver, Part::Messages, notches)? {
            Some(screen) if !shows(&screen, self.address) => Err(Stop::disturbed("another chat was opened")),
            Some(screen) if screen.doubtful => Err(Stop::covered()),
            screen => Ok(screen.map(Box::new)),
        }
    }
}
