//! Paste mode: chats whose input box still holds a draft that we left for the owner. It is theirs now, so the
//! next draft waits until they have sent or deleted it.

use std::collections::BTreeMap;
use std::time::Duration;

use super::app::App;
use super::driver::Driver;
use super::navigate::shows;
use super::rows;
use super::screen::Screen;
use super::send::box_is_empty;
use crate::domain::message::Address;

/// How often the window is captured, where it lies, for a sign that the box is empty.
const CAPTURE_PAUSE: Duration = Duration::from_secs(5);
/// With no such sign, as when the chat's row is out of view, the chat is opened again after this long.
const VISIT_PAUSE: Duration = Duration::from_secs(15 * 60);

#[derive(Default)]
pub struct EarlierDrafts(BTreeMap<Address, Wait>);

#[derive(Default)]
struct Wait {
    capture_at: Duration,
    visit_at: Duration,
    /// A sign can be wrong, so each leads to only one visit.
    followed: Option<Sign>,
}

/// What suggests that the box has been emptied.
#[derive(PartialEq)]
enum Sign {
    EmptyBox,
    RowWithoutDraft { preview: String },
}

impl EarlierDrafts {
    pub fn found_in(&mut self, chat: &Address, now: Duration) {
        let wait = self.0.entry(chat.clone()).or_default();
        (wait.capture_at, wait.visit_at) = (now + CAPTURE_PAUSE, now + VISIT_PAUSE);
    }

    pub fn forget(&mut self, chat: &Address) {
        self.0.remove(chat);
    }

    /// Whether opening the chat would most likely find the draft again. It touches nothing.
    pub fn is_still_in(&mut self, driver: &mut Driver, chat: &Address) -> bool {
        let Some(wait) = self.0.get_mut(chat) else { return false };
        let now = driver.clock.elapsed();
        if (wait.capture_at..wait.visit_at).contains(&now) {
            wait.capture_at = now + CAPTURE_PAUSE;
            let sign = driver.look().ok().and_then(|screen| sign_of_emptying(driver.app, &screen, chat));
            if sign.is_some() && sign != wait.followed {
                (wait.followed, wait.visit_at) = (sign, now);
            }
        }
        now < wait.visit_at
    }
}

fn sign_of_emptying(app: &App, screen: &Screen, chat: &Address) -> Option<Sign> {
    if shows(screen, chat) {
        return box_is_empty(screen).then_some(Sign::EmptyBox);
    }
    let row = rows::on_screen(screen, &chat.handle).filter(|row| !rows::shows_a_draft(app, row))?;
    Some(Sign::RowWithoutDraft { preview: row.preview })
}
