//! The lock screen, the idle time and our permissions.

use std::sync::Once;
use std::time::Duration;

use core_foundation::base::{CFType, TCFType};
use core_foundation::boolean::CFBoolean;
use core_foundation::dictionary::{CFDictionary, CFDictionaryRef};
use core_foundation::number::CFNumber;
use core_foundation::string::CFString;
use core_graphics::access::ScreenCaptureAccess;

use crate::desktop::{Fault, Result, Session};

const HID_SYSTEM_STATE: i32 = 1;
const ANY_INPUT_EVENT: u32 = u32::MAX;

#[link(name = "CoreGraphics", kind = "framework")]
unsafe extern "C" {
    safe fn CGSessionCopyCurrentDictionary() -> CFDictionaryRef;
    safe fn CGEventSourceSecondsSinceLastEventType(state: i32, event_type: u32) -> f64;
    safe fn CGPreflightPostEventAccess() -> bool;
    safe fn CGRequestPostEventAccess() -> bool;
}

pub fn read() -> Session {
    let idle = Duration::try_from_secs_f64(CGEventSourceSecondsSinceLastEventType(HID_SYSTEM_STATE, ANY_INPUT_EVENT))
        .unwrap_or_default();
    let session = CGSessionCopyCurrentDictionary();
    if session.is_null() {
        return Session { locked: true, idle };
    }
    // SAFETY: it is not null, its keys are strings, and a Copy function gives us ownership.
    let session = unsafe { CFDictionary::<CFString, CFType>::wrap_under_create_rule(session) };
    let is_set =
        |key: &'static str| session.find(CFString::from_static_string(key)).is_some_and(|value| is_true(&value));
    Session { locked: is_set("CGSSessionScreenIsLocked") || !is_set("kCGSSessionOnConsoleKey"), idle }
}

pub fn is_true(value: &CFType) -> bool {
    let number = || value.downcast::<CFNumber>()?.to_i64().map(|number| number != 0);
    value.downcast::<CFBoolean>().map(bool::from).or_else(number).unwrap_or(false)
}

pub fn require_screen_recording() -> Result<()> {
    static ASK: Once = Once::new();
    if ScreenCaptureAccess.preflight() {
        return Ok(());
    }
    // Asking is what adds us to the list in System Settings.
    ASK.call_once(|| _ = ScreenCaptureAccess.request());
    Err(Fault::NoPermission { action: "see WeChat's window", setting: "Screen & System Audio Recording" })
}

/// Without it, input is dropped in silence.
pub fn require_accessibility() -> Result<()> {
    static ASK: Once = Once::new();
    if CGPreflightPostEventAccess() {
        return Ok(());
    }
    ASK.call_once(|| _ = CGRequestPostEventAccess());
    Err(Fault::NoPermission { action: "click and type", setting: "Accessibility" })
}
