//! Handing back the memory that captures, recognition and word lists have freed. The allocator would keep it, and
//! glibc in a pool for each thread.

#[cfg(target_env = "gnu")]
mod glibc {
    use std::ffi::c_int;

    pub const M_ARENA_MAX: c_int = -8;

    // SAFETY: both take plain integers, accept any value, and do their own locking.
    unsafe extern "C" {
        pub safe fn mallopt(setting: c_int, value: c_int) -> c_int;
        pub safe fn malloc_trim(spare: usize) -> c_int;
    }
}

#[cfg(target_os = "macos")]
unsafe extern "C" {
    fn malloc_zone_pressure_relief(zone: *mut libc::malloc_zone_t, goal: usize) -> usize;
}

/// Call it before the threads that will allocate much have started.
pub fn use_one_pool() {
    #[cfg(target_env = "gnu")]
    glibc::mallopt(glibc::M_ARENA_MAX, 1);
}

pub fn release() {
    #[cfg(target_os = "macos")]
    // SAFETY: no zone means every zone, and a goal of 0 means all that is free.
    unsafe {
        malloc_zone_pressure_relief(std::ptr::null_mut(), 0);
    }
    #[cfg(target_env = "gnu")]
    glibc::malloc_trim(0);
}
