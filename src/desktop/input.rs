//! Pointer and keys on X11, through enigo.

use enigo::{Axis, Button, Coordinate, Direction, Enigo, Keyboard, Mouse, Settings};

use super::pointer::await_arrival;
use super::{Fault, Key, Result};
use crate::system::geometry::Point;

#[derive(Default)]
pub struct Input {
    enigo: Option<Enigo>,
}

impl Input {
    fn with_enigo<T>(&mut self, action: impl FnOnce(&mut Enigo) -> enigo::InputResult<T>) -> Result<T> {
        let settings = Settings { linux_delay: 0, ..Settings::default() };
        let mut enigo = self
            .enigo
            .take()
            .map_or_else(|| Enigo::new(&settings), Ok)
            .map_err(|error| Fault::from("send input", error))?;
        // After a failure it is dropped, which releases any key that it holds.
        let result = action(&mut enigo).map_err(|error| Fault::from("send input", error))?;
        self.enigo = Some(enigo);
        Ok(result)
    }

    pub fn pointer(&mut self) -> Result<Point> {
        self.with_enigo(|enigo| enigo.location()).map(|(x, y)| Point { x, y })
    }

    pub fn move_pointer(&mut self, to: Point) -> Result<()> {
        self.with_enigo(|enigo| enigo.move_mouse(to.x, to.y, Coordinate::Abs))?;
        // The displays may have changed since the connection was made.
        await_arrival(to, || self.pointer()).inspect_err(|_| self.enigo = None)
    }

    pub fn click(&mut self, at: Point) -> Result<()> {
        self.move_pointer(at)?;
        self.with_enigo(|enigo| enigo.button(Button::Left, Direction::Click))
    }

    pub fn right_click(&mut self, at: Point) -> Result<()> {
        self.move_pointer(at)?;
        self.with_enigo(|enigo| enigo.button(Button::Right, Direction::Click))
    }

    pub fn scroll(&mut self, at: Point, notches: i32) -> Result<()> {
        self.move_pointer(at)?;
        self.with_enigo(|enigo| enigo.scroll(notches, Axis::Vertical))
    }

    pub fn press(&mut self, key: Key) -> Result<()> {
        let (modified, key) = match key {
            Key::SelectAll => (true, enigo::Key::Unicode('a')),
            Key::Copy => (true, enigo::Key::Unicode('c')),
            Key::Paste => (true, enigo::Key::Unicode('v')),
            Key::Shortcut(letter) => (true, enigo::Key::Unicode(letter)),
            Key::Backspace => (false, enigo::Key::Backspace),
            Key::Right => (false, enigo::Key::RightArrow),
            Key::Escape => (false, enigo::Key::Escape),
            Key::Return => (false, enigo::Key::Return),
            Key::ModifiedReturn => (true, enigo::Key::Return),
        };
        self.with_enigo(|enigo| {
            if !modified {
                return enigo.key(key, Direction::Click);
            }
            enigo.key(enigo::Key::Control, Direction::Press)?;
            enigo.key(key, Direction::Click)?;
            enigo.key(enigo::Key::Control, Direction::Release)
        })
    }
}
