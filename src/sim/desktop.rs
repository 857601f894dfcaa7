//! The world as the daemon meets it: a desktop, and for fast runs a reader that needs no pixels.

use std::sync::MutexGuard;
use std::time::Duration;

use super::paint::{Placed, Shape, paint};
use super::scene::Scene;
use super::world::{Call, Capture, Clipboard, DETACHED, MAIN, RESULTS, Shared, World};
use crate::desktop::{Desktop, Fault, Focus, Key, Result, Session, Window, WindowId};
use crate::screen::{ReadScreen, Screen, SearchResult};
use crate::system::frame::Frame;
use crate::system::geometry::{Point, Rect};

impl Shared {
    /// The world once the hook has had its say, and whether the call takes effect.
    fn call(&self, call: Call) -> (MutexGuard<'_, World>, bool) {
        let mut world = self.lock();
        let mut hook = world.hook.take();
        let swallowed = hook.as_mut().is_some_and(|hook| hook(&mut world, call));
        world.hook = world.hook.take().or(hook);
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
        Window {
            id,
            title: title.to_owned(),
            bounds,
            visible: !self.minimised,
            protected: self.capture == Capture::Protected,
        }
    }

    /// The scene under a point of the desktop, and the pixel in it.
    fn under(&self, at: Point) -> Option<(Scene, Point)> {
        let scenes = Scene::of_results(&self.client)
            .map(|scene| (RESULTS, scene))
            .into_iter()
            .chain([(MAIN, Scene::of(&self.client))]);
        let (bounds, scene) = scenes
            .map(|(id, scene)| (self.window(id, "", scene.bounds).bounds, scene))
            .find(|(bounds, _)| bounds.contains(at))?;
        let look = self.client.look;
        Some((scene, Point { x: look.fixed(at.x - bounds.left), y: look.fixed(at.y - bounds.top) }))
            .filter(|_| self.focus == MAIN)
    }

    /// Another program's window: lines of text on a plain ground.
    fn behind(&self, bounds: Rect) -> Frame {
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
            return Err(Fault::NoPermission {
                action: "see WeChat's window",
                setting: "Screen & System Audio Recording",
            });
        }
        let look = world.client.look;
        let (width, height) = if world.client.logged_in { (look.width, look.height) } else { (280, 380) };
        let main = Rect::sized(0, 0, look.fixed(width), look.fixed(height));
        let mut windows = vec![world.window(MAIN, look.word("微信", "Weixin"), main)];
        windows.extend(world.has_detached.then(|| world.window(DETACHED, "同事", main.inset(-100, -100))));
        windows.extend(Scene::of_results(&world.client).map(|scene| world.window(RESULTS, "", scene.bounds)));
        Ok(windows)
    }

    fn capture(&mut self, window: &Window) -> Result<Frame> {
        let (mut world, effective) = self.call(Call::Capture);
        let scene =
            if window.id == RESULTS { Scene::of_results(&world.client) } else { Some(Scene::of(&world.client)) };
        let scene = scene.ok_or_else(|| Fault::Failed("the window has closed".into()))?;
        let scene = if world.elapsed < world.drawn_at { scene.half_drawn() } else { scene };
        let blank = |colour| Frame::filled(scene.bounds.width(), scene.bounds.height(), colour);
        world.last_truth = Screen::default();
        match world.capture {
            _ if !effective => return Ok(blank(0)),
            Capture::Protected | Capture::Denied => {
                return Err(Fault::Failed("could not create image from window".into()));
            }
            Capture::Blank(colour) => return Ok(blank(colour)),
            Capture::OnlyInFront if world.focus != MAIN => return Ok(blank(0)),
            Capture::Behind => return Ok(world.behind(scene.bounds)),
            Capture::Works | Capture::OnlyInFront => {}
        }
        let frame = if world.draws { scene.paint(&world.client) } else { Frame::hollow(scene.bounds) };
        if let Some(frames) = world.frames.as_mut().filter(|frames| frames.last() != Some(&frame)) {
            frames.push(frame.clone());
        }
        world.last_truth = scene.truth;
        Ok(frame)
    }

    fn focus(&mut self) -> Result<Focus> {
        Ok(Focus { window: Some(self.call(Call::Ask).0.focus), process: None })
    }

    fn raise(&mut self, window: &Window) -> Result<()> {
        self.restore_focus(Focus { window: Some(window.id), process: None })
    }

    fn restore_focus(&mut self, focus: Focus) -> Result<()> {
        if let ((mut world, true), Some(window)) = (self.call(Call::Raise), focus.window) {
            world.focus = window;
        }
        Ok(())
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
        world.pointer = at;
        if let Some((scene, pixel)) = world.under(at).filter(|_| effective) {
            let before = world.client.open;
            world.client.click(&scene, pixel);
            if world.client.open != before {
                world.drawn_at = world.elapsed + world.draw_lag;
                // A test may have broken the store on purpose.
                let _ = world.withdraw_notifications_of_open_chat();
            }
        }
        Ok(())
    }

    fn scroll(&mut self, at: Point, notches: i32) -> Result<()> {
        let (mut world, effective) = self.call(Call::Scroll);
        world.pointer = at;
        if let Some((_, pixel)) = world.under(at).filter(|_| effective) {
            world.client.scroll(pixel, notches);
        }
        Ok(())
    }

    fn press(&mut self, key: Key) -> Result<()> {
        let (mut world, effective) = self.call(Call::Press(key));
        let text = if let Clipboard::Text(text) = &world.clipboard { Some(text.clone()) } else { None };
        if world.focus != MAIN {
            world.stray_keys.push(key);
        } else if effective && let Some(copied) = world.client.press(key, text.as_deref()) {
            world.clipboard = Clipboard::Text(copied);
        }
        Ok(())
    }

    fn clipboard_text(&mut self) -> Result<Option<String>> {
        Ok(if let Clipboard::Text(text) = &self.lock().clipboard { Some(text.clone()) } else { None })
    }

    fn set_clipboard_text(&mut self, text: &str) -> Result<()> {
        self.call(Call::Clipboard).0.clipboard = Clipboard::Text(text.to_owned());
        Ok(())
    }

    fn keep_clipboard(&mut self) -> Result<()> {
        let mut world = self.lock();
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

impl ReadScreen for PerfectReader {
    fn read(&mut self, _frame: &Frame) -> anyhow::Result<Screen> {
        let mut world = self.0.lock();
        let mut screen = world.last_truth.clone();
        world.misread.iter_mut().for_each(|misread| misread(&mut screen));
        Ok(screen)
    }

    fn read_results(&mut self, frame: &Frame) -> anyhow::Result<Vec<SearchResult>> {
        Ok(self.read(frame)?.results)
    }
}
