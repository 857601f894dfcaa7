//! Functions that Apple does not document. They are looked up by name, so that the program still
//! loads on a system that has dropped one.

use std::ffi::{CStr, c_int, c_void};
use std::sync::LazyLock;

use core_foundation::base::CFTypeRef;

use crate::desktop::WindowId;

type GetWindow = unsafe extern "C" fn(element: CFTypeRef, id: *mut WindowId) -> i32;
type MainConnection = extern "C" fn() -> c_int;
type IsOrderedIn = unsafe extern "C" fn(connection: c_int, id: WindowId, answer: *mut u8) -> i32;
type SetDisclaim = unsafe extern "C" fn(attributes: *mut libc::posix_spawnattr_t, disclaim: c_int) -> c_int;

pub struct Functions {
    pub get_window: Option<GetWindow>,
    pub main_connection: Option<MainConnection>,
    pub is_ordered_in: Option<IsOrderedIn>,
    pub set_disclaim: Option<SetDisclaim>,
}

pub static FUNCTIONS: LazyLock<Functions> = LazyLock::new(|| {
    // SAFETY: each field's type is the signature of the function named.
    unsafe {
        Functions {
            get_window: find(c"_AXUIElementGetWindow"),
            main_connection: find(c"SLSMainConnectionID"),
            is_ordered_in: find(c"SLSWindowIsOrderedIn"),
            set_disclaim: find(c"responsibility_spawnattrs_setdisclaim"),
        }
    }
});

/// `F` must be a pointer to a function with the signature of `name`.
unsafe fn find<F>(name: &CStr) -> Option<F> {
    // SAFETY: the name is a C string, and the caller vouches for the type of what it names.
    unsafe {
        let address = libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr());
        if address.is_null() { None } else { Some(std::mem::transmute_copy::<*mut c_void, F>(&address)) }
    }
}
