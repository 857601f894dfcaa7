//! X11, for WeChat for Linux and for the tests that drive a real window.

mod clipboard;
mod server;

use super::input::{Input, forward_to_input};
use super::{Desktop, Fault, Focus, Key, Result, Session, Window};
use crate::system::frame::Frame;
use crate::system::geometry::Point;
use server::Server;

#[derive(Default)]
pub struct X11 {
    server: Option<Server>,
    input: Input,
    kept: Option<clipboard::Content>,
}

impl X11 {
    fn ask<T>(&mut self, doing: &str, request: impl FnOnce(&Server) -> anyhow::Result<T>) -> Result<T> {
        let server = self
            .server
            .take()
            .map_or_else(Server::connect, Ok)
            .map_err(|error| Fault::from("reach the X display", error))?;
        // After a failure the connection is made anew, in case the server has restarted.
        let answer = request(&server).map_err(|error| Fault::from(doing, error))?;
        self.server = Some(server);
        Ok(answer)
    }
}

impl Desktop for X11 {
    forward_to_input!();

    fn session(&mut self) -> Result<Session> {
        self.ask("read the idle time", Server::session)
    }

    fn windows(&mut self) -> Result<Vec<Window>> {
        self.ask("list the windows", Server::wechat_windows)
    }

    fn capture(&mut self, window: &Window) -> Result<Frame> {
        self.ask("capture the window", |server| server.capture(window.id))
    }

    fn focus(&mut self) -> Result<Focus> {
        Ok(Focus { window: self.ask("find the focused window", Server::active_window)?, process: None })
    }

    fn raise(&mut self, window: &Window) -> Result<()> {
        self.ask("raise the window", |server| server.activate(window.id))
    }

    fn restore_focus(&mut self, focus: Focus) -> Result<()> {
        focus.window.map_or(Ok(()), |window| self.ask("give back the focus", |server| server.activate(window)))
    }

    fn rest(&mut self) {
        super::memory::release();
    }

    fn keep_clipboard(&mut self) -> Result<()> {
        self.kept = Some(clipboard::Content::read(self.input.clipboard()?));
        Ok(())
    }

    fn restore_clipboard(&mut self) -> Result<()> {
        let Some(content) = self.kept.take() else { return Ok(()) };
        content.write(self.input.clipboard()?).map_err(|error| Fault::from("restore the clipboard", error))
    }
}
