//! The world as the daemon meets it: a desktop, and for fast runs a reader that needs no pixels.

use std::sync::{Arc, MutexGuard};
use std::time::Duration;

use super::paint::{Placed, Shape, paint};
use super::scene::Scene;
use super::world::{Call, Capture, Clipboard, DETACHED, Input, MAIN, MENU, RESULTS, Shared, World};
use crate::channel::window::screen::{Line, Look, Screen, SearchResult};
use crate::desktop::{Desktop, Fault, Focus, Key, Presence, Result, Session, Window, WindowId};
use crate::system::frame::Frame;
use crate::system::geometry::{Point, Rect};

/// How long a window that had stopped painting takes to catch up.
const REPAINT: Duration = Duration::from_millis(150);

impl Shared {
    /// The world once the hook has had its say, and whether the call takes effect.
    fn call(&self, call: Call) -> (MutexGuard<'_, World>, bool) {
        let mut world = self.lock();
        let mut hook = world.hook.take();
        let swallowed = hook.as_mut().is_some_and(|hook| hook(&mut world, call));
        world.hook = world.hook.take().or(hook);
        // A stalled client learns that it has lost the focus only after the input that came before.
        if world.focus != MAIN && world.backlog.is_empty() {
            world.client.menus.open = None;
        }
        if call != Call::Ask {
            world.calls.push(call);
        }
        // As on a real desktop, our own input restarts the idle counter too.
        if call.is_input() && call != Call::Raise {
            world.last_input = Some(world.elapsed);
        }
        let effective = !swallowed && !world.locked;
        (world, effective)
    }
}

impl World {
    fn window(&self, id: WindowId, title: &str, scene: Rect) -> Window {
        let points = |pixels: i32| (pixels as f32 / self.client.look.scale).round() as i32;
        let bounds = Rect::sized(self.origin.x, self.origin.y, points(scene.width()), points(scene.height()));
        let bounds = if id == RESULTS { bounds.shifted(70, 90) } else { bounds };
        let corner = self.client.menus.open.as_ref().filter(|_| id == MENU).map(|menu| menu.at).unwrap_or_default();
        let bounds = bounds.shifted(points(corner.x), points(corner.y));
        let presence = self.presence();
        Window {
            id,
            title: title.to_owned(),
            // As in Stage Manager's strip.
            bounds: if presence == Presence::Elsewhere { Rect::sized(8, 300, 97, 71) } else { bounds },
            presence,
            protected: self.capture == Capture::Protected,
            is_pop_up: [RESULTS, MENU].contains(&id),
        }
    }

    fn presence(&self) -> Presence {
        match self.focus {
            _ if self.minimised => Presence::Minimised,
            MAIN => Presence::Shown,
            _ => self.behind,
        }
    }

    fn scene(&mut self) -> Arc<Scene> {
        if self.draws { Scene::of(&self.client).into() } else { self.last_scene.of(&self.client) }
    }

    /// What the main window shows, which is what it painted last.
    fn painted(&mut self) -> Arc<Scene> {
        let is_frozen =
            self.presence() == Presence::Covered || self.elapsed < self.stalled_until.max(self.repainted_at);
        let scene = self.last_painted.take().filter(|_| is_frozen).unwrap_or_else(|| self.scene());
        self.last_painted.insert(scene).clone()
    }

    pub(super) fn deliver(&mut self, input: Input) {
        if self.elapsed < self.stalled_until {
            return self.backlog.push(input);
        }
        match input {
            Input::Click(at) => {
                let (Some((scene, pixel)), before) = (self.under(at), self.client.open) else { return };
                if scene.menu_rows.is_empty() {
                    self.client.click(&scene, pixel);
                } else if let Some(copied) = self.client.click_in_menu(&scene, pixel) {
                    (self.clipboard, self.clipboard_marked) = (Clipboard::Text(copied), false);
                }
                if self.client.open != before {
                    self.drawn_at = self.elapsed + self.draw_lag;
                    // A test may have broken the store on purpose.
                    let _ = self.withdraw_notifications_of_open_chat();
                }
            }
            Input::RightClick(at) => {
                let Some((scene, pixel)) = self.under(at) else { return };
                self.client.right_click(&scene, pixel);
            }
            Input::Scroll(at, notches) => {
                let Some((_, pixel)) = self.under(at) else { return };
                if self.draws {
                    self.client.scroll(pixel, notches);
                } else {
                    self.client.scroll_in(pixel, notches, |client| self.last_scene.of(client));
                }
            }
            Input::Press(key) => {
                let text = if let Clipboard::Text(text) = &self.clipboard { Some(text.clone()) } else { None };
                if let Some(copied) = self.client.press(key, text.as_deref()) {
                    (self.clipboard, self.clipboard_marked) = (Clipboard::Text(copied), false);
                }
            }
        }
    }

    fn point_at(&mut self, at: Point, input: Option<Input>) {
        self.pointer = at;
        match input {
            Some(_) if self.banner.is_some_and(|banner| banner.contains(at)) => self.clicks_on_banner += 1,
            Some(input) if self.focus == MAIN => self.deliver(input),
            _ => {}
        }
    }

    fn allow_reading_the_clipboard(&self) -> Result<()> {
        if self.clipboard_denied { Err(Fault::NoPermission("allow pasting from other apps".into())) } else { Ok(()) }
    }

    /// The scene under a point of the desktop, and the pixel in it.
    fn under(&mut self, at: Point) -> Option<(Arc<Scene>, Point)> {
        let scenes = [(MENU, Scene::of_menu(&self.client)), (RESULTS, Scene::of_results(&self.client))]
            .into_iter()
            .filter_map(|(id, scene)| Some((id, Arc::new(scene?))))
            .chain([(MAIN, self.scene())]);
        let (bounds, scene) = scenes
            .map(|(id, scene)| (self.window(id, "", scene.bounds).bounds, scene))
            .find(|(bounds, _)| bounds.contains(at))?;
        let look = self.client.look;
        Some((scene, Point { x: look.fixed(at.x - bounds.left), y: look.fixed(at.y - bounds.top) }))
    }

    /// Another program's window: lines of text on a plain ground.
    fn other_program(&self, bounds: Rect) -> Frame {
        let mut shapes = vec![Placed { shape: Shape::Box { radius: 0, colour: 0x101418 }, rect: bounds, clip: bounds }];
        for row in 0..bounds.height() / 24 {
            let shape = Shape::Text { text: format!("$ make step-{row} 你好"), size: 14, colour: 0xD0D0D0 };
            shapes.push(Placed { shape, rect: Rect::sized(10, row * 24, 300, 24), clip: bounds });
        }
        paint(bounds, &shapes, &self.client.font)
    }
}

impl Desktop for Shared {
    fn session(&mut self) -> Result<Session> {
        let (world, _) = self.call(Call::Ask);
        Ok(Session {
            locked: world.locked,
            idle: world.last_input.map_or(Duration::from_secs(86_400), |last| world.elapsed - last),
        })
    }

    fn windows(&mut self) -> Result<Vec<Window>> {
        let (world, _) = self.call(Call::Ask);
        if world.capture == Capture::Denied {
            return Err(Fault::NoPermission("allow Screen Recording".into()));
        }
        let look = world.client.look;
        let (width, height) = if world.client.logged_in { (look.width, look.height) } else { (280, 380) };
        let main = Rect::sized(0, 0, look.fixed(width), look.fixed(height));
        let mut windows = vec![world.window(MAIN, look.word("微信", "Weixin"), main)];
        windows.extend(world.has_detached.then(|| world.window(DETACHED, "同事", main.inset(-100, -100))));
        windows.extend(Scene::of_results(&world.client).map(|scene| world.window(RESULTS, "", scene.bounds)));
        windows.extend(Scene::of_menu(&world.client).map(|scene| world.window(MENU, "", scene.bounds)));
        Ok(windows)
    }

    fn capture(&mut self, window: &Window) -> Result<Frame> {
        let (mut world, effective) = self.call(Call::Capture);
        let scene = match window.id {
            RESULTS => Scene::of_results(&world.client).map(Arc::new),
            MENU => Scene::of_menu(&world.client).map(Arc::new),
            _ => Some(world.painted()),
        };
        let scene = scene.ok_or_else(|| Fault::Failed("the window has closed".into()))?;
        let scene =
            if world.elapsed < world.drawn_at { Arc::new(Arc::unwrap_or_clone(scene).half_drawn()) } else { scene };
        let draws = world.draws;
        let blank = |colour| match draws {
            true => Frame::filled(scene.bounds.width(), scene.bounds.height(), colour),
            false => Frame::hollow(scene.bounds),
        };
        world.last_captured = None;
        match world.capture {
            _ if !effective => return Ok(blank(0)),
            Capture::Protected | Capture::Denied => {
                return Err(Fault::Failed("could not create image from window".into()));
            }
            Capture::Blank(colour) => return Ok(blank(colour)),
            Capture::OnlyInFront if world.focus != MAIN => return Ok(blank(0)),
            Capture::Behind if !draws => return Ok(blank(0)),
            Capture::Behind => return Ok(world.other_program(scene.bounds)),
            Capture::Works | Capture::OnlyInFront => {}
        }
        let frame = if world.draws { scene.paint(&world.client) } else { Frame::hollow(scene.bounds) };
        if let Some(frames) = world.frames.as_mut().filter(|frames| frames.last() != Some(&frame)) {
            frames.push(frame.clone());
        }
        world.last_captured = Some(scene);
        Ok(frame)
    }

    fn focus(&mut self) -> Result<Focus> {
        let world = self.call(Call::Ask).0;
        let in_results = world.focus == MAIN && world.results_take_focus && Scene::of_results(&world.client).is_some();
        Ok(Focus { window: Some(if in_results { RESULTS } else { world.focus }), process: None })
    }

    fn raise(&mut self, window: &Window) -> Result<()> {
        self.restore_focus(Focus { window: Some(window.id), process: None })
    }

    fn restore_focus(&mut self, focus: Focus) -> Result<()> {
        if let ((mut world, true), Some(window)) = (self.call(Call::Raise), focus.window) {
            if world.presence() == Presence::Covered {
                world.repainted_at = world.elapsed + REPAINT;
            }
            world.focus = window;
        }
        Ok(())
    }

    fn reaches_client(&mut self, at: Point) -> Result<bool> {
        let world = self.lock();
        Ok(world.focus == MAIN && !world.banner.is_some_and(|banner| banner.contains(at)))
    }

    fn versions(&mut self) -> Vec<(&'static str, String)> {
        vec![("desktop", "simulated".into())]
    }

    fn pointer(&mut self) -> Result<Point> {
        Ok(self.lock().pointer)
    }

    fn move_pointer(&mut self, to: Point) -> Result<()> {
        self.lock().pointer = to;
        Ok(())
    }

    fn click(&mut self, at: Point) -> Result<()> {
        let (mut world, effective) = self.call(Call::Click);
        world.point_at(at, effective.then_some(Input::Click(at)));
        Ok(())
    }

    fn right_click(&mut self, at: Point) -> Result<()> {
        let (mut world, effective) = self.call(Call::RightClick);
        world.point_at(at, effective.then_some(Input::RightClick(at)));
        Ok(())
    }

    fn scroll(&mut self, at: Point, notches: i32) -> Result<()> {
        let (mut world, effective) = self.call(Call::Scroll);
        world.point_at(at, effective.then_some(Input::Scroll(at, notches)));
        Ok(())
    }

    fn press(&mut self, key: Key) -> Result<()> {
        let (mut world, effective) = self.call(Call::Press(key));
        if world.focus != MAIN {
            world.stray_keys.push(key);
        } else if effective {
            world.deliver(Input::Press(key));
        }
        Ok(())
    }

    fn clipboard_text(&mut self) -> Result<Option<String>> {
        let world = self.lock();
        world.allow_reading_the_clipboard()?;
        Ok(if let Clipboard::Text(text) = &world.clipboard { Some(text.clone()) } else { None })
    }

    fn set_clipboard_text(&mut self, text: &str) -> Result<()> {
        let mut world = self.call(Call::Clipboard).0;
        (world.clipboard, world.clipboard_marked) = (Clipboard::Text(text.to_owned()), true);
        Ok(())
    }

    fn keep_clipboard(&mut self) -> Result<()> {
        let mut world = self.lock();
        world.allow_reading_the_clipboard()?;
        world.kept_clipboard = Some(world.clipboard.clone());
        Ok(())
    }

    fn restore_clipboard(&mut self) -> Result<()> {
        let mut world = self.lock();
        if let Some(kept) = world.kept_clipboard.take() {
            world.clipboard = kept;
        }
        Ok(())
    }
}

/// Reports what the last capture would have shown. It tests the logic, and says nothing of reading.
pub struct PerfectReader(pub Shared);

impl Look for PerfectReader {
    fn read(&mut self, _frame: &Frame) -> anyhow::Result<Screen> {
        let mut world = self.0.lock();
        let mut screen = world.last_captured.as_ref().map(|scene| scene.truth.clone()).unwrap_or_default();
        world.misread.iter_mut().for_each(|misread| misread(&mut screen));
        Ok(screen)
    }

    fn read_results(&mut self, frame: &Frame) -> anyhow::Result<Vec<SearchResult>> {
        Ok(self.read(frame)?.results)
    }

    fn cut(&mut self, _frame: &Frame, part: Rect) -> anyhow::Result<Vec<u8>> {
        let world = self.0.lock();
        let scene = world.last_captured.as_ref().ok_or_else(|| anyhow::anyhow!("the capture is blank"))?;
        scene.paint_part(part, &world.client).to_png()
    }

    fn read_menu(&mut self, _frame: &Frame) -> anyhow::Result<Vec<Line>> {
        Ok(self.0.lock().last_captured.as_ref().map(|scene| scene.menu_rows.clone()).unwrap_or_default())
    }
}
