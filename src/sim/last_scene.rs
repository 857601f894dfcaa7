//! Most captures find the window as it was, and laying it out is the dearest part of a simulated run.

use std::sync::Arc;

use jiff::civil::Date;

use super::client::{Chat, Client};
use super::look::Style;
use super::scene::Scene;
use crate::channel::window::screen::Section;
use crate::system::geometry::Point;

/// All that a scene depends on, but for the chats and the font.
#[derive(PartialEq)]
struct Appearance {
    look: Style,
    today: Date,
    open: Option<usize>,
    scrolls: [i32; 2],
    box_scroll: usize,
    first_unread: Option<usize>,
    menu: Option<Point>,
    announcement: Option<String>,
    search: Option<String>,
    sections: Vec<Section>,
    switches: [bool; 3],
    spinners: usize,
}

impl Appearance {
    fn of(client: &Client) -> Self {
        let bubbles = client.open.iter().flat_map(|open| &client.chats[*open].bubbles);
        Self {
            look: client.look,
            today: client.now.date(),
            open: client.open,
            scrolls: [client.list_scroll, client.pane_scroll],
            box_scroll: client.box_scroll,
            first_unread: client.first_unread,
            menu: client.menu,
            announcement: client.announcement.clone(),
            search: client.search.clone(),
            sections: client.sections.clone(),
            switches: [client.floating_results, client.logged_in, client.selected_all],
            spinners: bubbles.filter(|bubble| bubble.sending_until > client.now.timestamp()).count(),
        }
    }
}

/// Only for a client that is not drawn, since it misses the caret's blinking.
#[derive(Default)]
pub(super) struct LastScene {
    chats: Vec<Chat>,
    scene: Option<(Appearance, Arc<Scene>)>,
}

impl LastScene {
    pub fn of(&mut self, client: &Client) -> Arc<Scene> {
        if self.chats != client.chats {
            self.chats.resize_with(client.chats.len(), Chat::default);
            let changed = self.chats.iter_mut().zip(&client.chats).filter(|(old, new)| *old != *new);
            changed.for_each(|(old, new)| old.clone_from(new));
            self.scene = None;
        }
        let appearance = Appearance::of(client);
        self.scene.take_if(|(old, _)| *old != appearance);
        self.scene.get_or_insert_with(|| (appearance, Arc::new(Scene::of(client)))).1.clone()
    }
}
