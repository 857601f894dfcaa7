//! How commands reach the daemon: one JSON line each way, over a socket open only to its user.

pub mod mcp;

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use jiff::ZonedDateTime;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::config::Config;
use crate::daemon::Event;
use crate::daemon::desk::Desk;
use crate::daemon::inquiry::{Findings, Inquiry};
use crate::daemon::owner::Command;
use crate::store::{AlreadyRunning, Store};

const MAX_REQUEST: u64 = 256 << 10;
const MOST_CLIENTS: usize = 16;
const DEADLINE: Duration = Duration::from_secs(300);

fn socket_path(data_dir: &Path) -> PathBuf {
    data_dir.join("control.sock")
}

/// Removes the socket when the daemon ends.
pub struct Listening(PathBuf);

impl Drop for Listening {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.0);
    }
}

/// The caller holds the data folder's lock, so a socket already there is a dead daemon's.
pub fn listen(data_dir: &Path, events: SyncSender<Event>) -> Result<Listening> {
    let path = socket_path(data_dir);
    let unready = data_dir.join("control.new");
    let bind = || {
        let _ = std::fs::remove_file(&unready);
        let listener = UnixListener::bind(&unready)?;
        std::fs::set_permissions(&unready, std::fs::Permissions::from_mode(0o600))?;
        std::fs::rename(&unready, &path).map(|()| listener)
    };
    let listener = bind()
        .with_context(|| format!("cannot create {} (a socket's path may have about 100 bytes)", path.display()))?;
    std::thread::spawn(move || {
        let events = Arc::new(events);
        for stream in listener.incoming().flatten().filter(|_| Arc::strong_count(&events) <= MOST_CLIENTS) {
            let events = events.clone();
            std::thread::spawn(move || {
                let reply = serve(&stream, &events).map_err(|error| format!("{error:#}"));
                writeln!(&stream, "{}", serde_json::json!(reply))
            });
        }
    });
    Ok(Listening(path))
}

fn serve(stream: &UnixStream, events: &SyncSender<Event>) -> Result<Value> {
    stream.set_read_timeout(Some(Duration::from_secs(5)))?;
    stream.set_write_timeout(Some(Duration::from_secs(5)))?;
    let mut line = String::new();
    BufReader::new(stream.take(MAX_REQUEST)).read_line(&mut line)?;
    ensure!(line.ends_with('\n'), "a request is one line of at most {MAX_REQUEST} bytes");
    let (reply, answer) = sync_channel(1);
    let event = match serde_json::from_str(&line) {
        Ok(inquiry) => Event::Inquiry(inquiry, reply),
        Err(_) => Event::Command(serde_json::from_str(&line).context("the request is not a known command")?, reply),
    };
    events.send(event).ok().context("the daemon is stopping")?;
    answer
        .recv_timeout(DEADLINE)
        .context("the daemon did not answer in time; `status` shows whether the command took effect")?
        .map_err(|error| anyhow!(error))
}

pub fn is_running(config: &Config) -> bool {
    UnixStream::connect(socket_path(&config.data_dir)).is_ok()
}

/// The running daemon's answer, or `None` if none is running.
pub fn ask_daemon<T: DeserializeOwned>(data_dir: &Path, request: &impl serde::Serialize) -> Result<Option<T>> {
    let line = format!("{}\n", serde_json::json!(request));
    ensure!(line.len() as u64 <= MAX_REQUEST, "the request is over the limit of {MAX_REQUEST} bytes");
    let Ok(mut stream) = UnixStream::connect(socket_path(data_dir)) else { return Ok(None) };
    stream.set_read_timeout(Some(DEADLINE * 2))?;
    let broke_off = "the daemon broke off; `status` shows whether the command took effect";
    stream.write_all(line.as_bytes()).ok().context(broke_off)?;
    let reply: Result<T, String> = serde_json::from_reader(BufReader::new(stream)).context(broke_off)?;
    reply.map(Some).map_err(|error| anyhow!(error))
}

/// Has the running daemon carry out a command, or does so on the store if none is running.
pub fn request<T: DeserializeOwned>(config: &Config, command: &Command) -> Result<T> {
    // A daemon that is starting holds the lock a moment before it listens.
    let mut tries = 0;
    loop {
        if let Some(reply) = ask_daemon(&config.data_dir, command)? {
            return Ok(reply);
        }
        match Store::open(&config.data_dir) {
            Err(error) if error.is::<AlreadyRunning>() && tries < 50 => std::thread::sleep(Duration::from_millis(100)),
            opened => {
                let desk = Desk { store: &opened?, config, local: ZonedDateTime::now() };
                desk.adopt_config()?;
                return Ok(serde_json::from_value(desk.obey(command)?)?);
            }
        }
        tries += 1;
    }
}

/// Gives the findings, and whether they are the daemon's and not just this process's.
pub fn inquire(config: &Config, inquiry: Inquiry) -> Result<(Findings, bool)> {
    let asked = ask_daemon(&config.data_dir, &inquiry)?;
    let by_daemon = asked.is_some();
    Ok((serde_json::from_value(asked.map_or_else(|| inquiry.answer_here(config), Ok)?)?, by_daemon))
}
