//! Starting and stopping. The socket is served before anything that can block: the store's upgrade, a
//! model's loading, or a wait for the config to be mended.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::signal::unix::{SignalKind, signal};

use super::config_watch::ConfigWatch;
use super::shell::Shell;
use super::socket::{self, Destination, Listening};
use crate::config::{self, Config};
use crate::domain::cause::Cause;
use crate::domain::push::Unpushed;
use crate::engine::{self, Call, Engine, Event, SharedFault, Told};
use crate::outside::{Wiring, perform};
use crate::store::{self, KnownStore, Lock, Store};
use crate::system::runtime;

const LOAD_AGAIN: Duration = Duration::from_secs(3);
const OPEN_AGAIN: Duration = Duration::from_secs(5);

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
        let fault = SharedFault::default();
        let listening = socket::listen(&lock, Destination::Engine(shell.events(), fault.clone()))?;
        shell.spawn(async move {
            stop.await;
            let _ = events.send(Event::Stop).await;
        });
        let known = KnownStore::of(&config.folder, &config.data_dir);
        let mut engine = Engine::new(config, Store::open_with(lock)?, clock, fastrand::Rng::new())?;
        engine.share_store_fault(fault);
        if known.is_other_than(engine.scope().store)? {
            engine.pause_for_another_store()?;
        }
        known.note(engine.scope().store)?;
        Ok(Self { _listening: listening, shell, engine })
    }

    /// Like `start`, but the owner is told if the store cannot be written. A daemon that `may_wait` then waits
    /// until it can, since each restart would tell them again. `None` if it is told to stop first.
    pub fn start_or_tell(
        config: &Arc<Config>,
        lock: Lock,
        wiring: Arc<dyn Wiring>,
        may_wait: bool,
    ) -> Result<Option<Self>> {
        let mut stop = std::pin::pin!(stop_signal()?);
        let (mut lock, mut untold) = (Ok(lock), config.alerts.routes());
        let tag = fastrand::u32(..);
        loop {
            let error = match lock.and_then(|lock| Self::start(config.clone(), lock, wiring.clone())) {
                Ok(daemon) => return Ok(Some(daemon)),
                Err(error) => error,
            };
            let Some(fault) = store::fault_of(&error, &config.data_dir) else { return Err(error) };
            tracing::error!("cannot start: {error:#}");
            let push = engine::unstored_push(config, &wiring.clock().local(), None, &Cause::Store(fault), tag);
            untold.retain(|route| {
                let call = Call::Tell { route: *route, push: push.clone() };
                let told = runtime::wait(perform(call, config.clone(), wiring.clone()));
                matches!(told, Some(Event::Told(Told { outcome: Err(Unpushed::TryAgain(_)), .. })))
            });
            if !may_wait {
                return Err(error);
            }
            if runtime::wait(async { tokio::time::timeout(OPEN_AGAIN, stop.as_mut()).await.is_ok() }) {
                return Ok(None);
            }
            lock = Lock::take(&config.data_dir);
        }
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
    let waiting = |lock: &Lock| Destination::Waiting { why: why.to_owned(), data_dir: lock.folder().to_owned() };
    let _listening = lock.as_ref().map(|lock| socket::listen(lock, waiting(lock))).transpose()?;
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
