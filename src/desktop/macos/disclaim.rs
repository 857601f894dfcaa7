//! Starting a program that answers for itself. Otherwise macOS lends it the disk, the screen, the
//! keyboard and Messages, as granted to us.

use std::ffi::{CString, c_char, c_int, c_short};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::ptr::{null, null_mut};

use super::private::FUNCTIONS;
use crate::desktop::{Fault, Result};

unsafe extern "C" {
    fn _NSGetEnviron() -> *mut *const *mut c_char;
}

pub fn check() -> Result<()> {
    let lent = || Fault::Failed("this macOS lends our permissions to agents, bridges and executors".into());
    FUNCTIONS.set_disclaim.map(drop).ok_or_else(lent)
}

/// Takes the place of the `exec` that ends a spawn, so pipes, folder and process group are already
/// set, and a program that cannot start is reported as it always is.
pub fn apply(command: &mut Command) {
    if check().is_err() {
        return;
    }
    let prepared = Exec::prepare(command).map_err(|error| error.raw_os_error().unwrap_or(libc::EINVAL));
    let exec = move || -> io::Result<()> {
        Err(io::Error::from_raw_os_error(match &prepared {
            Ok(exec) => exec.run(),
            Err(number) => *number,
        }))
    };
    // SAFETY: after the fork it allocates nothing, and does no more than the `execvp` that it replaces.
    unsafe { command.pre_exec(exec) };
}

struct Exec {
    /// The program first.
    words: Vec<CString>,
    /// Into `words`, and then null.
    pointers: Vec<*mut c_char>,
    attributes: libc::posix_spawnattr_t,
}

// SAFETY: it owns all that its pointers reach, and none of that is tied to a thread.
unsafe impl Send for Exec {}
// SAFETY: nothing is changed through a shared reference.
unsafe impl Sync for Exec {}

impl Exec {
    fn prepare(command: &Command) -> io::Result<Self> {
        let done = |number: c_int| if number == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(number)) };
        let set_disclaim = FUNCTIONS.set_disclaim.ok_or(io::ErrorKind::Unsupported)?;
        let mut words = vec![CString::new(command.get_program().as_bytes())?];
        for argument in command.get_args() {
            words.push(CString::new(argument.as_bytes())?);
        }
        let pointers = words.iter().map(|word| word.as_ptr().cast_mut()).chain([null_mut()]).collect();
        let mut attributes = null_mut();
        // SAFETY: the attributes are set only once they are initialised, and `drop` destroys them once.
        unsafe {
            done(libc::posix_spawnattr_init(&mut attributes))?;
            let mut exec = Self { words, pointers, attributes };
            done(libc::posix_spawnattr_setflags(&mut exec.attributes, libc::POSIX_SPAWN_SETEXEC as c_short))?;
            done(set_disclaim(&mut exec.attributes, 1))?;
            Ok(exec)
        }
    }

    /// Returns only if it fails, with the error's number.
    fn run(&self) -> c_int {
        let (program, arguments) = (self.words[0].as_ptr(), self.pointers.as_ptr());
        // SAFETY: both lists hold C strings and end in null, and the attributes are initialised.
        unsafe { libc::posix_spawnp(null_mut(), program, null(), &self.attributes, arguments, *_NSGetEnviron()) }
    }
}

impl Drop for Exec {
    fn drop(&mut self) {
        // SAFETY: they were initialised before `self` was made.
        unsafe { libc::posix_spawnattr_destroy(&mut self.attributes) };
    }
}
