//! The ways to capture one window by its id, which work on any display and behind other windows.

use std::ffi::OsStr;
use std::time::Duration;

use super::screenshot::{Screenshots, nothing};
use crate::desktop::Window;
use crate::desktop::mac_rules::routes::{Attempt, Miss, Route, Routes};
use crate::system::frame::Frame;
use crate::system::process::{self, Failure};

pub fn routes() -> Routes {
    let mut routes: Vec<Box<dyn Route>> = vec![Box::new(Tool)];
    if let Some(screenshots) = Screenshots::if_available() {
        routes.insert(0, Box::new(screenshots));
    }
    Routes::new(routes)
}

/// `screencapture`, which is slow but on every system.
struct Tool;

impl Route for Tool {
    fn capture(&mut self, window: &Window) -> Attempt<Frame> {
        // The picture goes with its private folder when this returns.
        let folder = tempfile::tempdir().map_err(nothing)?;
        let file = folder.path().join("window.png");
        let id = window.id.to_string();
        let arguments =
            ["-x", "-o", "-t", "png", "-l", id.as_str()].into_iter().map(OsStr::new).chain([file.as_os_str()]);
        match process::run_tool("/usr/sbin/screencapture", arguments, Duration::from_secs(5)) {
            Ok(output) if output.status.success() => Frame::open(&file).map_err(nothing),
            Ok(output) => Err(nothing(String::from_utf8_lossy(&output.stderr).trim())),
            Err(Failure::TimedOut(_)) => Err(Miss::Hung),
            Err(failure) => Err(nothing(failure)),
        }
    }
}
