//! X11, for apps on Linux and for the tests that drive a real window.

mod clipboard;
mod server;

use super::input::Input;
use super::{Client, Desktop, Fault, Focus, Key, Result, Session, Window};
use crate::system::frame::Frame;
use crate::system::geometry::Point;
use clipboard::Clipboard;
use server::Server;

pub struct X11 {
    client: Client,
    server: Option<Server>,
    input: Input,
    clipboard: Option<Clipboard>,
    /// The owner's desktop, if the last `raise` left it. It may have no window to find it by.
    left_desktop: Option<u32>,
}

impl X11 {
    pub fn new(client: Client) -> Self {
        Self { client, server: None, input: Input::default(), clipboard: None, left_desktop: None }
    }

    fn ask<T>(&mut self, doing: &str, request: impl FnOnce(&Server) -> anyhow::Result<T>) -> Result<T> {
        let server = match self.server.take().filter(Server::is_connected) {
            Some(server) => server,
            None => {
                // If the server has restarted, the input's own connection is dead too.
                self.input = Input::default();
                Server::connect(self.client.classes.clone())
                    .map_err(|error| Fault::from("reach the X display", error))?
            }
        };
        // After a failure the connection is dropped, which frees whatever the request left on the server.
        let answer = request(&server).map_err(|error| Fault::from(doing, error))?;
        self.server = Some(server);
        Ok(answer)
    }

    /// The connection outlives a failure, since what we have put on the clipboard would end with it.
    fn with_clipboard<T>(
        &mut self,
        doing: &str,
        action: impl FnOnce(&mut Clipboard) -> anyhow::Result<T>,
    ) -> Result<T> {
        let clipboard = self
            .clipboard
            .take()
            .filter(Clipboard::is_connected)
            .map_or_else(Clipboard::connect, Ok)
            .map_err(|error| Fault::from("reach the X display", error))?;
        action(self.clipboard.insert(clipboard)).map_err(|error| Fault::from(doing, error))
    }
}

impl Desktop for X11 {
    fn session(&mut self) -> Result<Session> {
        self.ask("read the idle time", Server::session)
    }

    fn windows(&mut self) -> Result<Vec<Window>> {
        self.ask("list the windows", Server::client_windows)
    }

    fn capture(&mut self, window: &Window) -> Result<Frame> {
        self.ask("capture the window", |server| server.capture(window.id))
    }

    fn focus(&mut self) -> Result<Focus> {
        Ok(Focus { window: self.ask("find the focused window", Server::active_window)?, process: None })
    }

    fn raise(&mut self, window: &Window) -> Result<()> {
        self.left_desktop = self.ask("raise the window", |server| server.activate(window.id))?;
        Ok(())
    }

    fn restore_focus(&mut self, focus: Focus) -> Result<()> {
        let desktop = self.left_desktop.take();
        self.ask("give back the focus", |server| {
            desktop.map_or(Ok(()), |desktop| server.show_desktop(desktop))?;
            focus.window.map_or(Ok(()), |window| server.activate(window).map(drop))
        })
    }

    fn reaches_client(&mut self, at: Point) -> Result<bool> {
        self.ask("find the window under the pointer", |server| server.is_client_at(at))
    }

    fn pointer(&mut self) -> Result<Point> {
        self.input.pointer()
    }

    fn move_pointer(&mut self, to: Point) -> Result<()> {
        self.input.move_pointer(to)
    }

    fn click(&mut self, at: Point) -> Result<()> {
        self.input.click(at)
    }

    fn right_click(&mut self, at: Point) -> Result<()> {
        self.input.right_click(at)
    }

    fn scroll(&mut self, at: Point, notches: i32) -> Result<()> {
        self.input.scroll(at, notches)
    }

    fn press(&mut self, key: Key) -> Result<()> {
        self.input.press(key)
    }

    fn versions(&mut self) -> Vec<(&'static str, String)> {
        self.ask("read the versions", Server::versions).unwrap_or_default()
    }

    fn rest(&mut self) {
        super::memory::release();
    }

    fn clipboard_text(&mut self) -> Result<Option<String>> {
        self.with_clipboard("read the clipboard", Clipboard::text)
    }

    fn set_clipboard_text(&mut self, text: &str) -> Result<()> {
        self.with_clipboard("write the clipboard", |clipboard| clipboard.set_text(text))
    }

    fn keep_clipboard(&mut self) -> Result<()> {
        self.with_clipboard("keep what is on the clipboard", Clipboard::keep)
    }

    fn restore_clipboard(&mut self) -> Result<()> {
        self.with_clipboard("restore the clipboard", Clipboard::restore)
    }
}
