//! Running another program: no shell, a deadline, and bounded output.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::OnceLock;
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

pub const MAX_OUTPUT: usize = 1 << 20;

pub struct Output {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The only failure after which the program has certainly done nothing.
    #[error("cannot start `{program}`: {cause}")]
    NotStarted { program: String, cause: io::Error },
    #[error("it did not finish within {0:?}")]
    TimedOut(Duration),
    #[error("it printed more than {MAX_OUTPUT} bytes")]
    TooMuchOutput,
    #[error("its exit status was lost: {0}")]
    Lost(io::Error),
}

static DISCLAIM: OnceLock<fn(&mut Command)> = OnceLock::new();

/// Sets how `command` sheds our permissions, on a system that would lend them to a child.
pub fn disclaim_with(disclaim: fn(&mut Command)) {
    DISCLAIM.get_or_init(|| disclaim);
}

/// `words` as a command that runs in `folder`, where a relative path to the program starts too.
///
/// It is for programs that the owner configures, which get none of our permissions. Disclaiming
/// fixes the arguments and the environment, so add none. System tools that need our permissions
/// take a plain `Command`.
pub fn command(words: &[String], folder: &Path) -> Command {
    let program = words.first().map_or("", String::as_str);
    let mut command = if program.contains('/') {
        Command::new(super::paths::resolve(program.as_ref(), folder))
    } else {
        Command::new(program)
    };
    let expand = |word: &String| {
        if word.starts_with("~/") { super::paths::resolve(word.as_ref(), folder).into_os_string() } else { word.into() }
    };
    command.args(words.iter().skip(1).map(expand)).current_dir(folder);
    if let Some(disclaim) = DISCLAIM.get() {
        disclaim(&mut command);
    }
    command
}

/// What keeps `program` from starting in `folder` with this PATH: itself, or the interpreter that it names.
pub fn missing_for(program: &str, folder: &Path, path: &OsStr) -> Option<String> {
    let find = |name: &str| {
        let name = if name.contains('/') { super::paths::resolve(name.as_ref(), folder) } else { name.into() };
        which::which_in(name, Some(path), folder).ok()
    };
    let Some(found) = find(program) else { return Some(program.to_owned()) };
    let mut head = Vec::new();
    std::fs::File::open(found).ok()?.take(256).read_to_end(&mut head).ok()?;
    let head = String::from_utf8_lossy(&head);
    let mut words = head.strip_prefix("#!")?.lines().next()?.split_whitespace();
    let interpreter = words.find(|word| !word.ends_with("/env") && !word.starts_with('-') && !word.contains('='))?;
    find(interpreter).is_none().then(|| interpreter.to_owned())
}

/// A child in a process group of its own, with all three streams piped.
pub struct Group(pub Child);

impl Group {
    pub fn spawn(command: &mut Command) -> Result<Self, Failure> {
        let child =
            command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        child.map(Self).map_err(|cause| Failure::NotStarted {
            program: command.get_program().to_string_lossy().into_owned(),
            cause,
        })
    }
}

impl Drop for Group {
    /// Kills a child that is still running, with its own children.
    fn drop(&mut self) {
        if !matches!(self.0.try_wait(), Ok(Some(_))) {
            // These fail only if it has just ended by itself.
            let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
            let _ = self.0.wait();
        }
    }
}

/// A shell in a child's group that kills the group when its pipe from us closes, however we die.
struct Tether(Child);

impl Drop for Tether {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub fn run(command: &mut Command, input: &[u8], deadline: Duration) -> Result<Output, Failure> {
    finish(Group::spawn(command)?, input, deadline)
}

/// Like `run`, for a program that must not go on once this process is gone.
pub fn run_tethered(command: &mut Command, input: &[u8], deadline: Duration) -> Result<Output, Failure> {
    let child = Group::spawn(command)?;
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", "read line; kill -9 0"]).process_group(child.0.id().cast_signed()).stdin(Stdio::piped());
    // This fails if the child has already ended.
    let _tether = shell.stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Tether);
    finish(child, input, deadline)
}

fn finish(mut child: Group, input: &[u8], deadline: Duration) -> Result<Output, Failure> {
    let start = Instant::now();
    if let Some(mut stdin) = child.0.stdin.take() {
        let input = input.to_vec();
        // A program may well exit without reading its input.
        std::thread::spawn(move || stdin.write_all(&input));
    }
    let (stdout, stderr) = (collect(child.0.stdout.take(), false), collect(child.0.stderr.take(), true));
    let (mut printed, mut pause) = (Vec::new(), Duration::from_micros(500));
    let status = loop {
        let exited = child.0.try_wait().map_err(Failure::Lost)?;
        printed.extend(stdout.try_iter().flatten());
        match exited {
            _ if printed.len() > MAX_OUTPUT => return Err(Failure::TooMuchOutput),
            Some(status) => break status,
            None if start.elapsed() >= deadline => return Err(Failure::TimedOut(deadline)),
            None => std::thread::sleep(pause),
        }
        pause = (pause * 2).min(Duration::from_millis(10));
    };
    // A server that it left running can hold the pipes open, so their end is not waited for long.
    let rest = |stream: &Receiver<Vec<u8>>| {
        std::iter::from_fn(|| stream.recv_timeout(Duration::from_millis(500)).ok())
            .take_while(|_| start.elapsed() < deadline * 2)
            .flatten()
            .collect::<Vec<u8>>()
    };
    printed.extend(rest(&stdout));
    if printed.len() > MAX_OUTPUT {
        return Err(Failure::TooMuchOutput);
    }
    Ok(Output { status, stdout: printed, stderr: rest(&stderr) })
}

/// Reads a stream on a thread, up to just over the limit. With `drain`, the excess is discarded.
fn collect(stream: Option<impl Read + Send + 'static>, drain: bool) -> Receiver<Vec<u8>> {
    let (sender, receiver) = sync_channel(1024);
    if let Some(mut stream) = stream {
        std::thread::spawn(move || {
            let (mut buffer, mut total) = ([0; 16384], 0);
            while let Ok(length @ 1..) = stream.read(&mut buffer) {
                let chunk = buffer[..length].to_vec();
                if drain {
                    let _ = sender.try_send(chunk);
                } else if total > MAX_OUTPUT || sender.send(chunk).is_err() {
                    break;
                }
                total += length;
            }
        });
    }
    receiver
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn configured_programs_are_disclaimed_and_system_tools_are_not() {
        disclaim_with(|command| {
            command.env("UNDERSTUDY_DISCLAIMED", "yes");
        });
        let words = ["/bin/sh", "-c", "printf %s \"$UNDERSTUDY_DISCLAIMED\""].map(String::from);
        let printed = |command: &mut Command| run(command, b"", Duration::from_secs(30)).unwrap().stdout;
        assert_eq!(printed(&mut command(&words, Path::new("/"))), b"yes");
        assert_eq!(printed(Command::new(&words[0]).args(&words[1..])), b"");
    }
}
