//! How the client answers clicks and the wheel, which depends on where things are laid out.

use std::sync::Arc;

use super::client::Client;
use super::scene::{Scene, Target};
use crate::domain::message::Kind;
use crate::system::geometry::Point;

impl Client {
    /// A click at a pixel of `scene`.
    pub fn click(&mut self, scene: &Scene, at: Point) {
        if self.menus.takes_a_click_outside(self.now.timestamp()) {
            return;
        }
        self.selected_all = false;
        match scene.target_at(at) {
            // A second click on the open row closes the chat.
            Some(Target::Row(index)) if self.open == Some(index) && self.search.is_none() => self.open = None,
            Some(Target::Row(index)) => self.open_chat(index),
            Some(Target::Search) => self.search = self.search.take().or(Some(String::new())),
            Some(Target::Send) => self.send(),
            Some(Target::Pane) => self.search = None,
            Some(Target::Bubble(index)) => {
                let is_voice = self.open.is_some_and(|chat| {
                    self.chats[chat].bubbles.get(index).is_some_and(|bubble| bubble.kind == Kind::Voice)
                });
                (self.search, self.voices_played) = (None, self.voices_played + u32::from(is_voice));
            }
            Some(Target::Entry(_)) | None => {}
        }
    }

    pub fn scroll(&mut self, at: Point, notches: i32) {
        self.scroll_in(at, notches, |client| Scene::of(client).into());
    }

    pub(super) fn scroll_in(&mut self, at: Point, notches: i32, mut scene_of: impl FnMut(&Self) -> Arc<Scene>) {
        if self.menus.shown(self.now.timestamp()).is_some() {
            return;
        }
        let notches = if self.one_notch { notches.signum() } else { notches };
        let (places, distance) = (scene_of(self).truth.places.clone(), self.look.fixed(self.notch) * notches);
        if places.list.is_some_and(|list| list.contains(at)) {
            self.list_scroll = (self.list_scroll + distance).max(0);
        } else if places.messages.is_some_and(|pane| pane.contains(at)) {
            self.pane_scroll = (self.pane_scroll - distance).max(0);
        }
        let scene = scene_of(self);
        (self.list_scroll, self.pane_scroll) = (scene.list_scroll, scene.pane_scroll);
    }
}
