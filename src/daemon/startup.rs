//! Starting and stopping. The socket is served before anything that can block: the store's upgrade, a
//! model's loading, or a wait for the config to be mended.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::signal::unix::{SignalKind, signal};

use super::config_watch::ConfigWatch;
use super::shell::Shell;
use super::socket::{self, Listening};
use crate::config::{self, Config};
use crate::engine::{Engine, Event};
use crate::outside::Wiring;
use crate::store::{Lock, Store};
use crate::system::runtime;

const LOAD_AGAIN: Duration = Duration::from_secs(3);

pub struct Daemon {
    /// Dropped before the engine, whose store holds the lock that makes the socket ours.
    _listening: Listening,
    pub shell: Shell,
    pub engine: Engine,
}

impl Daemon {
    pub fn start(config: Arc<Config>, lock: Lock, wiring: Arc<dyn Wiring>) -> Result<Self> {
        let (clock, mut shell) = (wiring.clock(), Shell::new(wiring));
        let (stop, events) = (stop_signal()?, shell.events());
        let listening = socket::listen(&lock, Ok(shell.events()))?;
        shell.spawn(async move {
            stop.await;
            let _ = events.send(Event::Stop).await;
        });
        let engine = Engine::new(config, Store::open_with(lock)?, clock, fastrand::Rng::new())?;
        Ok(Self { _listening: listening, shell, engine })
    }

    /// Hands the engine each version of the file that differs from `content`.
    pub fn follow_config(&mut self, path: &Path, content: Option<Vec<u8>>) -> Result<()> {
        let (mut watch, events, path) = (ConfigWatch::new(path, content)?, self.shell.events(), path.to_owned());
        self.shell.spawn(async move {
            loop {
                watch.saved().await;
                let path = path.clone();
                let loaded = runtime::handle().spawn_blocking(move || Config::load(&path)).await;
                let loaded = loaded.unwrap_or_else(|_| Err(anyhow::anyhow!("understudy crashed while reading it")));
                let _ =
                    events.send(Event::ConfigSaved(loaded.map(Arc::new).map_err(|error| format!("{error:#}")))).await;
            }
        });
        Ok(())
    }

    pub fn stop(&mut self) -> Result<()> {
        let stopped = self.engine.shut_down(&mut self.shell);
        self.shell.close();
        stopped
    }
}

/// Tells whoever asks `why` the config cannot be used, until the file no longer holds `content` or
/// `fault` gives something else. False if the daemon is told to stop first.
pub fn wait_for_config(
    path: &Path,
    content: Option<Vec<u8>>,
    why: &str,
    fault: impl Fn() -> Option<String>,
) -> Result<bool> {
    let stop = stop_signal()?;
    // With `data_dir` itself unreadable, there is no telling where a command would look for the socket.
    let lock = config::data_dir_in(path).map(|folder| Lock::take(&folder)).transpose()?;
    let _listening = lock.as_ref().map(|lock| socket::listen(lock, Err(why.to_owned()))).transpose()?;
    let mut watch = ConfigWatch::new(path, content)?;
    // The mend may be in a file that the config names. This runs on the calling thread, which may block.
    let mended_elsewhere = async {
        while fault().as_deref() == Some(why) {
            tokio::time::sleep(LOAD_AGAIN).await;
        }
    };
    Ok(runtime::wait(async {
        tokio::select! {
            () = watch.saved() => true,
            () = mended_elsewhere => true,
            () = stop => false,
        }
    }))
}

/// From this call on, the signals no longer kill the process.
fn stop_signal() -> Result<impl Future<Output = ()> + Send + use<>> {
    let _inside = runtime::handle().enter();
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
