//! Has another program convert a file. It works on a copy in a folder of its own, with none of our permissions.

use std::fs::{File, Permissions};
use std::io::{Read, Seek};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempDir;

use crate::domain::media::{MAX_BYTES, Unopened};
use crate::system::process::{Failure, Program};
use crate::system::runtime;

const DEADLINE: Duration = Duration::from_secs(60);

/// Dropping it removes the copy and all that was made from it.
pub struct Workshop(TempDir);

impl Workshop {
    /// A new folder inside `scratch`, which holds a copy of `file` under `name`.
    pub fn with_copy(mut file: &File, name: &str, scratch: &Path) -> Result<Self, Unopened> {
        let mut build = || {
            let folder = tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempdir_in(scratch)?;
            file.rewind()?;
            std::io::copy(&mut file.take(MAX_BYTES), &mut File::create(folder.path().join(name))?)?;
            std::io::Result::Ok(Self(folder))
        };
        build().map_err(|_| Unopened::NotStored)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Tries the commands in turn, and gives the place of the first that succeeds. Each is stopped, with the cause
    /// that `overrun` gives, as soon as it gives one.
    pub fn run(&self, commands: &[Vec<&str>], overrun: impl Fn() -> Option<Unopened>) -> Result<usize, Unopened> {
        let mut cause = Unopened::NoConverter;
        for (place, command) in commands.iter().enumerate() {
            let words: Vec<String> = command.iter().map(|word| (*word).to_owned()).collect();
            let watch = async {
                loop {
                    tokio::time::sleep(Duration::from_millis(50)).await;
                    if let Some(cause) = overrun() {
                        break cause;
                    }
                }
            };
            let ended = runtime::wait(async {
                tokio::select! {
                    ended = Program::configured(&words, self.0.path()).run(b"", DEADLINE) => Ok(ended),
                    cause = watch => Err(cause),
                }
            })?;
            match ended {
                Ok(output) if output.status.success() => return overrun().map_or(Ok(place), Err),
                Err(Failure::NotStarted { .. }) => {}
                _ => cause = Unopened::Damaged,
            }
        }
        Err(cause)
    }
}
