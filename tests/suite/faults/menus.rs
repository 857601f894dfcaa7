//! What goes wrong with WeChat's menus, and the rule that no entry is clicked but the listed ones.

use std::time::Duration;

use understudy::internal::channel::window::screen::Screen;
use understudy::internal::desktop::Key;
use understudy::internal::sim::client::Client;
use understudy::internal::sim::menu_state::{Command, Habits, Tongue};
use understudy::internal::sim::world::{Call, World};
use understudy::internal::system::geometry::Point;

use super::checker::numbers;
use super::mischief::Fault::{MenuChanges, MenuHalfDrawn, MenuShuffled, MenuStuck, MenuTranslated};
use super::mischief::Mischief;
use super::tally::Tally;

/// Written out here, so that the rule does not move with the product's own list.
const LISTED: [&str; 9] =
    ["复制", "複製", "Copy", "语音转文字", "語音轉文字", "Transcribe", "标为未读", "標為未讀", "Mark as unread"];

impl Mischief {
    /// Nothing can guard the instant between the last look and the click, so a menu changes only before a look.
    pub fn meddle_with_menus(&mut self, world: &mut World, call: Call) {
        let is_open = world.client.menus.open.is_some();
        if call == Call::RightClick {
            world.client.menus.habits = self.habits();
            self.note(world, world.client.menus.habits);
        }
        let is_stalled = self.now < world.stalled_until;
        if call == Call::Capture && is_open && !is_stalled && self.strikes(MenuChanges, 8) {
            world.client.menus.open.iter_mut().for_each(|menu| self.random.shuffle(&mut menu.entries));
            self.note(world, MenuChanges);
        }
        let is_for_a_menu =
            call == Call::RightClick || is_open && matches!(call, Call::Click | Call::Press(Key::Escape));
        if is_for_a_menu && self.strikes(MenuStuck, 16) {
            world.stalled_until = self.now + Duration::from_millis(self.random.u64(..10_000));
            self.a_copy_has_stalled |= call == Call::Click;
            self.note(world, (MenuStuck, call));
        }
    }

    fn habits(&mut self) -> Habits {
        let tongue = [Tongue::Traditional, Tongue::English, Tongue::French][self.random.usize(..3)];
        let time = Duration::from_millis(self.random.u64(..3000));
        let part = Point { x: self.random.i32(40..130), y: self.random.i32(40..200) };
        Habits {
            tongue: self.strikes(MenuTranslated, 3).then_some(tongue),
            has_near_misses: self.strikes(MenuTranslated, 6),
            shuffled: self.strikes(MenuShuffled, 1).then(|| self.random.u64(..)),
            has_icons: self.random.bool(),
            unfolding: self.strikes(MenuHalfDrawn, 3).then_some((time, part)),
            never_opens: self.strikes(MenuStuck, 12),
            opens_after: if self.strikes(MenuStuck, 8) { time } else { Duration::ZERO },
            ignores_escape: self.strikes(MenuStuck, 3),
            never_closes: self.strikes(MenuStuck, 8),
            passes_clicks_on: self.random.bool(),
        }
    }
}

/// The same messages at every reading, as with a rare character.
pub fn smudge(screen: &mut Screen) {
    for item in &mut screen.messages {
        if item.text.as_deref().is_some_and(|text| numbers(text).first().is_some_and(|number| number % 3 == 0)) {
            item.confidence = item.confidence.min(0.4);
        }
    }
}

pub fn check(client: &Client) -> Result<Tally, String> {
    let menus = &client.menus;
    for ((label, command), chat) in &menus.chosen {
        if !LISTED.contains(label) || *command == Command::Other {
            return Err(format!("unlisted entry clicked: {label} in chat {chat}"));
        }
        if client.chats[*chat].times_opened == 0 {
            return Err(format!("entry clicked for a chat that was never opened: {label} in chat {chat}"));
        }
    }
    let count = |wanted| menus.chosen.iter().filter(|((_, command), _)| *command == wanted).count();
    Ok(Tally {
        menus_opened: menus.times_opened,
        menus_closed_unchosen: menus.times_opened - menus.chosen.len(),
        copied: count(Command::Copy),
        marked_unread: count(Command::MarkUnread),
        ..Tally::default()
    })
}
