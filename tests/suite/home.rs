//! The real binary, run in a folder of its own.

use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

/// With no daily digest, which would add a push to a test that runs across 08:00.
pub const BASE: &str = r#"
mode = "auto"
data_dir = "data"
identity = { owner = "老周", agent = "小凝" }
limits = { settle = "0s", min_gap = "0s" }
digest.at = "none"
"#;

/// Replies with the file `reply.txt` if there is one, and else numbers its replies.
const AGENT: &str = r#"
import json, pathlib, sys
log = pathlib.Path("requests.jsonl")
with log.open("a") as file:
    file.write(json.dumps(json.load(sys.stdin)) + "\n")
fixed = pathlib.Path("reply.txt")
text = fixed.read_text() if fixed.exists() else f"reply {len(log.read_text().splitlines())}"
print(json.dumps({"action": "reply", "text": text}))
"#;

pub const COMMAND_AGENT: &str = "agents.default = { kind = \"command\", command = [\"python3\", \"agent.py\"] }\n";

/// A real file from the folder of samples beside the project.
pub fn shared(path: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(path);
    assert!(path.exists(), "{} is missing", path.display());
    path
}

pub fn write_program(path: &Path, text: &str) {
    // Written by another process: a descriptor that a sibling test's fork inherits would make it "busy".
    let mut writer = Command::new("sh")
        .args(["-c", "cat > \"$0\" && chmod +x \"$0\""])
        .arg(path)
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    std::io::Write::write_all(&mut writer.stdin.take().unwrap(), text.as_bytes()).unwrap();
    assert!(writer.wait().unwrap().success());
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap_or_else(|error| panic!("{error} in {line}"))).collect()
}

pub fn any_file_holds(folder: &Path, text: &str) -> bool {
    let files = std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    files.flat_map(std::fs::read).any(|bytes| bytes.windows(text.len()).any(|window| window == text.as_bytes()))
}

pub fn lines_of(path: &Path) -> Vec<Value> {
    let text = String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned();
    // Its writer may be in the middle of a line.
    json_lines(text.rsplit_once('\n').map_or("", |(whole, _)| whole))
}

pub fn until(what: &str, mut done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !done() {
        assert!(start.elapsed() < Duration::from_secs(90), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(30));
    }
}

/// A process that ends with the test.
pub struct Running(pub Child);

impl Running {
    /// Sends SIGTERM, and gives the exit status.
    pub fn terminate(&mut self) -> Option<i32> {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.0), rustix::process::Signal::TERM)
            .unwrap();
        self.0.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The folder, and the variables that its commands get.
pub struct Home(TempDir, Vec<(&'static str, OsString)>);

impl Home {
    pub fn new(config: &str) -> Self {
        let home = Self(tempfile::tempdir().unwrap(), Vec::new());
        home.write("config.toml", config);
        home.write("agent.py", AGENT);
        home
    }

    pub fn with_variable(mut self, name: &'static str, value: impl Into<OsString>) -> Self {
        self.1.push((name, value.into()));
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    /// As a file with a key must be.
    pub fn write_private(&self, name: &str, content: impl AsRef<[u8]>) {
        self.write(name, content);
        std::fs::set_permissions(self.path(name), std::fs::Permissions::from_mode(0o600)).unwrap();
    }

    /// Whether any file in the data folder holds `text`.
    pub fn disk_holds(&self, text: &str) -> bool {
        any_file_holds(&self.path("data"), text)
    }

    pub fn database(&self) -> rusqlite::Connection {
        let database = rusqlite::Connection::open(self.path("data/understudy.db")).unwrap();
        database.busy_timeout(Duration::from_secs(30)).unwrap();
        database
    }

    pub fn configure(&self, from: &str, to: &str) {
        let config = self.read("config.toml");
        assert!(config.contains(from), "the config has no {from}");
        self.write("config.toml", config.replacen(from, to, 1));
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let binary =
            std::env::var_os("UNDERSTUDY_TEST_BINARY").unwrap_or_else(|| env!("CARGO_BIN_EXE_understudy").into());
        let mut command = Command::new(binary);
        command.arg("--config").arg(self.path("config.toml")).args(arguments).stdin(Stdio::null());
        // No alert of a test may reach the real desktop, and no bridge the real WhatsApp.
        command.env("UNDERSTUDY_NOTIFIER", "").env("UNDERSTUDY_WHATSAPP_SERVER", "").envs(self.1.clone());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap()
    }

    pub fn printed(&self, arguments: &[&str]) -> String {
        String::from_utf8(self.run(arguments).stdout).unwrap()
    }

    /// The exit status, and the lines printed with `--json`.
    pub fn json(&self, arguments: &[&str]) -> (i32, Vec<Value>) {
        let output = self.run(&[&["--json"], arguments].concat());
        eprint!("{}", String::from_utf8_lossy(&output.stderr));
        (output.status.code().unwrap(), json_lines(&String::from_utf8(output.stdout).unwrap()))
    }

    /// What a command that must fail says.
    pub fn complaint(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    pub fn once(&self) -> i32 {
        self.json(&["run", "--once"]).0
    }

    pub fn daemon(&self) -> Running {
        let daemon =
            Running(self.command(&["run"]).stderr(std::fs::File::create(self.path("log")).unwrap()).spawn().unwrap());
        until("the daemon", || std::os::unix::net::UnixStream::connect(self.path("data/control.sock")).is_ok());
        daemon
    }

    pub fn status(&self) -> Value {
        self.json(&["status"]).1.remove(0)
    }

    /// The status of the first channel.
    pub fn channel(&self) -> Value {
        self.status()["channels"][0].clone()
    }

    /// Of the alerts that `status` shows.
    pub fn notices(&self) -> Vec<String> {
        let status = self.status();
        status["alerts"].as_array().unwrap().iter().map(|alert| alert["notice"].as_str().unwrap().to_owned()).collect()
    }

    pub fn requests(&self) -> Vec<Value> {
        lines_of(&self.path("requests.jsonl"))
    }

    /// The details of each ledger row of this step.
    pub fn steps(&self, step: &str) -> Vec<Value> {
        self.json(&["ledger", "--limit", "100000"])
            .1
            .into_iter()
            .filter(|row| row["step"] == step)
            .map(|mut row| row["detail"].take())
            .collect()
    }
}
