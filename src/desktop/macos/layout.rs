//! Reading the keyboard layout.

use std::ffi::c_ulong;

use core_foundation::base::{CFType, CFTypeRef, TCFType};
use core_foundation::data::{CFData, CFDataRef};
use core_foundation::string::CFStringRef;
use objc2::MainThreadMarker;

use crate::desktop::mac_rules::keys::Layout;

/// The codes of the main block, where the letters are, end here.
const LAST_CODE: u16 = 50;
const KEY_DOWN: u16 = 0;
const COMMAND_HELD: u32 = 1;
const NO_DEAD_KEYS: u32 = 1;

#[link(name = "Carbon", kind = "framework")]
unsafe extern "C" {
    static kTISPropertyUnicodeKeyLayoutData: CFStringRef;
    fn TISCopyCurrentKeyboardLayoutInputSource() -> CFTypeRef;
    fn TISGetInputSourceProperty(source: CFTypeRef, property: CFStringRef) -> CFDataRef;
    fn LMGetKbdType() -> u8;
    fn UCKeyTranslate(
        layout: *const u8,
        code: u16,
        action: u16,
        modifiers: u32,
        keyboard: u32,
        options: u32,
        dead_keys: *mut u32,
        capacity: c_ulong,
        length: *mut c_ulong,
        units: *mut u16,
    ) -> i32;
}

/// Under an input method such as Pinyin, this is the layout beneath it.
pub fn current() -> Option<Layout> {
    // On any other thread these calls trap.
    let _main_thread = MainThreadMarker::new()?;
    // SAFETY: this is the main thread. Copy gives us the source, which holds the data until we retain it.
    let (table, keyboard) = unsafe {
        let source = TISCopyCurrentKeyboardLayoutInputSource();
        if source.is_null() {
            return None;
        }
        let source = CFType::wrap_under_create_rule(source);
        let table = TISGetInputSourceProperty(source.as_CFTypeRef(), kTISPropertyUnicodeKeyLayoutData);
        if table.is_null() {
            return None;
        }
        (CFData::wrap_under_get_rule(table), u32::from(LMGetKbdType()))
    };
    let typed = |code: u16| {
        let (mut dead_keys, mut length, mut units) = (0, 0, [0_u16; 4]);
        // SAFETY: the table is the system's own, and the capacity is that of `units`.
        let status = unsafe {
            UCKeyTranslate(
                table.bytes().as_ptr(),
                code,
                KEY_DOWN,
                COMMAND_HELD,
                keyboard,
                NO_DEAD_KEYS,
                &mut dead_keys,
                units.len() as c_ulong,
                &mut length,
                units.as_mut_ptr(),
            )
        };
        char::from_u32(units[0].into()).filter(|_| status == 0 && length == 1)
    };
    Some(Layout((0..=LAST_CODE).map(typed).collect()))
}
