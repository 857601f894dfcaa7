//! Handing back the memory that captures and recognition have freed. glibc would keep it, a pool
//! for each thread; other allocators need no help.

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

/// Call it before the threads that will allocate much have started.
pub fn use_one_pool() {
    #[cfg(target_env = "gnu")]
    glibc::mallopt(glibc::M_ARENA_MAX, 1);
}

#[cfg(target_os = "linux")]
pub fn release() {
    #[cfg(target_env = "gnu")]
    glibc::malloc_trim(0);
}
