//! Posting pointer, wheel and key events. Nothing is kept between calls, so nothing goes stale when
//! the displays change.

use std::ffi::c_void;
use std::time::Duration;

use core_graphics::event::{
    CGEvent, CGEventFlags, CGEventTapLocation, CGEventType, CGMouseButton, EventField, KeyCode, ScrollEventUnit,
};
use core_graphics::event_source::{CGEventSource, CGEventSourceStateID};
use core_graphics::geometry::CGPoint;
use foreign_types::ForeignType;

use crate::desktop::mac_rules::keys::Stroke;
use crate::desktop::mac_rules::wheel;
use crate::desktop::pointer::await_arrival;
use crate::desktop::{Fault, Result};
use crate::system::geometry::Point;

/// Between the events of one click or shortcut.
const SPACING: Duration = Duration::from_millis(4);

#[link(name = "CoreGraphics", kind = "framework")]
unsafe extern "C" {
    fn CGEventSourceSetLocalEventsSuppressionInterval(source: *mut c_void, seconds: f64);
}

fn event(make: impl FnOnce(CGEventSource) -> std::result::Result<CGEvent, ()>) -> Result<CGEvent> {
    let made = CGEventSource::new(CGEventSourceStateID::CombinedSessionState).and_then(|source| {
        // Otherwise each event of ours can shut out the owner's for a quarter of a second.
        // SAFETY: the source outlives the call.
        unsafe { CGEventSourceSetLocalEventsSuppressionInterval(source.as_ptr().cast(), 0.0) };
        make(source)
    });
    let event = made.map_err(|()| Fault::Failed("cannot create an input event".into()))?;
    // It would inherit whichever modifiers the system believes are held.
    event.set_flags(CGEventFlags::empty());
    Ok(event)
}

/// They are all made before the first is posted, so that a failure leaves nothing held down.
fn post(events: &[CGEvent]) {
    for (index, event) in events.iter().enumerate() {
        if index > 0 {
            std::thread::sleep(SPACING);
        }
        event.post(CGEventTapLocation::HID);
    }
}

fn place(at: Point) -> CGPoint {
    CGPoint::new(at.x.into(), at.y.into())
}

fn mouse(kind: CGEventType, button: CGMouseButton, at: Point) -> Result<CGEvent> {
    event(|source| CGEvent::new_mouse_event(source, kind, place(at), button))
}

pub fn pointer() -> Result<Point> {
    let at = event(CGEvent::new)?.location();
    Ok(Point { x: at.x.round() as i32, y: at.y.round() as i32 })
}

pub fn move_pointer(to: Point) -> Result<()> {
    post(&[mouse(CGEventType::MouseMoved, CGMouseButton::Left, to)?]);
    await_arrival(to, pointer)
}

pub fn click(at: Point) -> Result<()> {
    click_with(CGMouseButton::Left, [CGEventType::LeftMouseDown, CGEventType::LeftMouseUp], at)
}

pub fn right_click(at: Point) -> Result<()> {
    click_with(CGMouseButton::Right, [CGEventType::RightMouseDown, CGEventType::RightMouseUp], at)
}

fn click_with(button: CGMouseButton, [down, up]: [CGEventType; 2], at: Point) -> Result<()> {
    let events = [mouse(down, button, at)?, mouse(up, button, at)?];
    // Always a single click: a double one detaches a chat.
    for event in &events {
        event.set_integer_value_field(EventField::MOUSE_EVENT_CLICK_STATE, 1);
    }
    post(&events);
    Ok(())
}

pub fn scroll(at: Point, notches: i32) -> Result<()> {
    for (pause, lines) in wheel::events(notches) {
        std::thread::sleep(pause);
        let turn = event(|source| CGEvent::new_scroll_event(source, ScrollEventUnit::LINE, 1, lines, 0, 0))?;
        turn.set_location(place(at));
        post(&[turn]);
    }
    Ok(())
}

pub fn press(stroke: &Stroke) -> Result<()> {
    let key = |code: u16, down: bool, flags: CGEventFlags| {
        event(|source| CGEvent::new_keyboard_event(source, code, down)).inspect(|event| event.set_flags(flags))
    };
    let (none, command) = (CGEventFlags::empty(), CGEventFlags::CGEventFlagCommand);
    if stroke.command {
        post(&[
            key(KeyCode::COMMAND, true, command)?,
            key(stroke.code, true, command)?,
            key(stroke.code, false, command)?,
            key(KeyCode::COMMAND, false, none)?,
        ]);
    } else {
        post(&[key(stroke.code, true, none)?, key(stroke.code, false, none)?]);
    }
    Ok(())
}
