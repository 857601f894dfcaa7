//! Cuts new pictures from the frame. They are never clicked, so what the agent gets is the thumbnail.

use std::time::Duration;

use super::collect::Collected;
use super::driver::Driver;
use super::navigate::shows;
use super::overlap::{Page, SLACK_PIXELS};
use super::screen::Screen;
use super::scrolling::{self, Part};
use super::stop::{Result, Stop};
use crate::domain::media::Attachment;
use crate::domain::message::{Address, Kind};
use crate::system::geometry::Rect;

/// In one reading of a chat. The newest are taken.
const MOST_PICTURES: usize = 12;
const MOST_NOTCHES: usize = 150;
/// A picture has loaded once it has looked the same for this long.
const STILL: Duration = Duration::from_millis(200);
/// One that moves never has.
const LOADING: Duration = Duration::from_millis(1500);

/// Goes back a notch at a time until each has been wholly in view, and returns to the chat's end. Pictures of one
/// size read alike, so only the distance scrolled tells which is which.
pub fn cut_out(driver: &mut Driver, address: &Address, collected: &mut Collected, indices: &[usize]) -> Result<()> {
    let mut page = Page::of(&collected.screen);
    let place = |index: &usize| (*index, collected.transcript.items[*index].rect);
    let mut wanted: Vec<(usize, Rect)> = indices.iter().rev().take(MOST_PICTURES).map(place).collect();
    wanted.retain(|(_, rect)| rect.height() < page.pane.height());
    let (mut screen, mut scrolled) = (collected.screen.clone(), 0);
    for _ in 0..MOST_NOTCHES {
        for (index, rect) in wanted.extract_if(.., |(_, rect)| whole_at(&screen, rect.shifted(0, scrolled)).is_some()) {
            let bytes = once_loaded(driver, address, &page, rect.shifted(0, scrolled))?.into();
            collected.pictures.insert(index, Attachment::Bytes { bytes, mime: "image/png".into() });
        }
        wanted.retain(|(_, rect)| rect.bottom + scrolled < page.pane.bottom);
        if wanted.is_empty() {
            break;
        }
        let Some(older) = scrolling::scroll_surely(driver, Part::Messages, -1)? else { break };
        let older_page = Page::of(&older);
        scrolled += page.shift_to(&older_page, collected.notch).ok_or_else(moved)?.distance;
        (page, screen) = (older_page, older);
    }
    if scrolled > 0 { scrolling::scroll_to_end(driver, Part::Messages, 1) } else { Ok(()) }
}

fn moved() -> Stop {
    Stop::disturbed("the chat moved while its pictures were read")
}

/// The picture that lies about there, unless an edge or an overlay touches it.
fn whole_at(screen: &Screen, place: Rect) -> Option<Rect> {
    let pictures = screen.messages.iter().filter(|item| item.kind == Kind::Image && !item.clipped.any());
    // Each page that was measured on the way may add a pixel of error.
    let is_there = |rect: &Rect| {
        rect.contains(place.centre()) && place.contains(rect.centre()) && rect.height() + SLACK_PIXELS >= place.height()
    };
    pictures.map(|item| item.rect).find(is_there)
}

fn once_loaded(driver: &mut Driver, address: &Address, page: &Page, place: Rect) -> Result<Vec<u8>> {
    let pick = |screen: &Screen| {
        let is_unmoved = shows(screen, address) && !screen.doubtful && Page::of(screen).lies_as(page);
        whole_at(screen, place).filter(|_| is_unmoved)
    };
    let (deadline, mut last) = (driver.clock.elapsed() + LOADING, None);
    loop {
        let png = driver.cut(pick)?;
        if png.is_some() && png == last || driver.clock.elapsed() > deadline {
            return png.or(last).ok_or_else(moved);
        }
        last = png.or(last);
        driver.wait(STILL)?;
    }
}
