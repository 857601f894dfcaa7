//! Pointer, keys and clipboard text, which enigo and arboard do alike on every system.

use arboard::Clipboard;
use enigo::{Axis, Coordinate, Direction, Enigo, Keyboard, Mouse, Settings};

use super::{Fault, Key, Result};
use crate::system::geometry::Point;

#[cfg(target_os = "macos")]
mod keys {
    use enigo::Key;

    // Raw key codes: looking a character up in the layout traps off the main thread.
    pub const MODIFIER: Key = Key::Other(55);
    pub const A: Key = Key::Other(0);
    pub const C: Key = Key::Other(8);
    pub const V: Key = Key::Other(9);
}

#[cfg(not(target_os = "macos"))]
mod keys {
    use enigo::Key;

    pub const MODIFIER: Key = Key::Control;
    pub const A: Key = Key::Unicode('a');
    pub const C: Key = Key::Unicode('c');
    pub const V: Key = Key::Unicode('v');
}

#[derive(Default)]
pub struct Input {
    enigo: Option<Enigo>,
    clipboard: Option<Clipboard>,
}

impl Input {
    fn with_enigo<T>(&mut self, action: impl FnOnce(&mut Enigo) -> enigo::InputResult<T>) -> Result<T> {
        #[cfg(target_os = "macos")]
        super::macos::require_accessibility()?;
        let settings = Settings { linux_delay: 0, open_prompt_to_get_permissions: false, ..Settings::default() };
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
        // Wheel and button events go wherever the system says the pointer is, which can lag behind the move.
        for _ in 0..50 {
            let now = self.pointer()?;
            if (now.x - to.x).abs() <= 1 && (now.y - to.y).abs() <= 1 {
                return Ok(());
            }
            std::thread::sleep(std::time::Duration::from_millis(4));
        }
        Err(Fault::Failed("the pointer does not go where it is sent; is the window partly off screen?".into()))
    }

    pub fn click(&mut self, at: Point) -> Result<()> {
        self.move_pointer(at)?;
        #[cfg(target_os = "macos")]
        return super::macos::single_click(at);
        #[cfg(not(target_os = "macos"))]
        self.with_enigo(|enigo| enigo.button(enigo::Button::Left, Direction::Click))
    }

    pub fn scroll(&mut self, at: Point, notches: i32) -> Result<()> {
        self.move_pointer(at)?;
        self.with_enigo(|enigo| enigo.scroll(notches, Axis::Vertical))
    }

    pub fn press(&mut self, key: Key) -> Result<()> {
        let (modified, key) = match key {
            Key::SelectAll => (true, keys::A),
            Key::Copy => (true, keys::C),
            Key::Paste => (true, keys::V),
            Key::Backspace => (false, enigo::Key::Backspace),
            Key::Right => (false, enigo::Key::RightArrow),
            Key::Return => (false, enigo::Key::Return),
            Key::ModifiedReturn => (true, enigo::Key::Return),
        };
        self.with_enigo(|enigo| {
            if !modified {
                return enigo.key(key, Direction::Click);
            }
            enigo.key(keys::MODIFIER, Direction::Press)?;
            enigo.key(key, Direction::Click)?;
            enigo.key(keys::MODIFIER, Direction::Release)
        })
    }

    pub fn clipboard(&mut self) -> Result<&mut Clipboard> {
        let clipboard = self
            .clipboard
            .take()
            .map_or_else(Clipboard::new, Ok)
            .map_err(|error| Fault::from("use the clipboard", error))?;
        Ok(self.clipboard.insert(clipboard))
    }

    pub fn clipboard_text(&mut self) -> Result<Option<String>> {
        match self.clipboard()?.get_text() {
            Ok(text) => Ok(Some(text)),
            Err(arboard::Error::ContentNotAvailable) => Ok(None),
            Err(error) => Err(Fault::from("read the clipboard", error)),
        }
    }

    pub fn set_clipboard_text(&mut self, text: &str) -> Result<()> {
        #[cfg(target_os = "macos")]
        use arboard::SetExtApple as _;
        #[cfg(not(target_os = "macos"))]
        use arboard::SetExtLinux as _;
        self.clipboard()?
            .set()
            .exclude_from_history()
            .text(text)
            .map_err(|error| Fault::from("write the clipboard", error))
    }
}

/// The methods of `Desktop` that a back end hands to its `input` field.
macro_rules! forward_to_input {
    () => {
        fn pointer(&mut self) -> Result<Point> {
            self.input.pointer()
        }

        fn move_pointer(&mut self, to: Point) -> Result<()> {
            self.input.move_pointer(to)
        }

        fn click(&mut self, at: Point) -> Result<()> {
            self.input.click(at)
        }

        fn scroll(&mut self, at: Point, notches: i32) -> Result<()> {
            self.input.scroll(at, notches)
        }

        fn press(&mut self, key: Key) -> Result<()> {
            self.input.press(key)
        }

        fn clipboard_text(&mut self) -> Result<Option<String>> {
            self.input.clipboard_text()
        }

        fn set_clipboard_text(&mut self, text: &str) -> Result<()> {
            self.input.set_clipboard_text(text)
        }
    };
}

pub(super) use forward_to_input;
