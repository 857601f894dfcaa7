//! What the window list means: where the client's windows are, which has the keys, and what a click would hit.

use crate::desktop::{Presence, Window, WindowId};
use crate::system::geometry::{Point, Rect};

const ORDINARY_LAYER: i32 = 0;
/// Windows pinned on top, and Qt's tool windows.
const FLOATING_LAYER: i32 = 3;
/// Menus, the system's and Qt's.
const MENU_LAYER: i32 = 101;
/// The pointer is itself listed as a window.
const POINTER_LAYER: i32 = 2_147_483_630;
/// Smaller windows are tooltips, menu bar icons and the like.
const SMALLEST_POP_UP: (i32, i32) = (60, 40);
/// Less than WeChat's main window or its login window can be.
const LARGEST_THUMBNAIL: (i32, i32) = (360, 300);

/// An entry of the system's window list.
#[derive(Clone)]
pub struct Listed {
    pub id: WindowId,
    pub process: i32,
    pub title: String,
    pub bounds: Rect,
    pub layer: i32,
    pub alpha: f64,
    pub protected: bool,
}

impl Listed {
    fn can_have_keys(&self) -> bool {
        [ORDINARY_LAYER, FLOATING_LAYER].contains(&self.layer)
    }

    fn is_named_window(&self) -> bool {
        self.can_have_keys() && !self.title.is_empty()
    }

    fn is_real(&self) -> bool {
        let (width, height) = SMALLEST_POP_UP;
        self.alpha > 0.0 && (self.is_named_window() || self.bounds.width() >= width && self.bounds.height() >= height)
    }

    fn is_thumbnail_sized(&self) -> bool {
        let (width, height) = LARGEST_THUMBNAIL;
        self.layer == ORDINARY_LAYER
            && self.is_named_window()
            && self.bounds.width() <= width
            && self.bounds.height() <= height
    }

    fn with(&self, presence: Presence) -> Window {
        let is_pop_up = self.layer == MENU_LAYER || self.layer == FLOATING_LAYER && self.title.is_empty();
        let (id, title, bounds, protected) = (self.id, self.title.clone(), self.bounds, self.protected);
        Window { id, title, bounds, presence, protected, is_pop_up }
    }
}

/// What the list does not say, and costs a call to find out.
pub trait Facts {
    fn is_client(&mut self, process: i32) -> bool;
    fn is_stage_manager_on(&mut self) -> bool;
    /// For a window that is off screen: it is neither minimised, hidden nor closed.
    fn is_on_another_space(&mut self, window: &Listed) -> bool;
}

pub struct Stack {
    /// Front to back.
    pub on_screen: Vec<Listed>,
    pub displays: Vec<Rect>,
}

impl Stack {
    /// The client's windows, pop-ups and menus from front to back, then those of `all` that are off screen.
    pub fn client_windows(&self, all: &[Listed], facts: &mut impl Facts) -> Vec<Window> {
        let mut windows = Vec::new();
        for listed in &self.on_screen {
            if listed.is_real() && facts.is_client(listed.process) {
                windows.push(listed.with(if listed.is_thumbnail_sized() && facts.is_stage_manager_on() {
                    Presence::Elsewhere
                } else if self.is_covered(listed) {
                    Presence::Covered
                } else {
                    Presence::Shown
                }));
            }
        }
        for listed in all {
            let known = windows.iter().any(|window| window.id == listed.id);
            if !known && listed.is_named_window() && facts.is_client(listed.process) {
                let elsewhere = facts.is_on_another_space(listed);
                windows.push(listed.with(if elsewhere { Presence::Elsewhere } else { Presence::Minimised }));
            }
        }
        windows
    }

    /// Only ordinary windows cover: those in higher layers are often clear sheets that claim to be opaque.
    fn is_covered(&self, window: &Listed) -> bool {
        let mut showing: Vec<Rect> = self.displays.iter().map(|display| display.intersect(window.bounds)).collect();
        // Sleeping displays are not listed.
        if showing.is_empty() {
            showing.push(window.bounds);
        }
        let in_front = self.on_screen.iter().take_while(|listed| listed.id != window.id);
        for cover in in_front.filter(|listed| listed.layer == ORDINARY_LAYER && listed.alpha >= 1.0) {
            showing = showing.into_iter().flat_map(|part| without(part, cover.bounds)).collect();
        }
        showing.into_iter().all(Rect::is_empty)
    }

    /// A guess at the active application, which is wrong when that has no window.
    pub fn front_process(&self) -> Option<i32> {
        let front = self.on_screen.iter().find(|listed| listed.layer == ORDINARY_LAYER && listed.is_real());
        front.map(|listed| listed.process)
    }

    /// `named` is the application's own answer. It may name a window whose Space has yet to slide in.
    pub fn focused_window(&self, process: i32, named: Option<WindowId>) -> Option<WindowId> {
        let has_keys = |listed: &&Listed| match named {
            Some(id) => listed.id == id,
            None => listed.process == process && listed.can_have_keys() && listed.is_real(),
        };
        self.on_screen.iter().find(has_keys).map(|listed| listed.id)
    }

    /// `hit` is the process that Accessibility finds there. Finding none means only that the window's
    /// owner did not answer, which is as likely of the client as of another, so then the list decides.
    pub fn reaches_client(&self, at: Point, hit: Option<i32>, facts: &mut impl Facts) -> bool {
        let top = || self.on_screen.iter().find(|listed| listed.bounds.contains(at) && self.takes_clicks(listed));
        hit.or_else(|| top().map(|listed| listed.process)).is_some_and(|process| facts.is_client(process))
    }

    /// The Dock and others keep a sheet over a whole display, which clicks pass through.
    fn takes_clicks(&self, window: &Listed) -> bool {
        let fills_a_display = self.displays.iter().any(|display| display.intersect(window.bounds) == *display);
        window.alpha > 0.0 && window.layer < POINTER_LAYER && (window.can_have_keys() || !fills_a_display)
    }
}

/// The parts of `whole` above, below and beside `hole`.
fn without(whole: Rect, hole: Rect) -> Vec<Rect> {
    if !whole.overlaps(hole) {
        return vec![whole];
    }
    let hole = whole.intersect(hole);
    let parts = [
        whole.with_rows(whole.top, hole.top),
        whole.with_rows(hole.bottom, whole.bottom),
        hole.with_columns(whole.left, hole.left),
        hole.with_columns(hole.right, whole.right),
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const WECHAT: i32 = 10;
    const OTHER: i32 = 20;
    const DISPLAY: Rect = Rect::new(0, 0, 1440, 900);
    const ROW: Point = Point { x: 200, y: 200 };

    #[derive(Default)]
    struct Fake {
        stage_manager: bool,
        another_space: bool,
    }

    impl Facts for Fake {
        fn is_client(&mut self, process: i32) -> bool {
            process == WECHAT
        }

        fn is_stage_manager_on(&mut self) -> bool {
            self.stage_manager
        }

        fn is_on_another_space(&mut self, _: &Listed) -> bool {
            self.another_space
        }
    }

    fn other(layer: i32, bounds: Rect) -> Listed {
        Listed { id: 99, process: OTHER, title: String::new(), bounds, layer, alpha: 1.0, protected: false }
    }

    fn pop_up(id: WindowId, layer: i32, width: i32, height: i32) -> Listed {
        Listed { id, process: WECHAT, ..other(layer, Rect::sized(150, 150, width, height)) }
    }

    fn wechat() -> Listed {
        Listed { id: 1, process: WECHAT, title: "微信".into(), ..other(0, Rect::new(100, 100, 1000, 800)) }
    }

    fn stack(on_screen: &[Listed]) -> Stack {
        Stack { on_screen: on_screen.to_vec(), displays: vec![DISPLAY] }
    }

    fn found(on_screen: &[Listed], mut facts: Fake) -> Vec<(WindowId, Presence)> {
        let windows = stack(on_screen).client_windows(&[wechat(), pop_up(9, 3, 300, 400)], &mut facts);
        windows.iter().map(|window| (window.id, window.presence)).collect()
    }

    #[test]
    fn only_opaque_ordinary_windows_in_front_cover() {
        let (left, right) = (other(0, Rect::new(0, 0, 500, 900)), other(0, Rect::new(500, 0, 1440, 900)));
        let overhanging = Listed { bounds: Rect::new(900, 100, 1800, 800), ..wechat() };
        for (on_screen, presence) in [
            (vec![other(0, DISPLAY), wechat()], Presence::Covered),
            (vec![left.clone(), right.clone(), wechat()], Presence::Covered),
            (vec![right, overhanging], Presence::Covered),
            (vec![left, other(0, Rect::new(501, 0, 1440, 900)), wechat()], Presence::Shown),
            (vec![wechat(), other(0, DISPLAY)], Presence::Shown),
            (vec![other(20, DISPLAY), wechat()], Presence::Shown),
            (vec![Listed { alpha: 0.9, ..other(0, DISPLAY) }, wechat()], Presence::Shown),
        ] {
            assert_eq!(found(&on_screen, Fake::default()), [(1, presence)]);
        }
    }

    #[test]
    fn a_thumbnail_or_another_space_is_elsewhere() {
        let thumbnail = Listed { bounds: Rect::sized(16, 400, 31, 97), ..wechat() };
        let staged = || Fake { stage_manager: true, another_space: false };
        assert_eq!(found(&[thumbnail], staged()), [(1, Presence::Elsewhere)]);
        assert_eq!(found(&[wechat()], staged()), [(1, Presence::Shown)]);
        assert_eq!(found(&[], Fake { stage_manager: false, another_space: true }), [(1, Presence::Elsewhere)]);
        assert_eq!(found(&[], Fake::default()), [(1, Presence::Minimised)]);
    }

    #[test]
    fn menus_and_results_are_listed_and_icons_are_not() {
        let icon = Listed { title: "Item-0".into(), ..pop_up(4, 25, 38, 24) };
        assert_eq!(
            found(&[pop_up(2, 101, 90, 50), icon, pop_up(3, 3, 300, 400), wechat()], Fake::default()),
            [(2, Presence::Shown), (3, Presence::Shown), (1, Presence::Shown)]
        );
    }

    #[test]
    fn the_application_names_its_focused_window() {
        let stack = stack(&[other(20, DISPLAY), pop_up(3, 3, 300, 400), wechat(), other(0, DISPLAY)]);
        assert_eq!(stack.front_process(), Some(WECHAT));
        assert_eq!(stack.focused_window(WECHAT, Some(1)), Some(1));
        assert_eq!(stack.focused_window(WECHAT, None), Some(3));
        assert_eq!(stack.focused_window(WECHAT, Some(7)), None);
    }

    #[test]
    fn the_hit_test_decides_and_the_list_stands_in_for_it() {
        let small = Rect::sized(190, 190, 340, 80);
        for (above, hit, reaches) in [
            (other(23, small), Some(WECHAT), true),
            (other(23, DISPLAY), Some(OTHER), false),
            (other(23, small), None, false),
            (other(0, DISPLAY), None, false),
            (other(20, DISPLAY), None, true),
            (other(POINTER_LAYER, small), None, true),
            (Listed { alpha: 0.0, ..other(3, small) }, None, true),
        ] {
            assert_eq!(stack(&[above, wechat()]).reaches_client(ROW, hit, &mut Fake::default()), reaches);
        }
        assert!(!stack(&[]).reaches_client(ROW, None, &mut Fake::default()));
    }
}
