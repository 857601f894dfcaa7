//! Running another program: no shell, a deadline, bounded output, and an end soon after ours.

use std::ffi::OsStr;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::OnceLock;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::{paths, runtime};

pub const MAX_OUTPUT: usize = 1 << 20;
/// How long the pipes get to close after an exit. A server that was left running can hold them open.
const PIPE_GRACE: Duration = Duration::from_millis(500);
/// From SIGTERM until SIGKILL.
const STOP_GRACE: Duration = Duration::from_secs(2);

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

/// Sets how a configured program sheds our permissions, on a system that would lend them to a child.
#[cfg(any(target_os = "macos", test))]
pub fn disclaim_with(disclaim: fn(&mut Command)) {
    DISCLAIM.get_or_init(|| disclaim);
}

/// Runs a system tool from a thread that may block.
pub fn run_tool(
    tool: impl AsRef<OsStr>,
    arguments: impl IntoIterator<Item: AsRef<OsStr>>,
    deadline: Duration,
) -> Result<Output, Failure> {
    runtime::wait(Program::tool(tool, arguments).start()?.finish(b"", deadline))
}

pub struct Program {
    command: Command,
}

impl Program {
    /// One that the owner configures. It gets none of our permissions. It runs in `folder`, where a
    /// relative path to it starts too.
    pub fn configured(words: &[String], folder: &Path) -> Self {
        let program = words.first().map_or("", String::as_str);
        let mut command = if program.contains('/') {
            Command::new(paths::resolve(program.as_ref(), folder))
        } else {
            Command::new(program)
        };
        let expand = |word: &String| {
            if word.starts_with("~/") { paths::resolve(word.as_ref(), folder).into_os_string() } else { word.into() }
        };
        command.args(words.iter().skip(1).map(expand)).current_dir(folder);
        // Disclaiming fixes the arguments and the environment, so it comes last.
        if let Some(disclaim) = DISCLAIM.get() {
            disclaim(&mut command);
        }
        Self { command }
    }

    /// A system tool, which has our permissions.
    pub fn tool(tool: impl AsRef<OsStr>, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        let mut command = Command::new(tool);
        command.args(arguments);
        Self { command }
    }

    /// Dropping the future stops the program, with its own children.
    pub async fn run(self, input: &[u8], deadline: Duration) -> Result<Output, Failure> {
        runtime::blocking(|| self.start()).await?.finish(input, deadline).await
    }

    /// As `run`, but what it wrote to standard error goes in `complained`, and so outlasts a failure.
    pub async fn run_noting(
        self,
        input: &[u8],
        deadline: Duration,
        complained: &mut Vec<u8>,
    ) -> Result<Output, Failure> {
        runtime::blocking(|| self.start()).await?.finish_noting(input, deadline, complained).await
    }

    /// Blocks until the system has loaded the program.
    pub fn start(self) -> Result<Running, Failure> {
        let _runtime = runtime::handle().enter();
        let program = self.command.get_program().to_string_lossy().into_owned();
        let mut command = tokio::process::Command::from(self.command);
        command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let leader = command.spawn().map_err(|cause| Failure::NotStarted { program, cause })?;
        let tether = leader.id().and_then(tether);
        let mut group = Group { leader, tether, is_stopping: false };
        match (group.leader.stdin.take(), group.leader.stdout.take(), group.leader.stderr.take()) {
            (Some(stdin), Some(stdout), Some(stderr)) => Ok(Running { group, stdin, stdout, stderr }),
            _ => Err(Failure::Lost(io::ErrorKind::BrokenPipe.into())),
        }
    }
}

/// A shell in the group that stops it when its pipe from us closes, as it does however we end. It
/// is no parent of the program, which so keeps its permissions and starts at once. `None` if the
/// group has already ended.
fn tether(group: u32) -> Option<Child> {
    let script =
        format!("trap '' TERM HUP; read line; kill -TERM 0; /bin/sleep {}; kill -KILL 0", STOP_GRACE.as_secs());
    let mut shell = tokio::process::Command::new("/bin/sh");
    shell.args(["-c", &script]).process_group(group.cast_signed());
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
}

/// A program's own process group. Dropping it stops the group, unless the program has ended by
/// itself: what it then leaves running, it left on purpose.
pub struct Group {
    leader: Child,
    tether: Option<Child>,
    is_stopping: bool,
}

impl Group {
    /// SIGTERM now, and SIGKILL after the grace, whether or not we are still there.
    fn stop(&mut self) {
        self.is_stopping = true;
        if let Some(mut tether) = self.tether.take()
            && matches!(tether.try_wait(), Ok(None))
        {
            drop(tether.stdin.take());
        } else {
            self.kill();
        }
    }

    fn kill(&self) {
        // A leader that has been reaped has no id, so no stranger who has taken the number is hit.
        if let Some(group) = self.leader.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
            // It fails only for what has just ended. The runtime reaps the dead.
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if !self.is_stopping && !matches!(self.leader.try_wait(), Ok(Some(_))) {
            self.stop();
        }
        // Before its pipe closes, which would set it off.
        if let Some(tether) = &mut self.tether {
            let _ = tether.start_kill();
        }
    }
}

pub struct Running {
    pub group: Group,
    pub stdin: ChildStdin,
    pub stdout: ChildStdout,
    pub stderr: ChildStderr,
}

impl Running {
    pub async fn finish(self, input: &[u8], deadline: Duration) -> Result<Output, Failure> {
        let mut stderr = Vec::new();
        let output = self.finish_noting(input, deadline, &mut stderr).await?;
        Ok(Output { stderr, ..output })
    }

    async fn finish_noting(
        self,
        input: &[u8],
        deadline: Duration,
        complained: &mut Vec<u8>,
    ) -> Result<Output, Failure> {
        let Self { mut group, mut stdin, mut stdout, mut stderr } = self;
        let (end, limit) = (Instant::now() + deadline, MAX_OUTPUT as u64);
        let mut printed = Vec::new();
        let feed = async move {
            // A program may well exit without reading its input.
            let _ = stdin.write_all(input).await;
            Ok(())
        };
        // A pipe that breaks has ended.
        let read_stdout = async {
            let _ = (&mut stdout).take(limit + 1).read_to_end(&mut printed).await;
            if printed.len() > MAX_OUTPUT { Err(Failure::TooMuchOutput) } else { Ok(()) }
        };
        let read_stderr = async {
            // The cause of a failure comes last, so it is the end that is kept.
            while (&mut stderr).take(limit).read_to_end(complained).await.is_ok_and(|length| length > 0) {
                complained.drain(..complained.len().saturating_sub(MAX_OUTPUT));
            }
            Ok(())
        };
        let exit = async |leader: &mut Child| {
            timeout_at(end, leader.wait()).await.map_err(|_| Failure::TimedOut(deadline))?.map_err(Failure::Lost)
        };
        let grace_over = async {
            exit(&mut group.leader).await?;
            sleep(PIPE_GRACE).await;
            Ok(())
        };
        let pipes_held = tokio::select! {
            biased;
            closed = async { tokio::try_join!(feed, read_stdout, read_stderr) } => closed.map(|_| false),
            over = grace_over => over.map(|()| true),
        };
        if !matches!(pipes_held, Ok(false)) {
            // A write to a closed pipe would kill the server, or a program that is tidying up.
            runtime::handle().spawn(discard(stdout.take(limit)));
            runtime::handle().spawn(discard(stderr));
        }
        let ended = match pipes_held {
            Ok(_) => exit(&mut group.leader).await,
            Err(failure) => Err(failure),
        };
        if ended.is_err() {
            // It is waited for, so that a second try never runs beside the first.
            group.stop();
            if timeout(STOP_GRACE, group.leader.wait()).await.is_err() {
                group.kill();
            }
        }
        Ok(Output { status: ended?, stdout: printed, stderr: Vec::new() })
    }
}

/// Reads a stream to its end, so that its writer never waits.
pub async fn discard(mut stream: impl AsyncRead + Unpin) {
    let _ = tokio::io::copy(&mut stream, &mut tokio::io::sink()).await;
}

/// What keeps `program` from starting in `folder` with this PATH: itself, or the interpreter that it names.
pub fn missing_for(program: &str, folder: &Path, path: &OsStr) -> Option<String> {
    let find = |name: &str| {
        let name = if name.contains('/') { paths::resolve(name.as_ref(), folder) } else { name.into() };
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

#[cfg(test)]
mod tests {
    use super::*;

    const DEADLINE: Duration = Duration::from_secs(30);

    fn configured(script: &str, folder: &Path) -> Program {
        Program::configured(&["/bin/sh", "-c", script].map(String::from), folder)
    }

    #[test]
    fn configured_programs_are_disclaimed_and_system_tools_are_not() {
        disclaim_with(|command| {
            command.env("UNDERSTUDY_DISCLAIMED", "yes");
        });
        let script = "printf %s \"$UNDERSTUDY_DISCLAIMED\"";
        assert_eq!(runtime::wait(configured(script, Path::new("/")).run(b"", DEADLINE)).unwrap().stdout, b"yes");
        assert_eq!(run_tool("/bin/sh", ["-c", script], DEADLINE).unwrap().stdout, b"");
    }

    #[test]
    fn full_pipes_stall_nothing() {
        let input = vec![b'x'; MAX_OUTPUT];
        let program = configured("head -c 3000000 /dev/zero >&2; cat", Path::new("/"));
        let output = runtime::wait(program.run(&input, DEADLINE)).unwrap();
        assert!(output.stdout == input && output.stderr.len() == MAX_OUTPUT);
    }

    #[test]
    fn a_server_left_running_is_not_waited_for_and_may_go_on_printing() {
        let folder = tempfile::tempdir().unwrap();
        let server = "for try in $(seq 600); do [ -e go ] && break; sleep 0.05; done; echo a; echo b >&2; touch alive";
        let program = configured(&format!("({server}) & echo started"), folder.path());
        assert_eq!(runtime::wait(program.run(b"", DEADLINE)).unwrap().stdout, b"started\n");
        std::fs::write(folder.path().join("go"), "").unwrap();
        let end = Instant::now() + DEADLINE;
        while !folder.path().join("alive").exists() {
            assert!(Instant::now() < end, "the server was killed");
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}
