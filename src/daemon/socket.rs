//! The control socket: one JSON line each way, open only to the daemon's user.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::domain::diagnosis::Inquiry;
use crate::domain::notice::StoreFault;
use crate::engine::{Command, Event, Reply, Response, SharedFault};
use crate::store::{self, FileId, Lock, PauseNote};
use crate::system::runtime;
use crate::views::replies::Paused;

pub const MAX_REQUEST: u64 = 256 << 10;
pub const REPLY_DEADLINE: Duration = Duration::from_secs(300);
const MOST_CLIENTS: usize = 16;
const LINE_DEADLINE: Duration = Duration::from_secs(5);
/// After a failed accept, as when descriptors have run out.
const ACCEPT_REST: Duration = Duration::from_millis(100);

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "kebab-case")]
pub enum Request {
    /// Answered at once, whatever the engine is doing.
    Hello,
    #[serde(untagged)]
    Inquiry(Inquiry),
    #[serde(untagged)]
    Command(Command),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Hello {
    /// The database format that the daemon writes.
    pub format: usize,
    /// Why the config cannot be used, while the daemon waits for one that can.
    pub waiting: Option<String>,
    /// Why it cannot write to its store, while it cannot.
    pub storage: Option<StoreFault>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Answer {
    Hello(Hello),
    Response(Box<Response>),
}

/// Where requests go.
#[derive(Clone)]
pub enum Destination {
    Engine(mpsc::Sender<Event>, SharedFault),
    /// There is no engine until the config is mended.
    Waiting {
        why: String,
        data_dir: PathBuf,
    },
}

pub fn socket_path(data_dir: &Path) -> PathBuf {
    data_dir.join("control.sock")
}

/// Serves until it is dropped, and then removes the socket.
pub struct Listening {
    path: PathBuf,
    file: Option<FileId>,
    _server: JoinSet<()>,
}

impl Drop for Listening {
    fn drop(&mut self) {
        // If the folder has been replaced, the path may be another daemon's by now.
        if FileId::at(&self.path) == self.file {
            let _ = std::fs::remove_file(&self.path);
        }
    }
}

/// With the data folder's lock held, a socket already there is a dead daemon's.
pub fn listen(lock: &Lock, destination: Destination) -> Result<Listening> {
    let (path, unready) = (socket_path(lock.folder()), lock.folder().join("control.new"));
    let bind = async {
        let _ = std::fs::remove_file(&unready);
        let listener = UnixListener::bind(&unready)?;
        std::fs::set_permissions(&unready, std::fs::Permissions::from_mode(0o600))?;
        std::fs::rename(&unready, &path).map(|()| listener)
    };
    let listener = runtime::wait(bind)
        .with_context(|| format!("cannot create {} (a socket's path may have about 100 bytes)", path.display()))?;
    let mut server = JoinSet::new();
    server.spawn_on(accept(listener, destination), runtime::handle());
    Ok(Listening { file: FileId::at(&path), path, _server: server })
}

async fn accept(listener: UnixListener, destination: Destination) {
    let mut clients = JoinSet::new();
    loop {
        tokio::select! {
            Some(_) = clients.join_next() => {}
            accepted = listener.accept(), if clients.len() < MOST_CLIENTS => match accepted {
                Ok((stream, _)) => drop(clients.spawn(serve(stream, destination.clone()))),
                Err(_) => tokio::time::sleep(ACCEPT_REST).await,
            },
        }
    }
}

async fn serve(mut stream: UnixStream, destination: Destination) -> Result<()> {
    let answer = answer(&mut stream, destination).await.map_err(|error| format!("{error:#}"));
    let line = serde_json::to_string(&answer)? + "\n";
    Ok(timeout(LINE_DEADLINE, stream.write_all(line.as_bytes())).await??)
}

async fn answer(stream: &mut UnixStream, destination: Destination) -> Result<Answer> {
    let mut line = String::new();
    timeout(LINE_DEADLINE, BufReader::new(stream.take(MAX_REQUEST)).read_line(&mut line)).await??;
    ensure!(line.ends_with('\n'), "a request is one line of at most {MAX_REQUEST} bytes");
    let (sender, response) = oneshot::channel();
    // Whoever asked may have gone; the command stands.
    let reply: Reply = Box::new(|response| drop(sender.send(response)));
    let (event, events) =
        match (serde_json::from_str(&line).context("the request is not a known command")?, destination) {
            (Request::Hello, destination) => {
                let (waiting, storage) = match destination {
                    Destination::Engine(_, fault) => (None, fault.get()),
                    Destination::Waiting { why, .. } => (Some(why), None),
                };
                return Ok(Answer::Hello(Hello { format: store::FORMAT, waiting, storage }));
            }
            (
                Request::Command(Command::Pause { person } | Command::PauseUntil { person, .. }),
                Destination::Waiting { data_dir, .. },
            ) => {
                let paused = Paused { person: person.clone(), paused: true, until: None };
                runtime::blocking(move || PauseNote::leave(&data_dir, person.as_deref())).await?;
                return Ok(Answer::Response(Response::Paused(paused).into()));
            }
            (_, Destination::Waiting { why, .. }) => {
                bail!(
                    "the daemon waits for a config that it can use, and takes only `pause` meanwhile. The fault: {why}"
                )
            }
            (Request::Inquiry(inquiry), Destination::Engine(events, _)) => (Event::Inquiry(inquiry, reply), events),
            (Request::Command(command), Destination::Engine(events, _)) => (Event::Command(command, reply), events),
        };
    events.send(event).await.ok().context("the daemon is stopping")?;
    let response = timeout(REPLY_DEADLINE, response).await.ok().and_then(Result::ok);
    let response =
        response.context("the daemon did not answer in time; `status` shows whether the command took effect")?;
    Ok(Answer::Response(response?.into()))
}
