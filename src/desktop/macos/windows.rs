//! The window list and the focus. NSWorkspace is not asked: without a run loop its answers freeze.

use std::collections::HashMap;

use core_foundation::base::{CFType, CFTypeRef, TCFType};
use core_foundation::dictionary::{CFDictionary, CFDictionaryRef};
use core_foundation::number::CFNumber;
use core_foundation::string::{CFString, CFStringRef};
use core_graphics::geometry::CGRect;
use core_graphics::window::{
    CGWindowListOption, copy_window_info, kCGNullWindowID, kCGWindowListExcludeDesktopElements, kCGWindowListOptionAll,
    kCGWindowListOptionOnScreenOnly,
};
use objc2_app_kit::NSRunningApplication;

use crate::desktop::{Fault, Focus, Result, Window};
use crate::system::geometry::Rect;

/// Ordinary windows, and those pinned on top.
const APPLICATION_LAYERS: [i64; 2] = [0, 3];

#[link(name = "ApplicationServices", kind = "framework")]
unsafe extern "C" {
    safe fn AXUIElementCreateSystemWide() -> CFTypeRef;
    fn AXUIElementSetMessagingTimeout(element: CFTypeRef, seconds: f32) -> i32;
    fn AXUIElementCopyAttributeValue(element: CFTypeRef, attribute: CFStringRef, value: *mut CFTypeRef) -> i32;
    fn AXUIElementGetPid(element: CFTypeRef, pid: *mut i32) -> i32;
}

struct Listed {
    process: i32,
    layer: i64,
    window: Window,
}

/// Front to back, for windows on screen.
fn list(option: CGWindowListOption) -> Result<Vec<Listed>> {
    let entries = copy_window_info(option | kCGWindowListExcludeDesktopElements, kCGNullWindowID)
        .ok_or_else(|| Fault::Failed("there is no desktop session".into()))?;
    // SAFETY: the array holds dictionaries with string keys, and outlives each wrapper's retain.
    let dictionary =
        |entry: CFTypeRef| unsafe { CFDictionary::<CFString, CFType>::wrap_under_get_rule(entry as CFDictionaryRef) };
    Ok(entries.iter().filter_map(|entry| describe(&dictionary(*entry))).collect())
}

fn describe(entry: &CFDictionary<CFString, CFType>) -> Option<Listed> {
    // Each kCGWindow… constant is a string that spells its own name.
    let field = |name: &'static str| entry.find(CFString::from_static_string(name)).map(|value| value.clone());
    let number = |name| field(name)?.downcast::<CFNumber>()?.to_f64();
    let CGRect { origin, size } =
        CGRect::from_dict_representation(&field("kCGWindowBounds")?.downcast::<CFDictionary>()?)?;
    let window = Window {
        id: number("kCGWindowNumber")? as u32,
        title: field("kCGWindowName")
            .and_then(|name| name.downcast::<CFString>())
            .map(|name| name.to_string())
            .unwrap_or_default(),
        bounds: Rect::sized(origin.x as i32, origin.y as i32, size.width as i32, size.height as i32),
        visible: field("kCGWindowIsOnscreen").is_some_and(|value| super::session::is_true(&value)),
        protected: number("kCGWindowSharingState") == Some(0.0),
    };
    let real = number("kCGWindowAlpha")? > 0.0 && window.bounds.width() >= 100 && window.bounds.height() >= 60;
    real.then_some(Listed {
        process: number("kCGWindowOwnerPID")? as i32,
        layer: number("kCGWindowLayer")? as i64,
        window,
    })
}

pub fn bundle_id(process: i32) -> Option<String> {
    Some(NSRunningApplication::runningApplicationWithProcessIdentifier(process)?.bundleIdentifier()?.to_string())
}

/// By bundle id, since the owner's name is localised and 企业微信 and 微信读书 must not match.
pub fn of_application(wanted: &str) -> Result<Vec<Window>> {
    let mut matches: HashMap<i32, bool> = HashMap::new();
    let mut listed = list(kCGWindowListOptionAll)?;
    listed.retain(|listed| {
        *matches
            .entry(listed.process)
            .or_insert_with(|| bundle_id(listed.process).is_some_and(|id| id.eq_ignore_ascii_case(wanted)))
    });
    Ok(listed.into_iter().map(|listed| listed.window).collect())
}

/// The focused application's front window, so that a detached chat is told from the main window.
pub fn focus() -> Result<Focus> {
    let windows = list(kCGWindowListOptionOnScreenOnly)?;
    let process =
        focused_process().or_else(|| windows.iter().find(|listed| listed.layer == 0).map(|listed| listed.process));
    let front =
        windows.iter().find(|listed| Some(listed.process) == process && APPLICATION_LAYERS.contains(&listed.layer));
    Ok(Focus { window: front.map(|listed| listed.window.id), process })
}

/// Needs the Accessibility permission. The front window alone would miss an application that has none.
fn focused_process() -> Option<i32> {
    let attribute = CFString::from_static_string("AXFocusedApplication");
    let (mut application, mut process) = (std::ptr::null(), 0);
    // SAFETY: Create and Copy give ownership, which the wrappers take; the out-pointers are valid
    // for the calls; and `application` is used only once the call has succeeded and set it.
    unsafe {
        let system = CFType::wrap_under_create_rule(AXUIElementCreateSystemWide());
        AXUIElementSetMessagingTimeout(system.as_CFTypeRef(), 1.0);
        if AXUIElementCopyAttributeValue(system.as_CFTypeRef(), attribute.as_concrete_TypeRef(), &mut application) != 0
            || application.is_null()
        {
            return None;
        }
        let application = CFType::wrap_under_create_rule(application);
        (AXUIElementGetPid(application.as_CFTypeRef(), &mut process) == 0).then_some(process)
    }
}
