//! The lock screen and the idle time.

use std::time::Duration;

use core_foundation::base::{CFType, TCFType};
use core_foundation::boolean::CFBoolean;
use core_foundation::dictionary::{CFDictionary, CFDictionaryRef};
use core_foundation::number::CFNumber;
use core_foundation::string::CFString;

use crate::desktop::Session;

const HID_SYSTEM_STATE: i32 = 1;
const ANY_INPUT_EVENT: u32 = u32::MAX;

#[link(name = "CoreGraphics", kind = "framework")]
unsafe extern "C" {
    safe fn CGSessionCopyCurrentDictionary() -> CFDictionaryRef;
    safe fn CGEventSourceSecondsSinceLastEventType(state: i32, event_type: u32) -> f64;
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

fn is_true(value: &CFType) -> bool {
    let number = || value.downcast::<CFNumber>()?.to_i64().map(|number| number != 0);
    value.downcast::<CFBoolean>().map(bool::from).or_else(number).unwrap_or(false)
}
