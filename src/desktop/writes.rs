//! Hearing from the kernel that another program has written to a file. FSEvents, which `notify` uses on a Mac, says
//! nothing until that program closes the file.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use crate::system::runtime;

pub struct Writes {
    /// It is readable while it holds news.
    queue: AsyncFd<OwnedFd>,
    /// kqueue watches a descriptor. It also keeps the file's number from going to another file.
    _file: File,
}

impl Writes {
    /// Not for a file that this process locks, such as a database or its `-shm`: closing any descriptor of a file
    /// drops the process's locks on it.
    pub fn to(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let queue = kernel::watch(path, &file)?;
        let _inside = runtime::handle().enter();
        // SAFETY: an `OwnedFd` stays open, and the same, until it is dropped.
        let queue = unsafe { AsyncFd::register_with_interest(queue, Interest::READABLE) }?;
        Ok(Self { queue, _file: file })
    }

    /// Waits for a write that has not been taken.
    pub async fn next(&self) -> io::Result<()> {
        loop {
            self.queue.readable().await?.clear_ready();
            if self.take() {
                return Ok(());
            }
        }
    }

    /// Whether there has been a write since the last was taken.
    pub fn take(&self) -> bool {
        kernel::take(self.queue.get_ref())
    }
}

#[cfg(target_os = "linux")]
mod kernel {
    use rustix::fs::inotify::{self, CreateFlags, WatchFlags};

    use super::{File, OwnedFd, Path, io};

    pub fn watch(path: &Path, _file: &File) -> io::Result<OwnedFd> {
        let queue = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
        inotify::add_watch(&queue, path, WatchFlags::MODIFY)?;
        Ok(queue)
    }

    /// Equal events in a row are joined, so one read takes them all.
    pub fn take(queue: &OwnedFd) -> bool {
        rustix::io::read(queue, &mut [0_u8; 256]).is_ok()
    }
}

#[cfg(target_os = "macos")]
mod kernel {
    use std::os::fd::{AsRawFd, FromRawFd};
    use std::ptr::{null, null_mut};

    use super::{File, OwnedFd, Path, io};

    pub fn watch(_path: &Path, file: &File) -> io::Result<OwnedFd> {
        // SAFETY: it takes no argument. No child inherits a kqueue.
        let queue = checked(unsafe { libc::kqueue() })?;
        // SAFETY: the descriptor is new, and nothing else has it.
        let queue = unsafe { OwnedFd::from_raw_fd(queue) };
        let change = libc::kevent {
            ident: file.as_raw_fd() as libc::uintptr_t,
            filter: libc::EVFILT_VNODE,
            flags: libc::EV_ADD | libc::EV_CLEAR,
            fflags: libc::NOTE_WRITE | libc::NOTE_EXTEND,
            data: 0,
            udata: null_mut(),
        };
        // SAFETY: it reads one change, and is given no room for events.
        checked(unsafe { libc::kevent(queue.as_raw_fd(), &change, 1, null_mut(), 0, null()) })?;
        Ok(queue)
    }

    pub fn take(queue: &OwnedFd) -> bool {
        let (mut event, at_once) = (std::mem::MaybeUninit::uninit(), libc::timespec { tv_sec: 0, tv_nsec: 0 });
        // SAFETY: it writes at most one event, for which there is room.
        unsafe { libc::kevent(queue.as_raw_fd(), null(), 0, event.as_mut_ptr(), 1, &at_once) > 0 }
    }

    fn checked(answer: libc::c_int) -> io::Result<libc::c_int> {
        if answer < 0 { Err(io::Error::last_os_error()) } else { Ok(answer) }
    }
}
