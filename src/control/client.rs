//! Sending a command to the running daemon, or carrying it out here if none is running.

use std::io::{BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use jiff::ZonedDateTime;
use serde::de::DeserializeOwned;

use crate::config::Config;
use crate::daemon::{Hello, MAX_REQUEST, REPLY_DEADLINE, Request, socket_path};
use crate::domain::diagnosis::{Findings, Inquiry};
use crate::engine::{self, Command, HeldPauses, Response, Scope};
use crate::outside;
use crate::store::{self, AlreadyRunning, KnownStore, PauseNote, Store};
use crate::views::replies::Paused;

/// A daemon that is starting holds the lock a moment before it listens.
const TRIES_WHILE_STARTING: u32 = 50;
const BETWEEN_TRIES: Duration = Duration::from_millis(100);

pub fn is_running(config: &Config) -> bool {
    UnixStream::connect(socket_path(&config.data_dir)).is_ok()
}

/// `None` if no daemon is running. The inner error is the daemon's refusal.
fn exchange<T: DeserializeOwned>(data_dir: &Path, request: &Request) -> Result<Option<Result<T, String>>> {
    let line = serde_json::to_string(request)? + "\n";
    ensure!(line.len() as u64 <= MAX_REQUEST, "the request is over the limit of {MAX_REQUEST} bytes");
    let Ok(mut stream) = UnixStream::connect(socket_path(data_dir)) else { return Ok(None) };
    stream.set_read_timeout(Some(REPLY_DEADLINE * 2))?;
    let broke_off = "the daemon broke off; `status` shows whether the command took effect";
    stream.write_all(line.as_bytes()).ok().context(broke_off)?;
    serde_json::from_reader(BufReader::new(stream)).map(Some).context(broke_off)
}

/// How the running daemon stands, if one is. It is an error if that is an older program than this one.
pub fn greet(data_dir: &Path) -> Result<Option<Hello>> {
    match exchange::<Hello>(data_dir, &Request::Hello) {
        // One that breaks off is stopping.
        Ok(None) | Err(_) => Ok(None),
        Ok(Some(Ok(hello))) if hello.format >= store::FORMAT => Ok(Some(hello)),
        Ok(Some(_)) => bail!(
            "the running daemon is older than this command: restart it with `understudy install`, \
             or stop and repeat `understudy run`"
        ),
    }
}

fn ask<T: DeserializeOwned>(data_dir: &Path, request: &Request) -> Result<Option<T>> {
    // Any daemon understands a pause, and nothing must keep the owner from one.
    if !matches!(request, Request::Command(Command::Pause { .. })) {
        greet(data_dir)?;
    }
    exchange(data_dir, request)?.transpose().map_err(|refusal| anyhow!(refusal))
}

/// The running daemon's answer, or `None` if none is running.
pub fn ask_daemon<T: DeserializeOwned>(data_dir: &Path, command: &Command) -> Result<Option<T>> {
    ask(data_dir, &Request::Command(command.clone()))
}

/// Has the running daemon carry out a command, or does so on the store if none is running.
pub fn request<T: DeserializeOwned>(config: &Config, command: &Command) -> Result<T> {
    match command {
        Command::Pause { person: Some(_) } | Command::PauseUntil { person: Some(_), .. } => drop(wait_for_ids(config)),
        Command::Resume { person: Some(_) }
        | Command::Send { .. }
        | Command::Correct { .. }
        | Command::Teach { .. }
        | Command::Forget { .. }
        | Command::Reanchor { .. } => wait_for_ids(config)?,
        _ => {}
    }
    let mut tries = 0;
    let done = loop {
        if let Some(response) = ask_daemon(&config.data_dir, command)? {
            return Ok(response);
        }
        match obey_here(config, command) {
            Err(error) if error.is::<AlreadyRunning>() && tries < TRIES_WHILE_STARTING => tries += 1,
            done => break done,
        }
        std::thread::sleep(BETWEEN_TRIES);
    };
    let response = match (done, command) {
        (Err(error), Command::Pause { person } | Command::PauseUntil { person, .. })
            if store::fault_of(&error, &config.data_dir).is_some() =>
        {
            person.as_ref().map(|id| config.party(id)).transpose()?;
            PauseNote::leave(&config.data_dir, person.as_deref()).map_err(|_| error)?;
            Response::Paused(Paused { person: person.clone(), paused: true, until: None })
        }
        (done, _) => done?,
    };
    Ok(serde_json::from_value(serde_json::to_value(response)?)?)
}

fn obey_here(config: &Config, command: &Command) -> Result<Response> {
    if !store::exists_in(&config.data_dir) && KnownStore::of(&config.folder, &config.data_dir).exists() {
        eprintln!("warning: the database in {} is gone, so this goes to a new, empty one", config.data_dir.display());
    }
    let store = Store::open(&config.data_dir)?;
    let scope = Scope::new(&store, config, ZonedDateTime::now(), fastrand::Rng::new());
    engine::adopt_config(&scope)?;
    HeldPauses::default().store(&scope)?;
    if matches!(command, Command::Load { .. }) {
        config.knowledge.calendars.load(&scope.local);
    }
    engine::obey(&scope, command)
}

/// Until a running daemon has taken up a change of ids, it would act on the wrong person.
fn wait_for_ids(config: &Config) -> Result<()> {
    for _ in 0..TRIES_WHILE_STARTING {
        if greet(&config.data_dir)?.is_none_or(|hello| hello.waiting.is_some())
            || engine::ids_agree(&Store::open_to_read(&config.data_dir)?, config)?
        {
            return Ok(());
        }
        std::thread::sleep(BETWEEN_TRIES);
    }
    bail!("the running daemon has not taken up the ids as they now are in the config; try again, or restart it")
}

/// The store, to read. If ids have changed in the config since, it is a copy in which they have too.
pub fn store_to_read(config: &Config) -> Result<Store> {
    let store = Store::open_to_read(&config.data_dir)?;
    if engine::ids_agree(&store, config)? {
        return Ok(store);
    }
    let copy = store.scratch_copy()?;
    copy.write(|| engine::follow_handles(&Scope::new(&copy, config, ZonedDateTime::now(), fastrand::Rng::new())))?;
    Ok(copy)
}

/// Gives the findings, and whether they are the daemon's and not just this process's.
pub fn inquire(config: &Arc<Config>, inquiry: Inquiry) -> Result<(Findings, bool)> {
    let is_working = greet(&config.data_dir)?.is_some_and(|hello| hello.waiting.is_none());
    let asked = if is_working { ask(&config.data_dir, &Request::Inquiry(inquiry))? } else { None };
    Ok(asked.map_or_else(|| (outside::answer_here(inquiry, config), false), |findings| (findings, true)))
}
