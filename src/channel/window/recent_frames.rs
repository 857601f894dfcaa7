//! The latest readings, by their frames' digests. A visit comes back to the same few frames, and so does a blinking caret.

use std::collections::VecDeque;

use super::screen::Screen;

const REMEMBERED: usize = 12;

#[derive(Default)]
pub struct RecentFrames(VecDeque<(u128, Screen)>);

impl RecentFrames {
    pub fn get(&self, digest: u128) -> Option<Screen> {
        self.0.iter().find(|(known, _)| *known == digest).map(|(_, screen)| screen.clone())
    }

    pub fn keep(&mut self, digest: u128, screen: Screen) -> Screen {
        self.0.truncate(REMEMBERED - 1);
        self.0.push_front((digest, screen.clone()));
        screen
    }
}
