//! Applications and windows as Accessibility shows them. Any question may go unanswered.

use std::ptr::null;

use core_foundation::array::CFArray;
use core_foundation::base::{CFType, CFTypeRef, TCFType};
use core_foundation::boolean::CFBoolean;
use core_foundation::string::{CFString, CFStringRef};

use super::private::FUNCTIONS;
use crate::desktop::WindowId;
use crate::system::geometry::Point;

const SUCCESS: i32 = 0;
const DEADLINE_SECONDS: f32 = 1.0;

#[link(name = "ApplicationServices", kind = "framework")]
unsafe extern "C" {
    fn AXUIElementCreateSystemWide() -> CFTypeRef;
    fn AXUIElementCreateApplication(process: i32) -> CFTypeRef;
    fn AXUIElementSetMessagingTimeout(element: CFTypeRef, seconds: f32) -> i32;
    fn AXUIElementCopyAttributeValue(element: CFTypeRef, attribute: CFStringRef, value: *mut CFTypeRef) -> i32;
    fn AXUIElementSetAttributeValue(element: CFTypeRef, attribute: CFStringRef, value: CFTypeRef) -> i32;
    fn AXUIElementPerformAction(element: CFTypeRef, action: CFStringRef) -> i32;
    fn AXUIElementCopyElementAtPosition(element: CFTypeRef, x: f32, y: f32, found: *mut CFTypeRef) -> i32;
    fn AXUIElementGetPid(element: CFTypeRef, process: *mut i32) -> i32;
}

/// `object` must be null, or come from a Create or Copy function.
unsafe fn owned(object: CFTypeRef) -> Option<CFType> {
    if object.is_null() {
        return None;
    }
    // SAFETY: the caller hands over its ownership.
    Some(unsafe { CFType::wrap_under_create_rule(object) })
}

pub fn focused_process() -> Option<i32> {
    Element::system()?.element("AXFocusedApplication")?.process()
}

/// This sees past windows that clicks pass through.
pub fn process_at(at: Point) -> Option<i32> {
    let (system, mut found) = (Element::system()?, null());
    // SAFETY: the out-pointer is valid, and is left null or given an object that we own.
    let found = unsafe {
        AXUIElementCopyElementAtPosition(system.raw(), at.x as f32, at.y as f32, &mut found);
        owned(found)
    };
    Element(found?).process()
}

pub struct Element(CFType);

impl Element {
    fn system() -> Option<Self> {
        // SAFETY: Create gives ownership. A deadline set on this element holds for all.
        unsafe {
            let system = Self(owned(AXUIElementCreateSystemWide())?);
            AXUIElementSetMessagingTimeout(system.raw(), DEADLINE_SECONDS);
            Some(system)
        }
    }

    pub fn application(process: i32) -> Option<Self> {
        let _sets_the_deadline = Self::system()?;
        // SAFETY: any process id is accepted, and Create gives ownership.
        let application = unsafe { owned(AXUIElementCreateApplication(process)) };
        application.map(Self)
    }

    fn raw(&self) -> CFTypeRef {
        self.0.as_CFTypeRef()
    }

    fn value(&self, attribute: &'static str) -> Option<CFType> {
        let (attribute, mut value) = (CFString::from_static_string(attribute), null());
        // SAFETY: the out-pointer is valid, and is left null or given an object that we own.
        unsafe {
            AXUIElementCopyAttributeValue(self.raw(), attribute.as_concrete_TypeRef(), &mut value);
            owned(value)
        }
    }

    pub fn element(&self, attribute: &'static str) -> Option<Self> {
        self.value(attribute).map(Self)
    }

    pub fn flag(&self, attribute: &'static str) -> Option<bool> {
        self.value(attribute)?.downcast::<CFBoolean>().map(bool::from)
    }

    pub fn turn_on(&self, attribute: &'static str) -> bool {
        let (attribute, on) = (CFString::from_static_string(attribute), CFBoolean::true_value());
        // SAFETY: all three objects outlive the call.
        unsafe {
            AXUIElementSetAttributeValue(self.raw(), attribute.as_concrete_TypeRef(), on.as_CFTypeRef()) == SUCCESS
        }
    }

    pub fn perform(&self, action: &'static str) -> bool {
        let action = CFString::from_static_string(action);
        // SAFETY: both objects outlive the call.
        unsafe { AXUIElementPerformAction(self.raw(), action.as_concrete_TypeRef()) == SUCCESS }
    }

    fn process(&self) -> Option<i32> {
        let mut process = 0;
        // SAFETY: the element is live and the out-pointer valid.
        let status = unsafe { AXUIElementGetPid(self.raw(), &mut process) };
        (status == SUCCESS).then_some(process)
    }

    pub fn window_id(&self) -> Option<WindowId> {
        let (get_window, mut id) = (FUNCTIONS.get_window?, 0);
        // SAFETY: the element is live and the out-pointer valid.
        let status = unsafe { get_window(self.raw(), &mut id) };
        (status == SUCCESS && id != 0).then_some(id)
    }

    /// One of this application's windows. Its list leaves out other Spaces, where the main one may be.
    pub fn window(&self, id: WindowId) -> Option<Self> {
        let list = self.value("AXWindows").and_then(|list| list.downcast::<CFArray>());
        let listed = list.as_ref().map(|list| list.get_all_values()).unwrap_or_default();
        // SAFETY: `list` holds each object until the wrapper has retained it.
        let retain = |window: CFTypeRef| Self(unsafe { CFType::wrap_under_get_rule(window) });
        listed.into_iter().map(retain).chain(self.element("AXMainWindow")).find(|window| window.window_id() == Some(id))
    }
}
