//! macOS. Nothing here needs a run loop or the main thread.

mod capture;
mod pasteboard;
mod session;
mod windows;

use std::process::Command;
use std::time::Duration;

use core_graphics::event::{CGEvent, CGEventTapLocation, CGEventType, CGMouseButton, EventField};
use core_graphics::event_source::{CGEventSource, CGEventSourceStateID};
use core_graphics::geometry::CGPoint;
use objc2::rc::autoreleasepool;

use super::input::{Input, forward_to_input};
use super::{Desktop, Fault, Focus, Key, Result, Session, Window};
use crate::system::frame::Frame;
use crate::system::geometry::Point;
use crate::system::process;

pub use session::require_accessibility;

const BUNDLE_ID: &str = "com.tencent.xinWeChat";

#[derive(Default)]
pub struct Mac {
    input: Input,
    kept: Option<pasteboard::Content>,
}

impl Desktop for Mac {
    forward_to_input!();

    fn session(&mut self) -> Result<Session> {
        Ok(session::read())
    }

    fn windows(&mut self) -> Result<Vec<Window>> {
        session::require_screen_recording()?;
        autoreleasepool(|_| windows::of_application(BUNDLE_ID))
    }

    fn capture(&mut self, window: &Window) -> Result<Frame> {
        capture::window(window.id)
    }

    fn focus(&mut self) -> Result<Focus> {
        windows::focus()
    }

    fn raise(&mut self, _window: &Window) -> Result<()> {
        activate(BUNDLE_ID)
    }

    fn restore_focus(&mut self, focus: Focus) -> Result<()> {
        autoreleasepool(|_| focus.process.and_then(windows::bundle_id)).map_or(Ok(()), |id| activate(&id))
    }

    fn keep_clipboard(&mut self) -> Result<()> {
        self.kept = Some(autoreleasepool(|_| pasteboard::Content::read()));
        Ok(())
    }

    fn restore_clipboard(&mut self) -> Result<()> {
        self.kept.take().map_or(Ok(()), |content| autoreleasepool(|_| content.write()))
    }
}

/// enigo would count quick clicks as a double click, which detaches a chat.
pub fn single_click(at: Point) -> Result<()> {
    let event = |kind| {
        let source = CGEventSource::new(CGEventSourceStateID::Private)?;
        CGEvent::new_mouse_event(source, kind, CGPoint::new(at.x.into(), at.y.into()), CGMouseButton::Left)
    };
    let (Ok(down), Ok(up)) = (event(CGEventType::LeftMouseDown), event(CGEventType::LeftMouseUp)) else {
        return Err(Fault::Failed("cannot create a mouse event".into()));
    };
    for event in [down, up] {
        event.set_integer_value_field(EventField::MOUSE_EVENT_CLICK_STATE, 1);
        event.post(CGEventTapLocation::HID);
    }
    Ok(())
}

/// Since macOS 14 a background process may not activate another, but Launch Services may.
fn activate(bundle_id: &str) -> Result<()> {
    run_tool(Command::new("/usr/bin/open").args(["-b", bundle_id]), "bring an application forward")
}

fn run_tool(command: &mut Command, doing: &str) -> Result<()> {
    let output = process::run(command, b"", Duration::from_secs(5)).map_err(|error| Fault::from(doing, error))?;
    if output.status.success() {
        Ok(())
    } else {
        Err(Fault::from(doing, String::from_utf8_lossy(&output.stderr).trim()))
    }
}
