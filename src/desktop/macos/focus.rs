//! Reading and moving the focus. NSWorkspace is not asked: without a run loop its answers freeze.

use std::time::{Duration, Instant};

use super::accessibility::{Element, focused_process};
use super::windows;
use crate::desktop::{Fault, Focus, Result, WindowId};
use crate::system::process;

/// How long an application that agreed to come forward gets to do so.
const ACTIVATION: Duration = Duration::from_millis(400);

pub fn read() -> Result<Focus> {
    let stack = windows::stack()?;
    let denies_it = |process: i32| Element::application(process).and_then(|it| it.flag("AXFrontmost")) == Some(false);
    let process = focused_process().or_else(|| stack.front_process().filter(|process| !denies_it(*process)));
    let named = |process: i32| Element::application(process)?.element("AXFocusedWindow")?.window_id();
    Ok(Focus { window: process.and_then(|process| stack.focused_window(process, named(process))), process })
}

pub fn raise_client(window: WindowId, bundle_id: &str) -> Result<()> {
    let owner = windows::all()?.iter().find(|listed| listed.id == window).map(|listed| listed.process);
    // Launch Services would start an app that the owner has just quit.
    let owner = owner.ok_or_else(|| Fault::Failed("the window has gone".into()))?;
    if activate(owner) && raise(owner, window) && comes_forward(owner) { Ok(()) } else { reopen_client(bundle_id) }
}

pub fn restore(focus: Focus) -> Result<()> {
    let Some(process) = focus.process else { return Ok(()) };
    if !activate(process) {
        return Err(Fault::Failed("the application that had the focus does not take it back".into()));
    }
    // If the window has closed since, the application picks another.
    if let Some(window) = focus.window {
        raise(process, window);
    }
    Ok(())
}

fn activate(process: i32) -> bool {
    Element::application(process).is_some_and(|application| application.turn_on("AXFrontmost"))
}

fn raise(process: i32, window: WindowId) -> bool {
    Element::application(process).and_then(|application| application.window(window)).is_some_and(|window| {
        // Raising alone may leave the keys with another of its windows.
        window.turn_on("AXMain");
        window.perform("AXRaise")
    })
}

fn comes_forward(process: i32) -> bool {
    let start = Instant::now();
    while !read().is_ok_and(|focus| focus.process == Some(process)) {
        if start.elapsed() > ACTIVATION {
            return false;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    true
}

/// Like a click in the Dock: it picks no window, and may make one.
fn reopen_client(bundle_id: &str) -> Result<()> {
    const DOING: &str = "bring the app forward";
    let output = process::run_tool("/usr/bin/open", ["-b", bundle_id], Duration::from_secs(5))
        .map_err(|error| Fault::from(DOING, error))?;
    if output.status.success() {
        Ok(())
    } else {
        Err(Fault::from(DOING, String::from_utf8_lossy(&output.stderr).trim()))
    }
}
