//! How commands reach the daemon: one JSON line each way, over a socket open only to its user.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use jiff::ZonedDateTime;
use serde_json::Value;

use crate::config::Config;
use crate::daemon::Event;
use crate::daemon::desk::Desk;
use crate::daemon::owner::Command;
use crate::store::{AlreadyRunning, Store};

const MAX_REQUEST: u64 = 256 << 10;
const MOST_CLIENTS: usize = 16;
const DEADLINE: Duration = Duration::from_secs(120);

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
    events
        .send(Event::Command(serde_json::from_str(&line).context("the request is not a known command")?, reply))
        .ok()
        .context("the daemon is stopping")?;
    answer
        .recv_timeout(DEADLINE)
        .context("the daemon did not answer in time; `status` shows whether the command took effect")?
        .map_err(|error| anyhow!(error))
}

pub fn is_running(config: &Config) -> bool {
    UnixStream::connect(socket_path(&config.data_dir)).is_ok()
}

/// Has the running daemon carry out a command, or does so on the store if none is running.
pub fn request(config: &Config, command: &Command) -> Result<Value> {
    let line = format!("{}\n", serde_json::json!(command));
    ensure!(line.len() as u64 <= MAX_REQUEST, "the request is over the limit of {MAX_REQUEST} bytes");
    // A daemon that is starting holds the lock a moment before it listens.
    let mut tries = 0;
    loop {
        if let Ok(mut stream) = UnixStream::connect(socket_path(&config.data_dir)) {
            stream.set_read_timeout(Some(DEADLINE * 2))?;
            stream.write_all(line.as_bytes())?;
            let reply: Result<Value, String> = serde_json::from_reader(BufReader::new(stream))
                .context("the daemon broke off; `status` shows whether the command took effect")?;
            return reply.map_err(|error| anyhow!(error));
        }
        match Store::open(&config.data_dir) {
            Err(error) if error.is::<AlreadyRunning>() && tries < 50 => std::thread::sleep(Duration::from_millis(100)),
            opened => {
                let desk = Desk { store: &opened?, config, local: ZonedDateTime::now() };
                return desk.adopt_config().and_then(|()| desk.obey(command));
            }
        }
        tries += 1;
    }
}
