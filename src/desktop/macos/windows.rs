//! The system's window list, and what it leaves out.

use std::collections::HashMap;

use core_foundation::base::{CFType, CFTypeRef, TCFType};
use core_foundation::dictionary::{CFDictionary, CFDictionaryRef};
use core_foundation::number::CFNumber;
use core_foundation::string::CFString;
use core_graphics::display::CGDisplay;
use core_graphics::geometry::CGRect;
use core_graphics::window::{
    CGWindowListOption, copy_window_info, kCGNullWindowID, kCGWindowListExcludeDesktopElements, kCGWindowListOptionAll,
    kCGWindowListOptionOnScreenOnly,
};
use objc2::AnyThread;
use objc2::rc::autoreleasepool;
use objc2_app_kit::NSRunningApplication;
use objc2_foundation::{NSString, NSUserDefaults};

use super::accessibility::Element;
use super::private::FUNCTIONS;
use crate::desktop::mac_rules::stack::{Facts, Listed, Stack};
use crate::desktop::{Fault, Result, WindowId};
use crate::system::geometry::Rect;

/// In no particular order.
pub fn all() -> Result<Vec<Listed>> {
    list(kCGWindowListOptionAll)
}

pub fn stack() -> Result<Stack> {
    let displays = CGDisplay::active_displays().unwrap_or_default();
    Ok(Stack {
        on_screen: list(kCGWindowListOptionOnScreenOnly)?,
        displays: displays.into_iter().map(|id| rect(CGDisplay::new(id).bounds())).collect(),
    })
}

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
    Some(Listed {
        id: number("kCGWindowNumber")? as u32,
        process: number("kCGWindowOwnerPID")? as i32,
        title: field("kCGWindowName")
            .and_then(|name| name.downcast::<CFString>())
            .map(|name| name.to_string())
            .unwrap_or_default(),
        bounds: rect(CGRect::from_dict_representation(&field("kCGWindowBounds")?.downcast::<CFDictionary>()?)?),
        layer: number("kCGWindowLayer")? as i32,
        alpha: number("kCGWindowAlpha")?,
        protected: number("kCGWindowSharingState") == Some(0.0),
    })
}

fn rect(CGRect { origin, size }: CGRect) -> Rect {
    Rect::new(origin.x as i32, origin.y as i32, (origin.x + size.width) as i32, (origin.y + size.height) as i32)
}

pub fn is_stage_manager_on() -> bool {
    autoreleasepool(|_| {
        let domain = NSString::from_str("com.apple.WindowManager");
        NSUserDefaults::initWithSuiteName(NSUserDefaults::alloc(), Some(&domain))
            .is_some_and(|settings| settings.boolForKey(&NSString::from_str("GloballyEnabled")))
    })
}

/// True on any Space, and false once the window is minimised, hidden or closed.
fn is_ordered_in(window: WindowId) -> bool {
    let (Some(connection), Some(ask)) = (FUNCTIONS.main_connection, FUNCTIONS.is_ordered_in) else { return false };
    let mut answer = 0;
    // SAFETY: the out-pointer is valid, and an unknown window only gives an error.
    let status = unsafe { ask(connection(), window, &mut answer) };
    status == 0 && answer != 0
}

/// For one reading of the list: process ids are reused.
pub struct Lookup<'a> {
    bundle_id: &'a str,
    known: HashMap<i32, bool>,
}

impl<'a> Lookup<'a> {
    pub fn of(bundle_id: &'a str) -> Self {
        Self { bundle_id, known: HashMap::new() }
    }
}

impl Facts for Lookup<'_> {
    fn is_client(&mut self, process: i32) -> bool {
        let bundle_id = self.bundle_id;
        *self.known.entry(process).or_insert_with(|| {
            autoreleasepool(|_| {
                NSRunningApplication::runningApplicationWithProcessIdentifier(process)
                    .and_then(|application| application.bundleIdentifier())
                    .is_some_and(|id| id.to_string().eq_ignore_ascii_case(bundle_id))
            })
        })
    }

    fn is_stage_manager_on(&mut self) -> bool {
        is_stage_manager_on()
    }

    fn is_on_another_space(&mut self, window: &Listed) -> bool {
        // The first answer is undocumented, so the application may overrule it.
        let put_away = |application: Element| {
            application.flag("AXHidden") == Some(true)
                || application.window(window.id).and_then(|window| window.flag("AXMinimized")) == Some(true)
        };
        is_ordered_in(window.id) && !Element::application(window.process).is_some_and(put_away)
    }
}
